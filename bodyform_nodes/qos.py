"""How messages travel. All are reliable: with best effort, nine large clouds in ten are lost."""

import os
import time
from collections.abc import Callable

from rclpy.duration import Duration
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile

from bodyform_nodes.launch_file import folders

LONGEST_QUEUE = 100
USUAL_CLOUD = 14_000_000  # bytes: a million points, and a little more
LAST_WORDS = 1.0  # seconds
PEER_WAIT = 5.0  # seconds for another node to connect or answer

# Whatever leads to motion is volatile, or a restarted node would act on the last customer again.
EVENTS = QoSProfile(depth=LONGEST_QUEUE)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
FITTINGS = QoSProfile(depth=LONGEST_QUEUE, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def tune_transport() -> None:
    """Call before `rclpy.init`. A profile that the user has named wins."""
    if "FASTRTPS_DEFAULT_PROFILES_FILE" not in os.environ:
        os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(folders()[0] / "config" / "fastdds.xml")
        os.environ["RMW_FASTRTPS_USE_QOS_FROM_XML"] = "1"


def keep_room_for_a_cloud() -> None:
    """Touch the memory that the middleware's copies of a first cloud will need, so that it is as quick as the rest."""
    copies = [bytearray(USUAL_CLOUD) for _ in range(3)]
    copies.clear()


def wait_for(connected: Callable[[], object], seconds: float = PEER_WAIT) -> None:
    """Discovery announces itself by no event that every ROS release has."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and not connected():
        time.sleep(0.02)


def flush(*publishers: Publisher) -> None:
    """Wait briefly until last words are heard: those of a publisher that is destroyed at once can be lost."""
    deadline = time.monotonic() + LAST_WORDS
    for publisher in publishers:
        publisher.wait_for_all_acked(Duration(seconds=max(0.0, deadline - time.monotonic())))
