"""`bodyform measure`: tailoring measurements from scans."""

import argparse
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bodyform.body.mesh import write_obj
from bodyform.body.model import load_model
from bodyform.cli import inputs, output
from bodyform.files.names import file_namer
from bodyform.files.units import parse_length
from bodyform.measure.batch import AVATAR_SUFFIX, list_inputs
from bodyform.measure.person import Refused
from bodyform.measure.result import Measurements
from bodyform.measure.scan import DOUBT, measure_scan
from bodyform.scan.read import read_scan


@dataclass(frozen=True)
class _Result:
    source: str
    measurements: Measurements
    files: dict[str, Path]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_arguments(parser, tables=False)
    output.add_arguments(parser)
    parser.add_argument(
        "--doubt",
        type=parse_length,
        default=DOUBT,
        help=f"a value less certain than this is doubtful (default: {DOUBT * 100:g}cm)",
    )
    parser.add_argument("--avatar", type=Path, metavar="DIR", help="write each fitted body here, as OBJ")
    parser.add_argument(
        "--report",
        type=Path,
        nargs="?",
        const=Path(),
        metavar="DIR",
        help="write a picture of each scan's tapes here (default: the current folder)",
    )


def _measure(args: argparse.Namespace, names: dict[Path, str], path: Path) -> _Result:
    measured = measure_scan(read_scan(path), unit=args.unit, stature=args.stature, doubt=args.doubt)
    files = {}
    if args.avatar:
        files["avatar"] = args.avatar / f"{names[path]}{AVATAR_SUFFIX}"
        write_obj(files["avatar"], measured.in_scan_frame(measured.avatar.vertices), load_model().faces)
    if args.report:
        from bodyform.draw.plates import write_report

        files["report"] = args.report / f"{names[path]}.tapes.png"
        body, found = measured.avatar.vertices, measured.measurements
        write_report(files["report"], path.name, body, measured.points, found, inches=args.inches)
    return _Result(str(path), measured.measurements, files)


def run(args: argparse.Namespace) -> int:
    out = output.Output(args.json, args.inches)
    scans = [item for item in list_inputs(args.inputs, lambda table: []) if isinstance(item, Path)]
    namer = file_namer(Path(), "")
    for result in inputs.map_inputs(args, partial(_measure, args, {scan: namer(str(scan)).name for scan in scans})):
        if isinstance(result, Refused):
            out.refuse(result)
        elif isinstance(result, _Result):
            out.ok(result.source, output.measurement_fields(result.measurements) | result.files)
            out.measurements(result.measurements, result.source)
            for kind, path in result.files.items():
                out.say(f"{kind.capitalize()}: {path}")
    return out.status
