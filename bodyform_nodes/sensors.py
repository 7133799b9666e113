"""A home-built booth: a PointCloud2 topic for each sensor, merged on demand."""

import math
import threading
import time
from functools import partial

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import PointCloud2

from bodyform.files.refusal import Refusal
from bodyform.scan.cloud import Scan
from bodyform.scan.read import decode_cloud
from bodyform_nodes.parameters import declare

FRESH = 1.0  # seconds for which a cloud that came before the trigger still shows who stands there
FARTHEST, WIDEST_TURN = 20.0, 6.3  # metres and radians: a pose past these is in centimetres, millimetres or degrees


class Sensors:
    """Holds each sensor's latest cloud, undecoded. They arrive on another thread than the one that captures."""

    def __init__(self, node: Node) -> None:
        self._node, self._group = node, MutuallyExclusiveCallbackGroup()
        self._patience = declare(node, "sensor_timeout", 3.0, "Seconds to wait for a sensor's cloud.", (0.1, 20))
        self._topics: dict[str, str] = {}
        self._poses: dict[str, list[float]] = {}
        self._latest: dict[str, tuple[float, bytes]] = {}
        self._best_effort: set[str] = set()
        self._changed = threading.Condition()
        for name in filter(None, declare(node, "sensors", [""], "The names of the sensors whose clouds are merged.")):
            self._topics[name] = declare(node, f"{name}.topic", f"{name}/points", "The sensor's PointCloud2 topic.")
            pose = declare(
                node, f"{name}.pose", [math.nan], "x, y, z (m), roll, pitch, yaw (rad) of its cloud's frame."
            )
            if len(pose) != 6 or not all(isinstance(each, int | float) and math.isfinite(each) for each in pose):
                raise Refusal("bad_parameter", f"Set the scanner's {name}.pose to [x, y, z, roll, pitch, yaw].")
            if max(map(abs, pose[:3])) > FARTHEST or max(map(abs, pose[3:])) > WIDEST_TURN:
                raise Refusal("bad_parameter", f"The scanner's {name}.pose is {pose}. Give it in metres and radians.")
            self._poses[name] = pose
            self._subscribe(name, ReliabilityPolicy.RELIABLE)

    def __bool__(self) -> bool:
        return bool(self._topics)

    def capture(self, oldest: float = FRESH) -> Scan:
        """Merge clouds that came at most `oldest` seconds ago, or that come in time. None is used twice."""
        from bodyform.scan.merge import merge  # SciPy is slow to import, and most studios have no sensors

        if not self:
            raise Refusal("no_scanner", "The scanner has no sensors. Name them in its parameter `sensors`.")
        since = time.monotonic() - oldest

        def silent() -> list[str]:
            fresh = {name for name, (came, _) in self._latest.items() if came >= since}
            return [f"{name} ({topic})" for name, topic in self._topics.items() if name not in fresh]

        with self._changed:
            if not self._changed.wait_for(lambda: not silent(), self._patience):
                cause = f"No cloud came from {', '.join(silent())} within {self._patience:g} s."
                raise Refusal("silent_sensor", f"{cause} Check the sensor's cable and driver, and scan again.")
            latest, self._latest = self._latest, {}
        clouds = {name: deserialize_message(data, PointCloud2) for name, (_, data) in latest.items()}
        return merge((decode_cloud(clouds[name], f"The cloud of {name}"), pose) for name, pose in self._poses.items())

    def _subscribe(self, name: str, reliability: ReliabilityPolicy) -> None:
        try:
            self._node.create_subscription(
                PointCloud2,
                self._topics[name],
                partial(self._receive, name),
                QoSProfile(depth=1, reliability=reliability),
                callback_group=self._group,
                event_callbacks=SubscriptionEventCallbacks(incompatible_qos=partial(self._settle_for_less, name)),
                raw=True,
            )
        except InvalidTopicNameException as error:
            raise Refusal("bad_parameter", f"Set the scanner's {name}.topic to a ROS topic's name.") from error

    def _settle_for_less(self, name: str, _: object) -> None:
        """Many drivers offer only best effort. It loses large clouds, so it is not asked for first."""
        if name not in self._best_effort:
            self._best_effort.add(name)
            self._subscribe(name, ReliabilityPolicy.BEST_EFFORT)
            self._node.get_logger().warning(f"{name} publishes with best effort, so some of its clouds will be lost.")

    def _receive(self, name: str, data: bytes) -> None:
        with self._changed:
            self._latest[name] = (time.monotonic(), data)
            self._changed.notify_all()
