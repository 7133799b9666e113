"""`bodyform jog`: check the wiring, or move one actuator."""

import argparse
import math

from bodyform.cli.output import Output
from bodyform.files.refusal import Refusal
from bodyform.files.units import parse_length
from bodyform.measure.person import Refused
from bodyform_msgs.msg import MannequinState
from bodyform_msgs.srv import FleetState, Jog
from bodyform_nodes.client import add_namespace, connect
from bodyform_nodes.commands.home import report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("mannequin", nargs="?", help="its id; alone, lists its actuators")
    parser.add_argument("actuator", nargs="?", help="its name in the fleet file")
    parser.add_argument("position", nargs="?", help="the stroke to go to, such as 12mm")
    add_namespace(parser)
    parser.epilog = "With no arguments, checks that every board answers. That moves nothing."


def run(args: argparse.Namespace) -> int:
    if args.actuator is None:
        with connect(args.namespace) as studio:
            return _show_wiring(studio.call(FleetState, "check_wiring").mannequins, args.mannequin)
    if args.position is None:
        raise Refusal("bad_length", f"Where should {args.actuator} go? Add a position, such as 12mm.")
    request = Jog.Request(mannequin=args.mannequin, actuator=args.actuator, position=parse_length(args.position))
    with connect(args.namespace) as studio:
        outcome = studio.move(Jog, "jog", request).outcome
    return report([outcome], f"has {args.actuator} commanded to {_mm(request.position)}.")


def _show_wiring(states: list[MannequinState], only: str | None) -> int:
    names = [state.mannequin for state in states]
    if only not in [None, *names]:
        raise Refusal("unknown_mannequin", f"There is no mannequin {only!r}. Name one of {', '.join(names)}.")
    out = Output()
    for state in (state for state in states if only in (None, state.mannequin)):
        if state.status == MannequinState.OFFLINE:
            out.refuse(Refused(state.mannequin, state.code, state.message))
            continue
        out.say(f"{state.mannequin} answers on all {len(state.actuators)} channels. {state.message}".strip())
        if only:
            unknown = [math.nan] * len(state.actuators)
            columns = (map(_mm, positions or unknown) for positions in (state.commanded, state.measured))
            out.table(("Actuator", "Commanded", "Measured"), zip(state.actuators, *columns, strict=True))
    return out.status


def _mm(position: float) -> str:
    return "" if math.isnan(position) else f"{position * 1000:.1f} mm"
