"""Calibrating, a photo shoot and checking a bag. Each is beside the time for which its mannequins must move."""

import os
import time
from itertools import pairwise

from graph import running
from watched import MANNEQUINS, Watcher, person_scan

from bodyform_msgs.action import Calibrate, PhotoShoot
from bodyform_msgs.msg import MannequinState
from bodyform_msgs.srv import Park
from bodyform_nodes import messages
from timings.inputs import write_people
from timings.rows import BODYFORM, Row, cold

SHAPES, CUSTOMERS, SCANS = 15, 2000, 10


def rows(folder):
    os.environ["XDG_DATA_HOME"] = str(folder)  # where the simulated fleet's calibration is stored
    write_people(folder / "people.csv", CUSTOMERS)
    with running(folder) as studio:
        studio.wait_until_ready()
        states = [studio.listen(MannequinState, f"mannequins/{name}/state") for name in MANNEQUINS]
        park = studio.node.create_client(Park, "park")

        def dress(progress):
            if progress.stage == progress.DRESSING:
                park.call_async(Park.Request(mannequin=progress.mannequin, done=True))

        shoot = PhotoShoot.Goal(garment="coat", size="M", population="people.csv", gender="female")
        for work, *action in (
            (f"A shoot for {CUSTOMERS:,} customers", PhotoShoot, "photo_shoot", shoot, dress),
            (
                f"Calibrating on {SHAPES} shapes",
                Calibrate,
                "calibrate",
                Calibrate.Goal(mannequin="male_large", scans=SHAPES),
            ),
        ):
            began, before = time.perf_counter(), _moving(states)
            result = studio.act(*action)
            assert not result.code, result.message
            yield Row(f"{work}, ROS", time.perf_counter() - began, "its moves", _moving(states) - before)

    os.environ["XDG_DATA_HOME"] = str(folder / "uncalibrated")
    scans = [person_scan(seed) for seed in range(SCANS)]
    with running(folder, record=folder / "bag") as studio:
        watcher, began = Watcher(studio), time.perf_counter()
        for scan in scans:
            watcher.outcome(watcher.send(scan))
        live = time.perf_counter() - began
    checked = cold(*BODYFORM, "bag", "check", folder / "bag")[0]
    yield Row(f"`bodyform bag check` of {SCANS} scans", checked, "fitting them back to back", live)


def _moving(states):
    return sum(
        messages.seconds(after.stamp) - messages.seconds(state.stamp)
        for own in states
        for state, after in pairwise(own)
        if state.status == state.MOVING
    )
