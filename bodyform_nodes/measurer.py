"""The `measurer` node: every measurement of each scan, or the reason why there are none."""

import time
import traceback

from rclpy.node import Node
from sensor_msgs.msg import PointCloud2

from bodyform.body.model import load_model
from bodyform.files.refusal import Refusal
from bodyform.files.units import METRES_PER
from bodyform.measure.scan import DOUBT, measure_scan
from bodyform.scan.cloud import Scan
from bodyform_msgs.msg import Avatar, Measurements
from bodyform_nodes import clouds, messages, qos
from bodyform_nodes.parameters import declare
from bodyform_nodes.running import run


class Measurer(Node):
    def __init__(self) -> None:
        super().__init__("measurer")
        units = ["", *METRES_PER]
        self._unit = declare(self, "unit", "", "The scans' unit. Empty: found from the size.", choices=units) or None
        self._doubt = declare(self, "doubt", DOUBT, "The uncertainty above which a value is doubtful.", (0.0, 1.0))
        self._warm_up()
        self._measurements = self.create_publisher(Measurements, "measurements", qos.EVENTS)
        self._avatars = self.create_publisher(Avatar, "avatar", qos.EVENTS)
        self._alone_at = time.monotonic() + qos.PEER_WAIT
        self._starting = self.create_timer(0.01, self._start_once_heard)

    def _warm_up(self) -> None:
        """Measure the average body, so that the first fitting is as quick as the rest."""
        model = load_model()
        measure_scan(Scan(model.surface(model.gender_means[0]), model.faces))
        qos.keep_room_for_a_cloud()

    def _start_once_heard(self) -> None:
        """A scanner sends once it has a subscriber, and that scan's measurements must not fall into silence."""
        if (self.count_publishers("order") and self.count_subscribers("order")) or time.monotonic() > self._alone_at:
            self._starting.cancel()
            for topic in ("unmeasured", "scan"):
                self.create_subscription(PointCloud2, topic, self._measure, qos.EVENTS)

    def _measure(self, cloud: PointCloud2) -> None:
        unit = "m" if cloud.header.frame_id in (messages.SCALED_FRAME, messages.SIMULATED_FRAME) else self._unit
        try:
            found = measure_scan(clouds.from_message(cloud), unit=unit, doubt=self._doubt)
        except Refusal as refusal:
            self._measurements.publish(messages.refused_scan(self, cloud.header, refusal))
            return
        except Exception as error:  # a restart would lose the scans that wait behind this one
            self.get_logger().error(traceback.format_exc())
            failure = Refusal("measuring_failed", f"The measurer failed on this scan ({error!r}). Scan again.")
            self._measurements.publish(messages.refused_scan(self, cloud.header, failure))
            return
        values = messages.to_measurements(found.measurements, tapes=True)
        result = messages.measured(self, cloud.header, values=values, shape=found.avatar.shape.tolist())
        self._measurements.publish(result)
        if self._avatars.get_subscription_count():
            vertices, points = messages.flat(found.avatar.vertices), messages.flat(found.points)
            self._avatars.publish(Avatar(id=result.id, scanned=result.scanned, vertices=vertices, points=points))


def main() -> None:
    run(Measurer)
