"""`bodyform fit`: ask a running studio for a fitting."""

import argparse
import math
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Header

from bodyform.cli import inputs, output
from bodyform.cli.output import Output
from bodyform.files.quantities import UNITS
from bodyform.files.refusal import Refusal
from bodyform.files.units import parse_quantity
from bodyform.measure.batch import is_table
from bodyform.measure.catalogue import CATALOGUE
from bodyform.measure.columns import parse_column
from bodyform.measure.person import GENDERS, Refused
from bodyform_msgs.action import Fit
from bodyform_nodes import messages
from bodyform_nodes.client import add_namespace, connect
from bodyform_nodes.commands.fitting_output import show_fitting


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="*", metavar="SCAN|NAME=VALUE", help="a scan file, or tape values such as bust_girth=95cm"
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--next", action="store_true", help="claim the next scan that comes")
    source.add_argument("--recall", action="store_true", help="take the customer's last fitting from the records")
    source.add_argument("--finish", default="", metavar="ID", help="redo this fitting with typed values or a gender")
    parser.add_argument("--customer", default="", metavar="REF", help="your own reference; better not a name")
    parser.add_argument("--gender", default="", type=inputs.gender, choices=GENDERS, help="wins over the classifier's")
    parser.add_argument("--age", type=float, default=0.0, help="in years, for the record")
    parser.add_argument("--weight", metavar="WEIGHT", help="for the record, such as 70kg or 154lb")
    parser.add_argument("--wait", type=float, default=0.0, help="seconds until --next expires (default: the studio's)")
    parser.add_argument(
        "--correct", type=int, default=0, choices=range(11), metavar="N", help="rescan and correct the shape N times"
    )
    inputs.add_scale_arguments(parser)
    output.add_arguments(parser)
    add_namespace(parser)


def run(args: argparse.Namespace) -> int:
    out = Output(args.json, args.inches)
    if not (args.inputs or args.next or args.finish or (args.recall and args.customer)):
        raise Refusal("bad_goal", "Give a scan file, NAME=VALUE, --next, --finish ID, or --recall with --customer.")
    label = " ".join(args.inputs) or args.finish or args.customer or "the claim"
    try:
        goal = _goal(args)
        with connect(args.namespace) as studio:
            fitting = studio.act(Fit, "fit", goal, _prompt).fitting
    except Refusal as refusal:
        out.refuse(Refused(label, refusal.code, refusal.message))
    else:
        show_fitting(out, label, fitting)
    return out.status


def _goal(args: argparse.Namespace) -> Fit.Goal:
    goal = Fit.Goal(customer=args.customer, gender=args.gender, age=args.age, wait=args.wait, amends=args.finish)
    goal.corrections, goal.weight = args.correct, _value(f"weight={args.weight}")[1] if args.weight else 0.0
    goal.source = Fit.Goal.NEXT if args.next else Fit.Goal.RECALL if args.recall else ""
    files = [Path(text) for text in args.inputs if "=" not in text or Path(text).exists()]
    if files and len(args.inputs) > 1:
        raise Refusal("bad_goal", f"{files[0]} is taken for a scan. Give one alone, or only values such as bust=95cm.")
    if (files and (goal.source or goal.amends)) or (args.inputs and args.next):
        raise Refusal("bad_goal", f"{args.inputs[0]} does not go with --next, --recall or --finish. Leave one out.")
    if files:
        goal.scan, goal.file = _cloud(files[0], args.unit, args.stature), str(files[0].resolve())
    elif len(typed := dict(map(_value, args.inputs))) < len(args.inputs):
        raise Refusal("bad_goal", "A measurement is given twice. Give each once.")
    else:
        goal.typed = messages.to_values(typed)
    return goal


def _cloud(path: Path, unit: str | None, stature: float | None) -> PointCloud2:
    """A cloud cannot carry a unit or a stature, so one that needs either is brought to metres here."""
    from bodyform.scan.read import read_scan
    from bodyform_nodes.clouds import to_message

    if is_table(path):
        raise Refusal("not_a_scan", f"{path} is a table, not a scan. Give NAME=VALUE, or give it to `bodyform shape`.")
    scan = read_scan(path)
    if unit or stature:
        from bodyform.measure.scan import measure_scan

        units_per_metre = math.hypot(*measure_scan(scan, unit=unit, stature=stature).placement[:3, 0])
        scan = replace(scan, points=scan.points / units_per_metre)
    return to_message(scan, Header(frame_id=messages.SCALED_FRAME if unit or stature else messages.FRAME))


def _value(text: str) -> tuple[str, float]:
    """The name, and the value in the catalogue's unit, of `bust_girth=95cm`, `chest=37.5in` or `waist_cm=80`."""
    header, _, quantity = text.partition("=")
    if not (column := parse_column(header)):
        raise Refusal("unknown_measurement", f"{header!r} is no measurement. Use one of: {', '.join(CATALOGUE)}.")
    units = UNITS[CATALOGUE[column[0]].unit]
    try:
        number, unit = parse_quantity(quantity)
    except ValueError:
        number, unit = math.nan, None
    factor = units.get(unit or column[1] or "")
    if math.isnan(number) or factor is None:
        raise Refusal("bad_number", f"{text!r} needs a number and its unit, one of {', '.join(units)}.")
    return column[0], number * factor


def _prompt(feedback: Any) -> None:
    if feedback.stage == Fit.Feedback.WAITING:
        print("Waiting for the next scan. Ctrl-C gives up the claim.", file=sys.stderr)
    elif feedback.stage == Fit.Feedback.CORRECTING:
        print("Correcting the shape. Scan the mannequin whenever it stands still.", file=sys.stderr)
