"""`bodyform status`: each mannequin, and whose shape it holds."""

import argparse
import math
from datetime import datetime

from bodyform.cli.output import Output
from bodyform_msgs.msg import Fitting, MannequinState
from bodyform_msgs.srv import FleetState
from bodyform_nodes import messages, qos
from bodyform_nodes.client import add_namespace, connect

FIRST_FITTING = 1.5  # seconds to wait for past fittings, of which there may be none
NEXT_FITTING = 0.2  # they come oldest first, and this much silence ends them
PLAIN_FIELDS = ("mannequin", "simulated", "status", "code", "message", "stopped", "parked", "reserved_for")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object a mannequin, in metres")
    add_namespace(parser)


def run(args: argparse.Namespace) -> int:
    out = Output(args.json)
    with connect(args.namespace) as studio:
        fittings = studio.listen(Fitting, "fitting", qos.FITTINGS)
        states = studio.call(FleetState, "fleet_state").mannequins
        for state in states:
            out.line(_fields(state))
        out.table(("Mannequin", "State", "Shape", "Id", "Asked", "Position"), map(_row, states))
        if any(state.stopped for state in states):
            out.say("Stopped: nothing moves until `bodyform resume`.")
        for state in states:
            if state.message:
                out.say(f"{state.mannequin}: {state.message}")
        if not args.json and studio.wait(lambda: fittings, FIRST_FITTING):
            while studio.wait(lambda: len(fittings) > 1, NEXT_FITTING):
                del fittings[:-1]
            out.say(_last_fitting(fittings[-1], states))
    return 0


def _fields(state: MannequinState) -> dict[str, object]:
    shape = {"id": state.shape_id, "label": state.shape_label, "stamp": messages.seconds(state.shape_stamp)}
    return {name: getattr(state, name) for name in PLAIN_FIELDS} | {
        "shape": shape if state.shape_id else None,
        "commanded": dict(zip(state.actuators, state.commanded, strict=False)),
        "measured": _measured(state),
    }


def _measured(state: MannequinState) -> dict[str, float]:
    return {name: at for name, at in zip(state.actuators, state.measured, strict=False) if not math.isnan(at)}


def _row(state: MannequinState) -> tuple[str, ...]:
    held = ["parked" if state.parked else "", state.reserved_for and f"busy with a {state.reserved_for}"]
    asked = datetime.fromtimestamp(messages.seconds(state.shape_stamp)).strftime("%d %b %H:%M:%S")
    shape = (state.shape_label or "(no name given)", state.shape_id, asked) if state.shape_id else ("nobody's", "", "")
    known = f"{len(_measured(state))} of {len(state.actuators)} measured" if _measured(state) else "commanded"
    return (
        state.mannequin + (" (simulated)" if state.simulated else ""),
        ", ".join(filter(None, [state.status.replace("_", " "), *held])),
        *shape,
        known if state.commanded else "unknown",
    )


def _last_fitting(fitting: Fitting, states: list[MannequinState]) -> str:
    """Whether the newest fitting is on a mannequin, lest an earlier customer's shape be taken for it."""
    last = f"The last fitting ({fitting.customer or fitting.id})"
    holder = next((state.mannequin for state in states if state.shape_id.partition(".")[0] == fitting.id), None)
    if holder == fitting.mannequin:  # a refused repeat has the id, but no mannequin
        return f"{last} is on {holder}." if fitting.done else f"{last} is on {holder}, unfinished. {fitting.message}"
    if fitting.code == "stopped":  # its message says that `stop` is in force, which it may no longer be
        return f"{last} was ended by `stop`, so no shape above is its result."
    if not fitting.done:
        return f"{last} failed, so no shape above is its result. {fitting.message}"
    return f"{last} is no longer on a mannequin."
