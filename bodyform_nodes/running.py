"""The `main` of every node: it spins until a signal, and ends quietly."""

import os
import signal
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import rclpy
from rclpy.executors import Executor, MultiThreadedExecutor, SingleThreadedExecutor
from rclpy.node import Node

from bodyform_nodes.joining import made

SIGNALS = (signal.SIGINT, signal.SIGTERM)
GRACE = 3.0  # seconds for callbacks to end after Ctrl-C; `ros2 launch` loses patience at 5
AFTER_A_FAULT = 0.5  # seconds of rest, as a restart would give, so that a lasting fault floods no log
HANDOVER = 2e-4  # seconds for a worker to take up a callback: until then rclpy submits it over and over, with the GIL


def run(*makers: Callable[[], Node]) -> None:
    """Spin nodes until SIGINT or SIGTERM, then call each one's `destroy_node`, in which it can still publish.

    Each node has a thread of its own, or as many as its attribute `threads` says, so a signal never cuts a callback
    short. One that blocks should give up when `rclpy.ok()` turns false. A node with nothing more to do raises
    `SystemExit` from a callback. Any other exception ends a process of one node, and is only logged in a shared one.
    """
    # Any thread may receive a signal, and the main one would sleep through that on a lock. A pipe always wakes it.
    ending, (woken, wake) = threading.Event(), os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    for number in SIGNALS:
        signal.signal(number, lambda *_: None)
    nodes = made(makers)
    executors = list(map(_executor, nodes))
    with ThreadPoolExecutor(len(nodes)) as spinners:
        spinning = [spinners.submit(_spin, executor, ending, len(nodes) > 1) for executor in executors]
        for each in spinning:
            each.add_done_callback(lambda _: os.write(wake, b"."))
        os.read(woken, 1)
        ending.set()
        for number in SIGNALS:
            signal.signal(number, signal.SIG_IGN)  # the launcher repeats Ctrl-C, and Python's exit drops a handler
        backstop = threading.Timer(GRACE, os._exit, [0])
        backstop.daemon = True
        backstop.start()
        # Fast DDS 2.14 can spin for ever, with the GIL, if a node is destroyed while its peers are leaving too.
        signal.setitimer(signal.ITIMER_REAL, GRACE + 1)
        for executor in executors:
            executor.create_task(lambda: None)  # waking alone does not end a `spin_once`
    for node, executor in zip(nodes, executors, strict=True):
        node.destroy_node()
        executor.shutdown()
    rclpy.try_shutdown()
    for each in spinning:
        each.result()


def _executor(node: Node) -> Executor:
    threads = getattr(node, "threads", 1)
    executor = MultiThreadedExecutor(threads) if threads > 1 else SingleThreadedExecutor()
    executor.add_node(node)
    return executor


def _spin(executor: Executor, ending: threading.Event, shared: bool) -> None:
    while not ending.is_set():
        try:
            executor.spin_once()
        except Exception:
            if not shared:
                raise
            executor.get_nodes()[0].get_logger().error(traceback.format_exc())
            ending.wait(AFTER_A_FAULT)
        if isinstance(executor, MultiThreadedExecutor):
            time.sleep(HANDOVER)
