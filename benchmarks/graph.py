"""Real node processes, and a client that talks to them. Tests and benchmarks share them."""

import os
import signal
import subprocess
import sys
import uuid
from contextlib import contextmanager
from dataclasses import replace

import yaml

from bodyform_msgs.action import Fit
from bodyform_nodes.client import Client, connect
from bodyform_nodes.launch_file import folders, read_launch
from bodyform_nodes.launching import launched

STARTUP = 120.0  # seconds, on the busiest machine
PIPED = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


class Running(Client):
    """A client of some running nodes, which have `namespace` and the data folder `folder` to themselves."""

    def __init__(self, node, graph, folder, lines):
        super().__init__(node, discovery=STARTUP)
        self.graph, self.folder, self._lines = graph, folder, lines
        self.namespace = node.get_namespace()

    def wait(self, condition, timeout=STARTUP):
        held = super().wait(lambda: condition() or self.graph.failed, timeout)
        assert not self.graph.failed, self.log()
        return held

    def wait_until_ready(self):
        assert self.wait(self.studio_ready), self.log()

    def fit(self, **goal):
        return self.act(Fit, "fit", Fit.Goal(**goal)).fitting

    def command(self, *arguments):
        """Run `bodyform ARGUMENTS` against these nodes."""
        return subprocess.run(self._words(arguments), timeout=STARTUP, **PIPED)

    def started(self, *arguments):
        """As `command`, without waiting. It heeds Ctrl-C and a hang-up even where the tests' own shell does not."""
        return subprocess.Popen(["env", "--default-signal", *self._words(arguments)], **PIPED)

    def _words(self, arguments):
        return [sys.executable, "-m", "bodyform", *map(str, arguments), "--namespace", self.namespace]

    def pid(self, name):
        """The process in which a node runs."""

        def found():
            return [child.pid for names, child in list(self.graph.running.items()) if name in names.split("+")]

        assert self.wait(found)
        return found()[0]

    def kill(self, name, number=signal.SIGKILL):
        """End a node, and return once its successor's process has been started."""
        before = self.pid(name)
        os.kill(before, number)
        assert self.wait(lambda: self.pid(name) != before)

    def log(self):
        return "\n".join(self._lines)


@contextmanager
def running(folder, nodes=None, apart=False, **arguments):
    """Start studio.launch.xml: all of it, or only `nodes`, which maps each name to its parameters.

    With `apart` or `nodes`, each node has a process of its own.
    """
    arguments = {"namespace": f"test_{uuid.uuid4().hex[:8]}", "data_folder": folder} | arguments
    processes = read_launch("studio.launch.xml", {name: str(value) for name, value in arguments.items()})
    if nodes is not None:
        processes = [_only(processes[-1], name, parameters, folder) for name, parameters in nodes.items()]
    elif apart:
        processes = [_only(process, name, {}, folder) for process in processes for name in process.name.split("+")]
    lines = []
    with launched(processes, lines.append) as graph, connect(arguments["namespace"]) as client:
        try:
            yield Running(client.node, graph, folder, lines)
        finally:
            print(*lines, sep="\n")  # pytest shows it when a test fails


def _only(pattern, name, parameters, folder):
    rules = pattern.command[pattern.command.index("--ros-args") :]
    file = folder / f"{name}.parameters.yaml"
    settings = {key: os.fspath(value) if isinstance(value, os.PathLike) else value for key, value in parameters.items()}
    file.write_text(yaml.safe_dump({"/**": {"ros__parameters": settings}}))
    own = ["--params-file", str(file)] if settings else []
    return replace(pattern, name=name, command=[sys.executable, str(folders()[1] / name), *rules, *own])
