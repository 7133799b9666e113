"""Talking to a running studio from a command, a test or a script."""

import argparse
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import rclpy
from rclpy.action import ActionClient
from rclpy.exceptions import InvalidNamespaceException
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile
from std_srvs.srv import Trigger

from bodyform.files.refusal import Refusal
from bodyform_nodes import endpoints, qos
from bodyform_nodes.client_context import client_node

DISCOVERY = 10.0  # seconds to find a running studio; it takes well under one on a quiet machine
LONGEST_MOVE = 300.0  # seconds: the slowest speed that a board has crosses its widest range in 160
POLL = 0.05  # seconds between looks at a condition that no message announces


def add_namespace(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--namespace", default="", help="the studio's ROS namespace, if it has one")


class Client:
    """A node that is spun only while one of these methods waits."""

    def __init__(self, node: rclpy.node.Node, discovery: float = DISCOVERY) -> None:
        self.node = node
        self._discovery = discovery
        self._executor = SingleThreadedExecutor(context=node.context)
        self._executor.add_node(node)
        self._clients: dict[str, Any] = {}

    def wait(self, condition: Callable[[], object], timeout: float = float("inf")) -> bool:
        """Take messages until `condition` holds. False if `timeout` seconds pass first."""
        deadline = time.monotonic() + timeout
        while not condition():
            if time.monotonic() > deadline:
                return False
            self._executor.spin_once(POLL)
        return True

    def studio_ready(self) -> bool:
        """Whether the studio is ready for a scan: it serves `fit` only once every stage is connected."""
        return bool(self._servers("fit"))

    def listen(self, kind: type, topic: str, profile: QoSProfile = qos.EVENTS) -> list[Any]:
        """A list that gains each message on `topic`."""
        heard: list[Any] = []
        self.node.create_subscription(kind, topic, heard.append, profile)
        return heard

    def call(self, kind: Any, name: str, request: Any = None, timeout: float = 60.0) -> Any:
        """A service's response. Refused when nobody serves it, or no answer comes in `timeout` seconds."""
        return self._answer(name, self._service(kind, name).call_async(request or kind.Request()), timeout)

    def send(self, kind: Any, name: str, goal: Any, on_feedback: Callable[[Any], object] = lambda _: None) -> Any:
        """The handle of an action's goal, once it is accepted."""
        return self._accepted(name, self._submit(kind, name, goal, on_feedback))

    def act(self, kind: Any, name: str, goal: Any, on_feedback: Callable[[Any], object] = lambda _: None) -> Any:
        """An action's result. An interruption cancels the goal. Refused if the server ends or restarts meanwhile."""
        sent = self._submit(kind, name, goal, on_feedback)
        with _when_interrupted(lambda: self._cancel(self._accepted(name, sent))):
            result, first = self._accepted(name, sent).get_result_async(), self._servers(name)
            while not self.wait(result.done, 0.5):
                servers = self._servers(name)
                if not servers or servers - first:
                    raise Refusal("interrupted", f"The studio ended or restarted during `{name}`. Ask again.")
        return result.result().result

    def move(self, kind: Any, name: str, request: Any) -> Any:
        """The response of a service that answers once its move is over. An interruption calls `stop`."""
        self._service(kind, name)
        self._service(Trigger, "stop")
        with _when_interrupted(lambda: self.call(Trigger, "stop").message):
            return self.call(kind, name, request, LONGEST_MOVE)

    def _submit(self, kind: Any, name: str, goal: Any, on_feedback: Callable[[Any], object]) -> Any:
        if name not in self._clients:
            self._clients[name] = ActionClient(self.node, kind, name)
        self._find(name, self._clients[name].server_is_ready)
        return self._clients[name].send_goal_async(goal, lambda message: on_feedback(message.feedback))

    def _accepted(self, name: str, sent: Any) -> Any:
        handle = self._answer(name, sent, self._discovery)
        if not handle.accepted:
            raise Refusal("rejected", f"The studio rejected the goal for `{name}`. Its log says why.")
        return handle

    def _cancel(self, handle: Any) -> str:
        cancelling = handle.cancel_goal_async()
        cancelled = self.wait(cancelling.done, DISCOVERY) and cancelling.result().goals_canceling
        return "" if cancelled else "It is too late to cancel. `bodyform stop` halts a mannequin."

    def _service(self, kind: Any, name: str) -> Any:
        if name not in self._clients:
            self._clients[name] = self.node.create_client(kind, name)
        self._find(name, self._clients[name].service_is_ready)
        return self._clients[name]

    def _servers(self, action: str) -> set[bytes]:
        return endpoints.publishers(self.node, f"{action}/_action/status")

    def _find(self, name: str, ready: Callable[[], bool]) -> None:
        if not self.wait(ready, self._discovery):
            raise Refusal(
                "no_studio",
                f"Nothing serves {self.node.resolve_service_name(name)}. Start the studio with "
                "`bodyform launch studio.launch.xml`, or check --namespace and ROS_DOMAIN_ID.",
            )

    def _answer(self, name: str, future: Any, timeout: float) -> Any:
        if not self.wait(future.done, timeout):
            raise Refusal("no_answer", f"`{name}` gave no answer in {timeout:g} s. Look at the studio's log.")
        return future.result()


@contextmanager
def _when_interrupted(undo: Callable[[], str]) -> Iterator[None]:
    """Undo the block's request on Ctrl-C, SIGTERM or a closed terminal, and print what `undo` says."""
    on_main = threading.current_thread() is threading.main_thread()
    fatal = [each for each in (signal.SIGTERM, signal.SIGHUP) if on_main and signal.getsignal(each) == signal.SIG_DFL]

    def handle(handler: Any) -> None:
        for number in fatal:
            signal.signal(number, handler)

    try:
        handle(signal.default_int_handler)
        yield
    except KeyboardInterrupt:
        handle(signal.SIG_IGN)  # a closing terminal hangs up twice
        if said := undo():
            with suppress(OSError):
                print(said, file=sys.stderr)
        raise
    finally:
        handle(signal.SIG_DFL)


@contextmanager
def connect(namespace: str = "") -> Iterator[Client]:
    """A client in a studio's namespace. It looks on this host alone, unless the environment says otherwise."""
    try:
        node = client_node(namespace)
    except InvalidNamespaceException as error:
        raise Refusal("bad_namespace", f"{namespace!r} is no ROS namespace. Use letters, digits and _.") from error
    try:
        yield Client(node)
    finally:
        if executor := node.executor:  # left to the collector, it can print a traceback as the program ends
            executor.shutdown()
        for action in [each for each in node.waitables if isinstance(each, ActionClient)]:
            action.destroy()
        node.destroy_node()
