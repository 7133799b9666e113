"""A node process's first steps: it joins the graph before its slow imports, and names a bad configuration."""

import gc
import os
import sys
from collections.abc import Callable
from functools import cache
from typing import NoReturn

import rclpy
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from bodyform.files.refusal import Refusal
from bodyform_nodes import qos


@cache
def join() -> Node:
    """A hidden node that stands in until the real one is `made`.

    Two processes take a third of a second to find each other. With that done during the imports, the real node's
    topics connect as they are made, and its first messages are not lost.
    """
    qos.tune_transport()
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        _give_up(f"{error}. Correct the parameter file or the arguments.")
    name = f"_starting_{os.getpid()}"
    return Node(name, use_global_arguments=False, enable_rosout=False, start_parameter_services=False)


def made(make_node: Callable[[], Node]) -> Node:
    """The process's node. A Refusal ends the process with one line."""
    stand_in = join()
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
