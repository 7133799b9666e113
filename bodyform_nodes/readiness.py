"""Whether every stage of the studio has started."""

import time

from rclpy.node import Node

from bodyform.mannequin.fleet import Fleet
from bodyform.studio import desk
from bodyform_msgs.msg import MannequinState
from bodyform_nodes import endpoints
from bodyform_nodes.parameters import declare

COMPLAINT = 20.0  # seconds between log lines that name what is missing
ASKED_ON = {desk.MEASURING: "unmeasured", desk.CLASSIFYING: "order", desk.SHAPING: "classification"}
UNRECORDED = "The recorder has not started, so nothing is recorded. Its own line in this log says why."


class Readiness:
    """It goes by topics and not by names, so that any stage can be replaced."""

    def __init__(self, node: Node, fleet: Fleet) -> None:
        self._node = node
        self._unsettled = set(fleet.mannequins)
        self._recorded = declare(node, "recorded", False, "Wait for a node named recorder to hear `scan`.")
        self._complain_at = time.monotonic() + COMPLAINT

    def take_state(self, state: MannequinState) -> None:
        """A simulated board is about to answer. A real one may stay unplugged, and must not hold up the rest."""
        if not state.simulated or state.status != state.OFFLINE:
            self._unsettled.discard(state.mannequin)

    def listeners(self, stage: str) -> set[bytes]:
        """The ids of those who would hear a stage being asked again."""
        return endpoints.listeners(self._node, ASKED_ON[stage])

    def ready(self) -> bool:
        node = self._node
        listeners = [each.node_name for each in node.get_subscriptions_info_by_topic(node.resolve_topic_name("scan"))]
        present = {
            "a measurer": node.count_publishers("measurements") > 1 and set(listeners) - {"recorder"},
            "a classifier": node.count_publishers("classification") and node.count_subscribers("order"),
            "an interpolator": node.count_publishers("shape") and node.count_subscribers("classification") > 1,
            "a recorder": "recorder" in listeners or not self._recorded,
            f"the driver's word on {', '.join(sorted(self._unsettled))}": not self._unsettled,
        }
        missing = [stage for stage, found in present.items() if not found]
        if missing and time.monotonic() > self._complain_at:
            self._complain_at += COMPLAINT
            self._recorded = False  # a recorder that has failed must not keep the studio shut
            said = (
                UNRECORDED if missing == ["a recorder"] else f"No fitting can start. Waiting for {'; '.join(missing)}."
            )
            node.get_logger().warning(said)
        return not missing
