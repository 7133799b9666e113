"""What ROS adds: from launch to ready, while the studio is idle, and from a cloud to the serial line."""

import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from functools import partial

import numpy as np
import psutil
from graph import running
from watched import MANNEQUINS, wired_studio

from bodyform.measure.scan import measure_scan
from bodyform.measure.statistics import typed
from bodyform.studio.pipeline import Pipeline
from bodyform_msgs.msg import Customers, Progress
from bodyform_msgs.srv import ClusterBodies
from bodyform_nodes import messages
from timings.inputs import POINTS, booth_scan, write_people
from timings.rows import BODYFORM, Row, cold, timed

ROUNDS, IDLE_SECONDS = 5, 5
EMPTY_NODE = "import numpy, {}, rclpy; rclpy.init(); n = rclpy.create_node('empty'); print(flush=True); rclpy.spin(n)"
SCIPY = ("scipy", "scipy.linalg")  # the bare name loads none of its algorithms
JITTER = 0.02  # seconds by which equal fittings differ


def rows(folder):
    launches = []
    for turn in range(ROUNDS):
        began = time.perf_counter()
        with running(folder) as studio:
            studio.wait_until_ready()
            ready = time.perf_counter() - began
            count = sum(len(names.split("+")) for names in studio.graph.running)
            if not turn:
                yield Row("The idle studio, of one core", idle_share(studio), most=5, unit="%")
        launches.append([ready, *(empty_nodes(count, scipy) for scipy in SCIPY)])
    ready, *empties = np.median(launches, axis=0)
    for scipy, empty in zip(SCIPY, empties, strict=True):
        yield Row("Launch to ready", ready, f"{count} empty nodes with `{scipy}`", empty, share=1.5)

    usual = POINTS[1]
    first, tenth = np.median([first_and_tenth(folder / str(turn), booth_scan(usual)) for turn in range(ROUNDS)], axis=0)
    yield Row("The first fitting", first, "the tenth", tenth, extra=JITTER)
    write_people(folder / "people.csv", 100_000)
    with wired_studio(folder) as (watcher, line):
        fit = Fitter(watcher, line)
        for points in POINTS:
            yield fit.row(f"A cloud of {points:,} points, to the serial line", points)
        yield Row("Of which the sender's own `publish`", fit.publishing)
        with busy_clusterer(folder):
            yield fit.row(f"{usual:,} points, beside a busy clusterer", usual)
        yield from typed_rows(watcher.studio)


def first_and_tenth(folder, scan):
    folder.mkdir()
    with wired_studio(folder) as (watcher, line):
        fit = Fitter(watcher, line)
        first, *_, tenth = (fit(scan)[0] for _ in range(10))
    return first, tenth


def typed_rows(studio):
    """The median fitting finds its mannequin already in shape."""
    values = {"stature": 1.7, "bust_girth": 0.95}
    python = timed(Pipeline().fit, typed(values), rounds=ROUNDS)
    action = timed(partial(studio.fit, typed=messages.to_values(values)), rounds=ROUNDS)
    yield Row("Tape values to a finished fitting, ROS", action, "Python", python)
    words = [f"{name}={value}m" for name, value in values.items()]
    yield Row(
        "The same, `bodyform fit`", cold(*BODYFORM, "fit", *words, "--namespace", studio.namespace)[0], "ROS", action
    )


class Fitter:
    """Times a scan from its publishing to its targets on the line, and through `measure_scan` alone.

    The targets come after the command's first bytes, which cannot be told from the driver's idle polling.
    """

    def __init__(self, watcher, line):
        self._watcher, self._aimed = watcher, []
        for name in MANNEQUINS:
            line.boards[name].on_targets = lambda _: self._aimed.append(time.perf_counter())

    def __call__(self, scan):
        alone = min(timed(measure_scan, scan) for _ in range(2))
        cloud = self._watcher.cloud(scan)
        self._aimed.clear()
        began = time.perf_counter()
        id = self._watcher.send(cloud)
        self.publishing = time.perf_counter() - began
        outcome = self._watcher.outcome(id)
        assert outcome.done, outcome.message
        return self._aimed[0] - began, alone

    def row(self, work, points):
        through, alone = np.median([self(booth_scan(points)) for _ in range(ROUNDS)], axis=0)
        return Row(work, through, "measuring alone", alone, extra=0.15)


@contextmanager
def busy_clusterer(folder):
    with running(folder, {"clusterer": {}}) as clusterer:
        progress = clusterer.listen(Progress, "clusterer/progress")
        client = clusterer.node.create_client(ClusterBodies, "cluster_bodies")
        assert clusterer.wait(client.service_is_ready)
        answers = [
            client.call_async(ClusterBodies.Request(customers=Customers(inputs=["people.csv"]))) for _ in range(5)
        ]
        assert clusterer.wait(lambda: progress)
        yield
        assert not clusterer.wait(answers[-1].done, 0.5), "the clusterer ran out of work"


def idle_share(studio):
    nodes = [psutil.Process(child.pid) for child in studio.graph.running.values()]
    time.sleep(1)
    for node in nodes:
        node.cpu_percent()
    time.sleep(IDLE_SECONDS)
    return sum(node.cpu_percent() for node in nodes)


def empty_nodes(count, scipy):
    """Seconds until as many empty nodes have started, a process each."""
    command = ["env", "OPENBLAS_NUM_THREADS=1", sys.executable, "-c", EMPTY_NODE.format(scipy)]  # as our nodes have
    with ExitStack() as stack:
        began, nodes = time.perf_counter(), []
        for _ in range(count):
            nodes.append(stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE)))
            stack.callback(nodes[-1].kill)
        for node in nodes:
            node.stdout.readline()
        return time.perf_counter() - began
