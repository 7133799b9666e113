"""A node process's first steps: it joins the graph before its slow imports, and names a bad configuration."""

import gc
import hashlib
import os
import socket
import sys
from collections.abc import Callable, Iterable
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
    """A hidden node, until the real ones are `made`.

    Two processes take a third of a second to find each other. With that done during the imports, the real nodes'
    topics connect as they are made, and their first messages are not lost.
    """
    qos.tune_transport()
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        give_up(f"{error}. Correct the parameter file or the arguments.")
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
        give_up(f"{full_name} is running already. End that launch first, or give this one another namespace:=.")
    claim.detach()


def made(makers: Iterable[Callable[[], Node]]) -> list[Node]:
    """The process's nodes. A Refusal ends the process with one line."""
    stand_in = _stand_in()
    try:
        nodes = [make() for make in makers]
    except Refusal as refusal:
        give_up(refusal.message)
    stand_in.destroy_node()
    gc.freeze()
    gc.enable()
    return nodes


def give_up(message: str) -> NoReturn:
    print(f"bodyform: {message}", file=sys.stderr)
    rclpy.try_shutdown()
    sys.exit(os.EX_CONFIG)
