"""The INPUT… of a command: scans, folders of scans and tables."""

import argparse
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from bodyform.cli.output import progress
from bodyform.files.refusal import Refusal
from bodyform.files.units import METRES_PER, parse_length
from bodyform.measure.batch import list_inputs, measure_file, measure_inputs
from bodyform.measure.person import GENDER_WORDS, GENDERS, Person, Refused

T = TypeVar("T")


def add_arguments(parser: argparse.ArgumentParser, *, tables: bool = True) -> None:
    if tables:
        parser.add_argument(
            "inputs", nargs="+", type=Path, metavar="INPUT", help="a scan, a folder of scans or a table"
        )
        parser.add_argument(
            "--gender", type=gender, choices=GENDERS, help="the gender of everyone whose row gives none"
        )
        parser.add_argument(
            "--column",
            action="append",
            default=[],
            type=_mapping,
            metavar="THEIRS=OURS",
            help="what a table's column holds, such as 'Chest=bust_girth_cm'; may be repeated",
        )
    else:
        parser.add_argument("inputs", nargs="+", type=Path, metavar="SCAN", help="a scan or a folder of scans")
    add_scale_arguments(parser)


def add_scale_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--unit", choices=METRES_PER, help="the unit of inputs that name none (default: from the size)")
    parser.add_argument("--stature", type=parse_length, help="scale a scan to this stature, such as 172cm")


def read_inputs(args: argparse.Namespace, once: bool = False) -> Iterator[Person | Refused]:
    """A person or a refusal for each scan and each row, in input order. `once` is `list_inputs`'s."""
    return map_inputs(args, partial(measure_file, gender=args.gender, unit=args.unit, stature=args.stature), once)


def map_inputs(
    args: argparse.Namespace, measure: Callable[[Path], T], once: bool = False
) -> Iterator[T | Person | Refused]:
    """As `read_inputs`, with the command's own work on each scan, which runs on every core and must pickle."""
    inputs = list_inputs(args.inputs, partial(_read_table, args), once=once)
    return progress(measure_inputs(inputs, measure), len(inputs), "Working")


def _read_table(args: argparse.Namespace, path: Path) -> Sequence[Person | Refused]:
    if "column" not in args:
        raise Refusal(
            "not_a_scan", f"{path} is a table, not a scan. Give it to `bodyform classify` or `bodyform body`."
        )
    from bodyform.measure.people import read_people

    people = read_people(path, dict(args.column), gender=args.gender, unit=args.unit)
    others = next((person.cells for person in people if isinstance(person, Person)), {})
    if unread := [name for name in others if name.endswith(("_cm", "_mm", "_in", "_m"))]:
        print(f"bodyform: not known, so not used: {', '.join(unread)}. --column maps a column.", file=sys.stderr)
    return people


def gender(text: str) -> str:
    """As tables may write it."""
    return GENDER_WORDS.get(text.lower()) or text


def _mapping(text: str) -> tuple[str, str]:
    theirs, _, ours = text.rpartition("=")
    if not theirs:
        raise argparse.ArgumentTypeError(f"{text!r} has no '='. Write it as 'Chest=bust_girth_cm'.")
    return theirs, ours
