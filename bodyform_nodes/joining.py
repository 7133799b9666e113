"""A node process's first steps: it joins the graph before its slow imports, and names a bad configuration."""

import gc
import hashlib
import os
import socket
import sys
from collections.abc import Callable
from functools import cache
from typing import NoReturn

import rclpy
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from bodyform.files.refusal import Refusal
from bodyform_nodes import qos

STARTING = f"_starting_{os.getpid()}"


@cache
def _stand_in() -> Node:
    """A hidden node, until the real one is `made`.

    Two processes take a third of a second to find each other. With that done during the imports, the real node's
    topics connect as they are made, and its first messages are not lost.
    """
    qos.tune_transport()
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        _give_up(f"{error}. Correct the parameter file or the arguments.")
    return Node(STARTING, enable_rosout=False, start_parameter_services=False)


def join_as_the_only(name: str) -> None:
    """End the process if this host runs a node of its name already: two studios would share out each other's work."""
    node = _stand_in()
    full_name = node.get_fully_qualified_name().replace(STARTING, name)
    key = hashlib.sha256(f"{node.context.get_domain_id()}{full_name}".encode()).hexdigest()
    claim = socket.socket(socket.AF_UNIX)
    try:
        claim.bind(f"\0bodyform-{key}")  # an abstract name, which no crash can leave behind
    except OSError:
        _give_up(f"{full_name} is running already. End that launch first, or give this one another namespace:=.")
    claim.detach()


def made(make_node: Callable[[], Node]) -> Node:
    """The process's node. A Refusal ends the process with one line."""
    stand_in = _stand_in()
    try:
        node = make_node()
    except Refusal as refusal:
        _give_up(refusal.message)
    stand_in.destroy_node()
    gc.freeze()
    gc.enable()
    return node


def _give_up(message: str) -> NoReturn:
    print(f"bodyform: {message}", file=sys.stderr)
    rclpy.try_shutdown()
    sys.exit(os.EX_CONFIG)
