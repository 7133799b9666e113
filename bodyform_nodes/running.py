"""The `main` of every node: it spins until a signal, and ends quietly."""

import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import rclpy
from rclpy.executors import Executor, MultiThreadedExecutor, SingleThreadedExecutor
from rclpy.node import Node

from bodyform_nodes.joining import made

SIGNALS = (signal.SIGINT, signal.SIGTERM)
GRACE = 3.0  # seconds for callbacks to end after Ctrl-C; `ros2 launch` loses patience at 5
HANDOVER = 2e-4  # seconds for a worker to take up a callback: until then rclpy submits it over and over, with the GIL


def run(make_node: Callable[[], Node], threads: int = 1) -> None:
    """Spin a node until SIGINT or SIGTERM, then call its `destroy_node`, in which it can still publish.

    Callbacks run off the main thread, so a signal never cuts one short. One that blocks should give up when
    `rclpy.ok()` turns false. A node with nothing more to do raises `SystemExit` from a callback.
    """
    # Any thread may receive a signal, and the main one would sleep through that on a lock. A pipe always wakes it.
    ending, (woken, wake) = threading.Event(), os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    for number in SIGNALS:
        signal.signal(number, lambda *_: None)
    node = made(make_node)
    executor = MultiThreadedExecutor(threads) if threads > 1 else SingleThreadedExecutor()
    executor.add_node(node)
    with ThreadPoolExecutor(1) as spinner:
        spinning = spinner.submit(_spin, executor, ending)
        spinning.add_done_callback(lambda _: os.write(wake, b"."))
        os.read(woken, 1)
        ending.set()
        for number in SIGNALS:
            signal.signal(number, signal.SIG_IGN)  # the launcher repeats Ctrl-C, and Python's exit drops a handler
        backstop = threading.Timer(GRACE, os._exit, [0])
        backstop.daemon = True
        backstop.start()
        # Fast DDS 2.14 can spin for ever, with the GIL, if a node is destroyed while its peers are leaving too.
        signal.setitimer(signal.ITIMER_REAL, GRACE + 1)
        executor.create_task(lambda: None)  # waking alone does not end a `spin_once`
    node.destroy_node()
    executor.shutdown()
    rclpy.try_shutdown()
    spinning.result()


def _spin(executor: Executor, ending: threading.Event) -> None:
    while not ending.is_set():
        executor.spin_once()
        if isinstance(executor, MultiThreadedExecutor):
            time.sleep(HANDOVER)
