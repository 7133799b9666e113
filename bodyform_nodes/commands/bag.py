"""`bodyform bag`: record a studio, play a bag into one, and check that a bag replays to its own results."""

import argparse
import os
from functools import partial
from pathlib import Path

from rclpy.parameter import Parameter

from bodyform.cli.output import Output
from bodyform.files.refusal import Refusal
from bodyform.files.units import parse_length
from bodyform.measure.catalogue import CATALOGUE
from bodyform.studio.bag_files import STORAGES, open_bag
from bodyform_nodes import running
from bodyform_nodes.client import add_namespace, connect
from bodyform_nodes.comparison import Difference, differences
from bodyform_nodes.replay import outcome_line, recorded_fittings, replay
from bodyform_nodes.trial import trial_studio


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    record = actions.add_parser("record", help="record a running studio until Ctrl-C")
    play = actions.add_parser("play", help="play a bag's scans into a running, simulated studio")
    check = actions.add_parser("check", help="replay a bag in a studio of its own, and compare the results")
    for action, act in ((record, _record), (play, _play), (check, _check)):
        action.set_defaults(act=act)
        action.add_argument("bag", type=Path, metavar="DIR", help="the bag's folder")
    record.add_argument("--storage", choices=STORAGES, default=STORAGES[0], help="(default: %(default)s)")
    record.add_argument("--fleet", default="", metavar="FILE", help="the studio's, if it was given one")
    record.add_argument("--data-folder", default="", metavar="DIR", help="the studio's, if it was given one")
    for action in (record, play, check):
        add_namespace(action)
    for action in (play, check):
        action.add_argument("--topic", default="", help="the scans' topic, if the bag has several with clouds")
        action.add_argument("--json", action="store_true", help="print one JSON object a fitting, in metres")
    check.add_argument("--tolerance", type=parse_length, default=0.001, help="the largest difference (default: 1mm)")
    check.add_argument("--fleet", type=Path, metavar="FILE", help="a simulated fleet (default: the shipped one)")
    check.add_argument("--params", type=Path, metavar="FILE", help="the nodes' parameters (default: the shipped ones)")


def run(args: argparse.Namespace) -> int:
    return int(args.act(args))


def _record(args: argparse.Namespace) -> int:
    from bodyform_nodes.recorder import Recorder

    os.environ.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    settings = [Parameter(name, value=str(vars(args)[name])) for name in ("bag", "storage", "fleet", "data_folder")]
    running.run(partial(Recorder, namespace=args.namespace, parameter_overrides=settings))
    return 0


def _play(args: argparse.Namespace) -> int:
    out = Output(args.json)
    with connect(args.namespace) as studio:
        for _, fitting in replay(studio, args.bag, args.topic):
            out.line({name: getattr(fitting, name) for name in ("id", "done", "code", "message", "mannequin")})
            out.say(outcome_line(fitting))
    return 0


def _check(args: argparse.Namespace) -> int:
    with open_bag(args.bag) as bag:
        if not recorded_fittings(bag):
            raise Refusal("no_results", f"{args.bag} holds no `fitting` to compare with. Play it, or record it anew.")
    out, compared = Output(args.json), 0
    found: list[Difference] = []
    with trial_studio(args.fleet, args.params, namespace=args.namespace) as studio:
        for recorded, replayed in replay(studio, args.bag, args.topic):
            if recorded:
                own = differences(recorded, replayed, args.tolerance)
                found, compared = found + own, compared + 1
                out.line({"id": recorded.id, "same": not own, "differences": [vars(each) for each in own]})
                out.say(f"{recorded.id}: {'differs' if own else 'the same'}")
    if not compared:
        raise Refusal(
            "no_results", f"{args.bag} holds no scan whose outcome is in it too. Record `scan` and `fitting`."
        )
    out.table(("Fitting", "What", "Recorded", "Replayed"), map(_row, found))
    out.say(f"{compared - len({each.fitting for each in found})} of {compared} fittings replay the same.")
    return 1 if found else 0


def _row(difference: Difference) -> list[str]:
    unit = CATALOGUE[difference.what].unit if difference.what in CATALOGUE else "m"
    scale, unit = (1000, "mm") if unit == "m" else (1, unit)
    values = (difference.recorded, difference.replayed)
    return [
        difference.fitting,
        difference.what,
        *(v if isinstance(v, str) else f"{v * scale:.5g} {unit}" for v in values),
    ]
