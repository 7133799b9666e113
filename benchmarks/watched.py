"""A studio with someone watching all that it says, and a way to put it on ports that it takes for real."""

import json
import os
import shutil
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import yaml
from graph import running
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Header

from bodyform.files.folder import RECORDS_FILE
from bodyform.mannequin.fleet import SHIPPED_FLEET, load_fleet
from bodyform.mannequin.store import SHIPPED_DICTIONARIES
from bodyform.scan.cloud import Scan, surface_points
from bodyform.sim.controller_line import EmulatedLine
from bodyform.sim.people import random_person
from bodyform.studio.records import Records
from bodyform_msgs.msg import Fitting, MannequinCommand
from bodyform_nodes import messages, qos
from bodyform_nodes.clouds import to_message

MANNEQUINS = tuple(load_fleet().mannequins)


def person_scan(seed, gender=None, count=60_000):
    """Noisy points on a simulated person: quicker than the booth, and with no occlusion."""
    rng = np.random.default_rng(seed)
    person = random_person(rng, gender)
    points = surface_points(Scan(person.vertices, person.faces), count)
    return Scan((points + rng.normal(0, 0.001, points.shape)).astype(np.float32))


def nobody_scan(seed):
    """A cloud with no person in it."""
    return Scan(np.random.default_rng(seed).uniform(0, 1.8, (20_000, 3)).astype(np.float32))


class Watcher:
    """Sends scans to a running studio as any scanner would, and keeps each outcome and command that follows."""

    def __init__(self, studio):
        self.studio, self.records = studio, Records(studio.folder / RECORDS_FILE)
        self.fittings = []
        self.heard_at = {}
        studio.node.create_subscription(Fitting, "fitting", self._hear, qos.EVENTS)
        self._commands = {name: studio.listen(MannequinCommand, f"mannequins/{name}/command") for name in MANNEQUINS}
        self._scans = studio.node.create_publisher(PointCloud2, "scan", qos.EVENTS)
        assert studio.wait(self.connected), studio.log()

    def _hear(self, fitting):
        self.fittings.append(fitting)
        self.heard_at[fitting.id] = time.monotonic()

    def connected(self):
        return self.studio.studio_ready() and self._scans.get_subscription_count() >= 2

    def cloud(self, scan, stamp=None):
        return to_message(scan, Header(stamp=stamp or messages.now(self.studio.node), frame_id="booth"))

    def send(self, scan):
        """Publish a scan or a cloud, and return its fitting's id."""
        cloud = self.cloud(scan) if isinstance(scan, Scan) else scan
        self._scans.publish(cloud)
        return messages.fitting_id(cloud.header)

    def outcomes(self, id):
        return [fitting for fitting in self.fittings if fitting.id == id]

    def outcome(self, id, count=1):
        assert self.studio.wait(lambda: len(self.outcomes(id)) >= count), self.studio.log()
        return self.outcomes(id)[count - 1]

    def commanded(self, id=None):
        """The mannequin of each command, or of each for one fitting."""
        return [name for name, heard in self._commands.items() for command in heard if id in (None, command.id)]


@contextmanager
def wired_studio(folder, apart=False, **studio_parameters):
    """The whole graph on a real port, behind which this process emulates the boards. Yields a Watcher and the line.

    The boards keep their power whichever node is killed, and their true positions can be read at any time.
    """
    fleet = yaml.safe_load(SHIPPED_FLEET.read_text())
    fleet["ports"]["main"]["path"] = str(folder / "port")
    (folder / "fleet.yaml").write_text(yaml.safe_dump(fleet))
    for path in Path(shutil.copytree(SHIPPED_DICTIONARIES, folder / "dictionaries")).iterdir():
        path.write_text(json.dumps(json.loads(path.read_text()) | {"simulated": False}))
    (folder / "params.yaml").write_text(
        yaml.safe_dump({"/**": {"ros__parameters": {"keep_days": 1} | studio_parameters}})
    )
    wired = load_fleet(folder / "fleet.yaml")
    line = EmulatedLine(wired.ports["main"], wired.mannequins, folder / "port")
    try:
        with running(folder, apart=apart, fleet=folder / "fleet.yaml", params=folder / "params.yaml") as studio:
            yield Watcher(studio), line
    finally:
        line.unplug()


@contextmanager
def scratch_folder():
    """For a benchmark: a folder to work in, and discovery kept on this host."""
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ROS_HOME"] = folder
        yield Path(folder)
