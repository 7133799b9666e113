"""`bodyform home`: bring mannequins to a known position."""

import argparse
from collections.abc import Iterable

from bodyform.cli.output import Output
from bodyform.measure.person import Refused
from bodyform_msgs.msg import MoveOutcome
from bodyform_msgs.srv import Home
from bodyform_nodes.client import add_namespace, connect


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("mannequins", nargs="*", metavar="MANNEQUIN", help="ids from the fleet file (default: all)")
    add_namespace(parser)
    parser.epilog = "Stand clear: after power-up or a reset, the servos retract at their full speed."


def run(args: argparse.Namespace) -> int:
    with connect(args.namespace) as studio:
        outcomes = studio.move(Home, "home", Home.Request(mannequins=args.mannequins)).outcomes
    return report(outcomes, "is home.")


def report(outcomes: Iterable[MoveOutcome], done: str) -> int:
    """Say how each mannequin's move ended, and return the exit status."""
    out = Output()
    for outcome in outcomes:
        if outcome.code:
            out.refuse(Refused(outcome.mannequin, outcome.code, outcome.message))
        else:
            out.say(f"{outcome.mannequin} {done}")
    return out.status
