"""One mannequin kept for a shoot or a calibration: command it, and wait until it has arrived."""

import threading
import uuid
from collections.abc import Callable, Iterable
from typing import Any

import rclpy
from rclpy.node import Node
from rclpy.time import Time

from bodyform.files.refusal import Refusal
from bodyform.hardware.admission import STOPPED
from bodyform_msgs.msg import MannequinCommand, MannequinState, MoveOutcome, Order
from bodyform_msgs.srv import Park, Reserve
from bodyform_nodes import qos
from bodyform_nodes.client import DISCOVERY, Client
from bodyform_nodes.messages import now

RENEWAL = Reserve.Request.LEASE / 5


class Reservation:
    """A context manager. Its methods block, and raise `Refusal` when the driver refuses or `cancelled()` holds.

    It listens on a node of its own, `client.node`, so it asks nothing of `node`'s executor. Leaving the block gives
    the mannequin back, and stops a move that is under way. A node may hold one at a time for each purpose.
    The moves that correct an `order` bear its customer's name, and its id with a point and a part of their own.
    """

    def __init__(
        self, node: Node, mannequin: str, purpose: str, cancelled: Callable[[], bool], order: Order | None = None
    ) -> None:
        self._order = order or Order()
        self._mannequin, self._purpose, self._cancelled = mannequin, purpose, cancelled
        self._holder = f"{node.get_name()}/{purpose}"  # the same after a restart, which need not wait out the lease
        self._over = threading.Event()
        self.client = Client(
            rclpy.create_node(
                f"{purpose}_{uuid.uuid4().hex[:8]}",
                context=node.context,
                namespace=node.get_namespace(),
                use_global_arguments=False,
                enable_rosout=False,
                start_parameter_services=False,
            )
        )
        own, topics = self.client.node, f"mannequins/{mannequin}"
        self._states = self.client.listen(MannequinState, f"{topics}/state", qos.LATCHED)
        self._outcomes = self.client.listen(MoveOutcome, f"{topics}/outcome")
        self._commands = own.create_publisher(MannequinCommand, f"{topics}/command", qos.EVENTS)
        self._reserve, self._park = own.create_client(Reserve, "reserve"), own.create_client(Park, "park")
        self._renewer = threading.Thread(target=self._renew, daemon=True)

    def __enter__(self) -> "Reservation":
        self._renewer.start()
        try:
            if not self.wait(self._connected, DISCOVERY):
                raise self._no_driver()
            _accept(self._answer(self._ask()))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._renewer.join()
        if self.client.node.context.ok():
            self.client.wait(self._ask(release=True).done, RENEWAL)
            self.client.node.destroy_node()

    def move(self, positions: Iterable[float], label: str = "") -> int:
        """Take positions in metres of stroke. Gives the time of arrival, in nanoseconds."""
        command = MannequinCommand(
            id=f"{self._order.id}.{uuid.uuid4().hex[:6]}" if self._order.id else uuid.uuid4().hex,
            stamp=now(self.client.node),
            positions=[float(position) for position in positions],
            label=label or self._order.customer or self._purpose,
            holder=self._holder,
        )
        self._commands.publish(command)
        outcome = self._while_moving(lambda: next((each for each in self._outcomes if each.id == command.id), None))
        _accept(outcome)
        return int(Time.from_msg(outcome.stamp).nanoseconds)

    def park(self) -> None:
        """Shrink for dressing. The mannequin then refuses every move until the operator confirms."""
        del self._states[:-1]
        request = Park.Request(mannequin=self._mannequin, holder=self._holder)
        _accept(self._answer(self._park.call_async(request)).outcome)

    def wait_until_dressed(self) -> None:
        """After `park`, for as long as the operator takes. `stop` ends the wait, as it does a move."""

        def dressed() -> bool:
            if self._states[-1].stopped:
                raise Refusal("stopped", STOPPED)
            return any(state.parked for state in self._states) and not self._states[-1].parked

        self.wait(dressed)

    def wait(self, condition: Callable[[], object], timeout: float = float("inf")) -> bool:
        """Take messages until `condition` holds. False if `timeout` seconds pass first."""

        def holds() -> object:
            if self._cancelled() or not self.client.node.context.ok():
                raise Refusal("cancelled", f"The {self._purpose} was cancelled. Ask again to carry on from here.")
            return condition()

        return self.client.wait(holds, timeout)

    def _connected(self) -> bool:
        services = self._reserve.service_is_ready() and self._park.service_is_ready()
        return bool(services and self._states and self._commands.get_subscription_count())

    def _answer(self, future: Any) -> Any:
        return self._while_moving(future.result)

    def _while_moving(self, answer: Callable[[], Any]) -> Any:
        """The driver's answer. A slow move may take any time, but a driver that has died or restarted gives none."""
        while not self.wait(answer, DISCOVERY):
            if not self._connected() or self._states[-1].status != MannequinState.MOVING:
                raise self._no_driver()
        return answer()

    def _ask(self, *, release: bool = False) -> Any:
        request = Reserve.Request(mannequin=self._mannequin, holder=self._holder, purpose=self._purpose)
        request.release = release
        return self._reserve.call_async(request)

    def _renew(self) -> None:
        """On a thread, since the holder may be busy. Were the lease lost, the driver would refuse the next move."""
        while not self._over.wait(RENEWAL) and self.client.node.context.ok():
            self._ask()

    def _no_driver(self) -> Refusal:
        return Refusal("no_driver", f"The driver gives no answer for {self._mannequin}. Look at the studio's log.")


def _accept(answer: Any) -> None:
    if answer.code:
        raise Refusal(answer.code, answer.message)
