"""Who is on a topic, by ids that tell a restarted node from the killed one, which stays listed for a while."""

from collections.abc import Iterable
from typing import Any

from rclpy.node import Node


def publishers(node: Node, topic: str, of: str = "") -> set[bytes]:
    """Of a topic in `node`'s namespace. With `of`, only those of the nodes of that name."""
    return _ids(node.get_publishers_info_by_topic(node.resolve_topic_name(topic)), of)


def listeners(node: Node, topic: str, of: str = "") -> set[bytes]:
    """As `publishers`, for subscriptions."""
    return _ids(node.get_subscriptions_info_by_topic(node.resolve_topic_name(topic)), of)


def _ids(endpoints: Iterable[Any], of: str) -> set[bytes]:
    return {bytes(each.endpoint_gid) for each in endpoints if of in ("", each.node_name)}
