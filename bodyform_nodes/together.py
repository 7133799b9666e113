"""`together NODE…`: several nodes in one process, which imports the libraries and joins the graph once for all."""

import importlib
import sys
from functools import partial
from itertools import takewhile

from rclpy.node import Node

from bodyform_nodes.joining import give_up, join_as_the_only
from bodyform_nodes.running import run

# Not the driver, whose `stop` must never wait for other work, nor the studio, which reports the others' crashes.
SHARERS = ("scanner", "measurer", "classifier", "interpolator", "simulator", "visualizer")


def main() -> None:
    names = list(takewhile("--ros-args".__ne__, sys.argv[1:]))  # rclpy would parse them, and a bad file is told later
    if not names or len(names) != len(set(names) & set(SHARERS)):
        give_up(f"`together` cannot run {' '.join(names) or 'no node'}. Name some of {', '.join(SHARERS)}, once each.")
    for name in names:
        join_as_the_only(name)
    run(*(partial(_node, name) for name in names))


def _node(name: str) -> Node:
    return getattr(importlib.import_module(f"bodyform_nodes.{name}"), name.title())()
