"""Running a launch file's processes: restarting those that crash, and leaving none behind."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from bodyform_nodes.launch_file import Process

PATIENCE = 5.0  # seconds from asking a process to end until it is killed, as in `ros2 launch`
WITH_THE_LAUNCHER = ("setpriv", "--pdeathsig", "TERM")  # util-linux: a node ends even if the launcher is killed


class Graph:
    """Processes under supervision. `ended` is set when the launch is over; `failed` names a node that ended it."""

    def __init__(self, processes: Sequence[Process], say: Callable[[str], object]) -> None:
        self.running: dict[str, subprocess.Popen[str]] = {}
        self.ended = threading.Event()
        self.failed = ""
        self._say = say
        self._starting = threading.Lock()
        self._left = len(processes)
        self._watchers = [threading.Thread(target=self._watch, args=[process]) for process in processes]

    def start(self) -> None:
        for watcher in self._watchers:
            watcher.start()

    def stop(self) -> None:
        with self._starting:
            self.ended.set()
        for child in self.running.values():
            child.terminate()
        for child in self.running.values():
            try:
                child.wait(PATIENCE)
            except subprocess.TimeoutExpired:
                child.kill()
        for watcher in filter(threading.Thread.is_alive, self._watchers):
            watcher.join(PATIENCE)

    def _watch(self, process: Process) -> None:
        status = self._run(process)
        while process.respawn_delay is not None and status != os.EX_CONFIG:
            if self.ended.wait(process.respawn_delay):
                return
            self._say(f"[launch] {process.name} ended with status {status}: restarting it")
            status = self._run(process)
        with self._starting:
            self._left -= 1
            if not self.ended.is_set() and (process.last or status == os.EX_CONFIG or not self._left):
                self.failed = process.name if status else ""
                self.ended.set()

    def _run(self, process: Process) -> int:
        with self._starting:
            if self.ended.is_set():
                return 0
            child = self.running[process.name] = subprocess.Popen(
                [*WITH_THE_LAUNCHER, *process.command],
                env=os.environ | {"AMENT_PREFIX_PATH": _prefixes(), "PYTHONUNBUFFERED": "1"} | process.environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                errors="replace",
            )
        with child:
            for line in child.stdout or ():
                self._say(f"[{process.name}] {line.rstrip()}")
        return child.returncode


def _prefixes() -> str:
    """The ROS wheels need their environment's root, where a sourced install has set its own."""
    return os.environ.get("AMENT_PREFIX_PATH", sys.prefix)


@contextmanager
def launched(processes: Sequence[Process], say: Callable[[str], object]) -> Iterator[Graph]:
    """A running graph, whose output goes to `say` line by line. It is stopped however the block ends."""
    graph = Graph(processes, say)
    try:
        graph.start()
        yield graph
    finally:
        graph.stop()


def end_like_ctrl_c() -> None:
    """Make SIGTERM and a closed terminal unwind this program as Ctrl-C does, which a second signal cannot cut short."""
    nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    signals = (signal.SIGINT, signal.SIGTERM, *(() if nohup else [signal.SIGHUP]))

    def unwind(*_: object) -> None:
        for number in signals:
            signal.signal(number, lambda *_: None)
        raise KeyboardInterrupt

    for number in signals:
        signal.signal(number, unwind)
