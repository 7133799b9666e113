"""The studio's `calibrate` action, and its rescan-and-correct: a reserved mannequin before the scanner."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from threading import Lock
from typing import Any

import numpy as np
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.time import Time
from sensor_msgs.msg import PointCloud2

from bodyform.files.refusal import Refusal
from bodyform.mannequin.calibrate import Rig, calibrate, correct
from bodyform.mannequin.fleet import Fleet
from bodyform.mannequin.interpolate import Shape
from bodyform.mannequin.store import Dictionaries
from bodyform_msgs.action import Calibrate
from bodyform_msgs.msg import Fitting, Order
from bodyform_msgs.srv import ScanMannequin
from bodyform_nodes import endpoints
from bodyform_nodes.client import DISCOVERY
from bodyform_nodes.clouds import from_message
from bodyform_nodes.goals import run_goal
from bodyform_nodes.messages import from_values
from bodyform_nodes.reservation import Reservation

PATIENCE = 600.0  # seconds for the operator to scan, after which the scanner's own wait lapses too
LONGEST_SCAN = 60.0  # seconds for triggered sensors, which bound their own wait
ATTEMPTS = 3  # scans of one shape that show no torso, before giving up


class CalibrateServer:
    def __init__(self, node: Node, fleet: Fleet) -> None:
        self._node, self._fleet = node, fleet
        self._scanner = Lock()  # a cloud does not say which mannequin it shows
        self._server = ActionServer(
            node,
            Calibrate,
            "calibrate",
            partial(run_goal, node, self._calibrate, Calibrate.Result, "calibration"),
            callback_group=ReentrantCallbackGroup(),
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )

    def correct(self, fitting: Fitting, order: Order, rounds: int, cancelled: Callable[[], bool]) -> Shape:
        """Rescan the mannequin of a fitting, and bring it closer to the target. Blocks; raises Refusal."""
        name = fitting.mannequin

        def say(stage: str) -> None:
            if stage == Calibrate.Feedback.PROMPT:
                self._node.get_logger().info(f"Scan {name} now, to correct its shape.")

        with self._rig(name, "correction", cancelled, say, order) as rig:
            return correct(self._fleet, name, rig, from_values(fitting.target), np.array(fitting.positions), rounds)

    def _calibrate(self, goal: Any) -> Calibrate.Result:
        name, scans = goal.request.mannequin, goal.request.scans
        feedback = Calibrate.Feedback(scans=scans)

        def say(stage: str) -> None:
            feedback.stage = stage
            goal.publish_feedback(feedback)

        def progress(taken: int) -> None:
            feedback.taken = taken
            say(Calibrate.Feedback.MOVING)

        with self._rig(name, "calibration", lambda: goal.is_cancel_requested, say) as rig:
            dictionary = calibrate(self._fleet, name, rig, scans, restart=goal.request.restart, progress=progress)
        return Calibrate.Result(
            message=f"{name} is calibrated from {len(dictionary.templates)} scans.",
            dictionary=str(Dictionaries(self._fleet).path(name)),
            names=dictionary.names,
            error=list(dictionary.error.values()),
            smallest=[low for low, _ in dictionary.reach.values()],
            largest=[high for _, high in dictionary.reach.values()],
        )

    @contextmanager
    def _rig(
        self,
        name: str,
        purpose: str,
        cancelled: Callable[[], bool],
        say: Callable[[str], None],
        order: Order | None = None,
    ) -> Iterator[Rig]:
        self._fleet.mannequin(name)
        if not self._scanner.acquire(blocking=False):
            raise Refusal("busy", "The scanner is busy with another mannequin. Wait, or cancel its calibration.")
        try:
            with Reservation(self._node, name, purpose, cancelled, order) as reservation:
                booth = _Booth(self._fleet, name, reservation, say)
                try:
                    yield Rig(booth.move, booth.scan)
                finally:
                    booth.withdraw()
        finally:
            self._scanner.release()


class _Booth:
    """Moves a reserved mannequin, and tapes the first torso that is captured after it has arrived."""

    def __init__(self, fleet: Fleet, name: str, reservation: Reservation, say: Callable[[str], None]) -> None:
        self._mannequin, self._reservation, self._say = fleet.mannequin(name), reservation, say
        self._request = ScanMannequin.Request(mannequin=name, simulated=fleet.simulated(name))
        self._arrival = 0
        node = reservation.client.node
        self._log = node.get_logger()
        self._scanner = node.create_client(ScanMannequin, "scan_mannequin")
        self._clouds = reservation.client.listen(PointCloud2, "calibration/scan")
        if not reservation.wait(self._scanner.service_is_ready, DISCOVERY):
            raise self._no_scanner()
        self._known = self._scanners()

    def move(self, positions: np.ndarray) -> None:
        self._arrival = self._reservation.move(positions)

    def scan(self) -> dict[str, float]:
        from bodyform.mannequin.scanned import measure_torso  # with SciPy, which would slow every start of the studio

        for _ in range(ATTEMPTS - 1):
            cloud = self._capture()
            try:
                return measure_torso(from_message(cloud), self._mannequin)
            except Refusal as refusal:
                self._log.warning(refusal.message)
        return measure_torso(from_message(self._capture()), self._mannequin)

    def withdraw(self) -> None:
        """Or the next customer's scan would be taken for the mannequin."""
        if self._reservation.client.node.context.ok():
            self._reservation.client.wait(self._scanner.call_async(ScanMannequin.Request()).done, 2.0)

    def _capture(self) -> PointCloud2:
        self._clouds.clear()
        self._say(Calibrate.Feedback.SCANNING)
        asked = self._scanner.call_async(self._request)
        if not self._wait(asked.done, LONGEST_SCAN):
            raise self._no_scanner()
        answer = asked.result()
        if answer.code:
            raise Refusal(answer.code, answer.message)
        if not answer.triggered:
            self._say(Calibrate.Feedback.PROMPT)
        if not self._wait(self._fresh, DISCOVERY if answer.triggered else PATIENCE):
            raise Refusal("no_scan", f"No scan of {self._request.mannequin} came. Ask again to carry on from here.")
        return self._fresh()[0]

    def _wait(self, condition: Callable[[], object], timeout: float) -> bool:
        """A new scanner does not know that it was asked, and would take the mannequin for a customer."""

        def holds() -> object:
            if self._scanners() - self._known:
                raise Refusal("no_scanner", "The scanner node has restarted. Ask again to carry on from here.")
            return condition()

        return self._reservation.wait(holds, timeout)

    def _scanners(self) -> set[bytes]:
        return endpoints.publishers(self._reservation.client.node, "calibration/scan", of="scanner")

    def _fresh(self) -> list[PointCloud2]:
        return [cloud for cloud in self._clouds if Time.from_msg(cloud.header.stamp).nanoseconds > self._arrival]

    def _no_scanner(self) -> Refusal:
        return Refusal("no_scanner", "The scanner node gives no answer. Look at the studio's log.")
