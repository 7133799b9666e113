"""The `scanner` node: clouds from files, an export folder, several sensors or the simulated booth."""

import threading
import time
from pathlib import Path

import numpy as np
from builtin_interfaces.msg import Time
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from bodyform.files.folder import inside
from bodyform.files.refusal import Refusal
from bodyform.measure.person import GENDERS
from bodyform.scan.cloud import Scan
from bodyform.scan.read import read_scan
from bodyform.scan.watch import Export, ExportFolder
from bodyform.sim.booth import scan_mesh
from bodyform_msgs.msg import Fitting, Measurements, ScanFile, WaitingScans
from bodyform_msgs.srv import RequestScan, ScanMannequin, TapeCover
from bodyform_nodes import endpoints, messages, parameters, qos
from bodyform_nodes.clouds import to_message
from bodyform_nodes.running import run
from bodyform_nodes.sensors import Sensors

LEDGER = "exports.json"
FITTING_WAIT = 30.0  # seconds for which one exported file's fitting holds back the next, so that no queue overflows
OPERATOR_WAIT = 600.0  # seconds for the operator to scan a mannequin


class Scanner(Node):
    """Its services and its watch run one at a time. A second thread takes in what they wait for."""

    threads = 2

    def __init__(self) -> None:
        super().__init__("scanner")
        self._folder = parameters.data_folder(self)
        self._sensors = Sensors(self)
        self._scans = self.create_publisher(PointCloud2, "scan", qos.EVENTS)
        self._calibration = self.create_publisher(PointCloud2, "calibration/scan", qos.EVENTS)
        self._files = self.create_publisher(ScanFile, "scan_file", qos.EVENTS)
        self._refusals = self.create_publisher(Measurements, "measurements", qos.EVENTS)
        self._tape = self.create_client(TapeCover, "tape_cover", callback_group=ReentrantCallbackGroup())
        self._awaited_fitting, self._next_export_at = "", 0.0
        self._mannequin_arrives = range(0)  # the nanoseconds in which an exported file is of a mannequin

        watched = parameters.declare_path(self, "export_folder", "The folder into which a scanner exports its files.")
        quiet = parameters.declare(self, "export_quiet", 1.0, "Seconds for which a file must not change.", (0.01, 60))
        watching = parameters.declare(self, "watch_exports", True, "False: leave the export folder alone.")
        self._exports = ExportFolder(watched, self._folder / LEDGER, quiet) if watched and watching else None
        if self._exports:
            self._waiting = self.create_publisher(WaitingScans, "waiting_scans", qos.LATCHED)
            self._announced: list[int] | None = None
            self.create_subscription(Fitting, "fitting", self._on_fitting, qos.EVENTS)
            self.create_timer(min(quiet, 1.0) / 2, self._watch)
        self.create_service(RequestScan, "request_scan", self._on_request)
        self.create_service(ScanMannequin, "scan_mannequin", self._on_mannequin)
        self._trigger = self.create_service(Trigger, "trigger", self._on_trigger)

    def destroy_node(self) -> None:
        """Take the services' turn first, so that a scan under way is sent and noted."""
        qos.wait_for(lambda: self.default_callback_group.beginning_execution(self._trigger))
        super().destroy_node()

    def _on_request(self, request: RequestScan.Request, _: RequestScan.Response) -> RequestScan.Response:
        frame = messages.SIMULATED_FRAME if request.source == request.BOOTH else messages.FRAME
        header = Header(stamp=messages.now(self) if request.stamp == Time() else request.stamp, frame_id=frame)
        try:
            if request.source == request.FILE:
                path = inside(self._folder, request.path)
                self._publish(read_scan(path), header, path)
            elif request.source == request.SENSORS:
                self._publish(self._sensors.capture(), header)
            elif request.source == request.BOOTH and request.gender in ("", *GENDERS):
                self._publish(_simulated_person(request.gender, request.seed), header)
            else:
                raise Refusal("bad_request", "Ask for FILE, SENSORS, or BOOTH with the gender female, male or none.")
        except Refusal as refusal:
            return RequestScan.Response(code=refusal.code, message=refusal.message, header=header)
        return RequestScan.Response(header=header)

    def _on_trigger(self, *_: object) -> Trigger.Response:
        header = Header(stamp=messages.now(self), frame_id=messages.FRAME)
        try:
            self._publish(self._sensors.capture(), header)
        except Refusal as refusal:
            self._refuse(header, refusal)
            return Trigger.Response(success=False, message=refusal.message)
        return Trigger.Response(success=True, message=messages.fitting_id(header))

    def _on_mannequin(self, request: ScanMannequin.Request, _: ScanMannequin.Response) -> ScanMannequin.Response:
        now, renewed = self.get_clock().now(), self._mannequin_arrives
        self._mannequin_arrives = range(0)
        if not request.mannequin:
            return ScanMannequin.Response()
        try:
            if request.simulated or self._sensors:
                scan = self._simulated_cover(request.mannequin) if request.simulated else self._sensors.capture(0)
                qos.wait_for(self._calibration.get_subscription_count)
                self._calibration.publish(to_message(scan, Header(stamp=now.to_msg(), frame_id=messages.FRAME)))
                return ScanMannequin.Response(triggered=True)
            if not self._exports:
                raise Refusal("no_scanner", "No scanner is set up. Set the scanner's `export_folder` or `sensors`.")
        except Refusal as refusal:
            return ScanMannequin.Response(code=refusal.code, message=refusal.message)
        since = renewed.start if now.nanoseconds in renewed else now.nanoseconds
        self._mannequin_arrives = range(since, now.nanoseconds + int(OPERATOR_WAIT * 1e9))
        return ScanMannequin.Response()

    def _on_fitting(self, fitting: Fitting) -> None:
        if fitting.id == self._awaited_fitting:
            self._next_export_at = 0.0

    def _watch(self) -> None:
        assert self._exports
        try:
            if time.monotonic() < self._next_export_at or not self._heard():
                self._exports.look(time.monotonic())
            elif export := self._exports.next():
                self._send(export)
                self._exports.mark_taken(export)
        except Refusal as refusal:
            self.get_logger().error(refusal.message, throttle_duration_sec=60)
        if (arrivals := [arrived for arrived, _ in self._exports.waiting.values()]) != self._announced:
            self._announced = arrivals
            self._waiting.publish(WaitingScans(ids=[messages.fitting_id(_header(each)) for each in arrivals]))

    def _send(self, export: Export) -> None:
        header = _header(export.arrived)
        if export.arrived in self._mannequin_arrives:
            if isinstance(export.content, Refusal):
                self.get_logger().error(export.content.message)
            else:
                self._mannequin_arrives = range(0)
                self._calibration.publish(to_message(export.content, header))
            return
        if self.count_publishers("fitting"):
            self._awaited_fitting = messages.fitting_id(header)
            self._next_export_at = time.monotonic() + FITTING_WAIT
        if isinstance(export.content, Refusal):
            self._refuse(header, export.content, export.path)
        else:
            self._publish(export.content, header, export.path)

    def _heard(self) -> bool:
        """Whether a scan would be worked on: a studio and its measurer both listen, or with no studio, anyone."""
        recorders = len(endpoints.listeners(self, "scan", of="recorder"))
        return bool(self._scans.get_subscription_count() - recorders >= (2 if self.count_publishers("fitting") else 1))

    def _publish(self, scan: Scan, header: Header, path: Path | None = None) -> None:
        qos.wait_for(self._heard)
        self._name_file(header, path)
        self._scans.publish(to_message(scan, header))

    def _refuse(self, header: Header, refusal: Refusal, path: Path | None = None) -> None:
        """End the fitting of a scan that the studio did not ask for."""
        self.get_logger().warning(refusal.message)
        self._name_file(header, path)
        self._refusals.publish(messages.refused_scan(self, header, refusal))

    def _name_file(self, header: Header, path: Path | None) -> None:
        if path:
            self._files.publish(ScanFile(id=messages.fitting_id(header), path=str(path)))

    def _simulated_cover(self, mannequin: str) -> Scan:
        answered = threading.Event()
        self._tape.wait_for_service(qos.PEER_WAIT)
        answer = self._tape.call_async(TapeCover.Request(mannequin=mannequin))
        answer.add_done_callback(lambda _: answered.set())
        if not answered.wait(qos.PEER_WAIT):
            raise Refusal("not_simulated", "The simulator does not answer. Look at the studio's log.")
        taped = answer.result()
        if taped.code:
            raise Refusal(taped.code, taped.message)
        cover = messages.points(taped.cover.vertices), messages.points(taped.cover.faces)
        return Scan(scan_mesh(*cover, np.random.default_rng()))


def _header(arrived: int) -> Header:
    seconds, nanoseconds = divmod(arrived, 10**9)
    return Header(stamp=Time(sec=seconds, nanosec=nanoseconds), frame_id=messages.FRAME)


def _simulated_person(gender: str, seed: int) -> Scan:
    from bodyform.sim.people import random_person

    rng = np.random.default_rng(seed or None)
    person = random_person(rng, gender or None)
    return Scan(scan_mesh(person.vertices, person.faces, rng))


def main() -> None:
    run(Scanner)
