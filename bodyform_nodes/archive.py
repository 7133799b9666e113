"""What the studio keeps of a fitting: its record with its advice, and on request its raw scan."""

from contextlib import suppress

from rclpy.node import Node
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import PointCloud2

from bodyform.files.folder import RECORDS_FILE
from bodyform.files.refusal import Refusal
from bodyform.measure.statistics import typed
from bodyform.population.chart_file import read_chart
from bodyform.studio.advice import Adviser
from bodyform.studio.filing import file_record
from bodyform.studio.kept_scans import arrived_path, expire_scans, keep_scan
from bodyform.studio.records import KEEP_DAYS, Records
from bodyform_msgs.msg import ScanFile
from bodyform_nodes import qos
from bodyform_nodes.case import Case
from bodyform_nodes.parameters import data_folder, declare, declare_path

HOUR = 3600.0
FEWEST_DAYS = 0.01


class Archive:
    def __init__(self, node: Node, *, simulated: bool) -> None:
        self._log, self._folder = node.get_logger(), data_folder(node)
        described = f"Days for which a record is kept. 0: as the store was last told, or {KEEP_DAYS} for a new one."
        days = declare(node, "keep_days", 0.0, described, (0, 36500))
        if 0 < days < FEWEST_DAYS:
            raise Refusal(
                "bad_parameter", f"studio's parameter keep_days must be 0, or {FEWEST_DAYS} or more. Correct it."
            )
        self._keep_scans = declare(node, "keep_scans", False, "Keep each raw scan, for as long as its record.")
        chart = declare_path(node, "size_chart", "The chart to recommend a size from. Empty: EN 13402 letter codes.")
        forms = None
        if saved := declare_path(node, "forms", "Body forms saved by `bodyform cluster`. Empty: none is assigned."):
            from bodyform.population.saved import load_forms

            forms = load_forms(saved)
        self._adviser = Adviser(read_chart(chart) if chart else None, forms, self._folder, simulated)
        self._adviser.advise(typed({"stature": 1.7}), "female")  # so that the first fitting is as quick as the rest
        self.records = Records(self._folder / RECORDS_FILE, days or None)
        self._files: dict[str, str] = {}
        node.create_subscription(ScanFile, "scan_file", self._note_file, qos.EVENTS)
        node.create_timer(HOUR, self._expire)
        self._expire()

    def keep_scan(self, id: str, case: Case, serialised: bytes) -> None:
        if self._keep_scans:
            from bodyform_nodes.clouds import from_message

            try:
                scan = from_message(deserialize_message(serialised, PointCloud2))
                kept = keep_scan(self._folder, id, scan.points)
                case.file = case.file or str(kept)
            except Refusal as refusal:
                self._log.warning(f"The scan of fitting {id} is not kept. {refusal.message}")

    def store(self, case: Case) -> None:
        """Durable on return. Raises Refusal."""
        fitting = case.fitting
        if fitting.done:
            case.take_advice(self._adviser.advise(case.measurements, fitting.gender, case.body or None))
        case.file = self._files.pop(fitting.id, case.file)
        file_record(self.records, case.record(), stamped=bool(fitting.scanned.sec))

    def restore(self, case: Case) -> None:
        """Take the outcome of a fitting if it was stored, but not reported, when the studio stopped."""
        if record := self.records.get(case.fitting.id):
            case.restore(record)
        else:
            with suppress(OSError):
                arrived_path(self._folder, case.fitting.id).unlink()  # no erasure could find it

    def _note_file(self, scan: ScanFile) -> None:
        self._files[scan.id] = scan.path
        if len(self._files) > qos.LONGEST_QUEUE:
            del self._files[next(iter(self._files))]

    def _expire(self) -> None:
        try:
            self.records.expire()
            expire_scans(self._folder, self.records.keep_days)
        except (Refusal, OSError) as error:
            self._log.error(f"Old records and scans cannot be erased: {error}")
