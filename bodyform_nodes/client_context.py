"""Clients' nodes, which share one place in the graph until the program ends.

Fast DDS 2.14 spins for ever, with the GIL, if a context's last node is destroyed just as news of a peer comes in. So
that is done once, after the program's work, and under an alarm.
"""

import atexit
import os
import signal
import sys
import uuid
from contextlib import suppress
from functools import cache

import rclpy
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from bodyform_nodes import qos

LONGEST_LEAVE = 4.0  # seconds


def client_node(namespace: str) -> Node:
    """A new node."""
    os.environ.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    context = _context(os.environ.get("ROS_DOMAIN_ID"), os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"])
    return _node("client", context, namespace)


@cache
def _context(*_settings: str | None) -> rclpy.Context:
    qos.tune_transport()
    context = rclpy.Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    atexit.register(_leave, _node("_last", context))
    return context


def _node(name: str, context: rclpy.Context, namespace: str = "") -> Node:
    name = f"{name}_{uuid.uuid4().hex[:8]}"
    return Node(name, context=context, namespace=namespace, enable_rosout=False, start_parameter_services=False)


def _leave(last: Node) -> None:
    with suppress(OSError, ValueError):
        sys.stdout.flush()
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_REAL, LONGEST_LEAVE)
    last.destroy_node()
    last.context.try_shutdown()
    signal.setitimer(signal.ITIMER_REAL, 0)
