"""`bodyform park`: shrink a mannequin for dressing, and hold it until the operator confirms."""

import argparse

from bodyform_msgs.srv import Park
from bodyform_nodes.client import add_namespace, connect
from bodyform_nodes.commands.home import report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("mannequin", help="its id in the fleet file")
    parser.add_argument("--done", action="store_true", help="confirm that dressing is over, so that it may move again")
    add_namespace(parser)


def run(args: argparse.Namespace) -> int:
    with connect(args.namespace) as studio:
        request = Park.Request(mannequin=args.mannequin, done=args.done)
        outcome = studio.move(Park, "park", request).outcome
    parked = f"is parked. When it is dressed and everyone is clear, run `bodyform park {args.mannequin} --done`."
    return report([outcome], "may move again." if args.done else parked)
