"""The `player` node of replay.launch.xml: it plays a bag's scans through the studio, and logs each outcome."""

import os
import signal
import sys
from contextlib import suppress

import rclpy

from bodyform.files.refusal import Refusal
from bodyform_nodes import parameters
from bodyform_nodes.client import Client
from bodyform_nodes.joining import made
from bodyform_nodes.launching import end_like_ctrl_c
from bodyform_nodes.replay import outcome_line, replay
from bodyform_nodes.trial import STARTUP


def main() -> None:
    end_like_ctrl_c()
    (node,) = made([lambda: rclpy.create_node("player")])
    try:
        bag = parameters.declare_path(node, "bag", "The bag to play.")
        topic = parameters.declare(node, "topic", "", "The topic of its scans. Empty: `scan`, or its only clouds.")
        if bag is None:
            raise Refusal("bad_parameter", "player's parameter bag is empty. Name a bag.")
        with suppress(KeyboardInterrupt):
            for _, fitting in replay(Client(node, discovery=STARTUP), bag, topic):
                node.get_logger().info(outcome_line(fitting))
            node.get_logger().info(f"All of {bag} has been played.")
    except Refusal as refusal:
        print(f"bodyform: {refusal.message}", file=sys.stderr)
        sys.exit(os.EX_CONFIG)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        node.destroy_node()
        rclpy.shutdown()
