"""`bodyform shoot`: photograph a garment in every shape."""

import argparse
import select
import sys
import termios

from bodyform.cli import inputs
from bodyform.cli.output import Output
from bodyform.files.refusal import Refusal
from bodyform.files.units import parse_length
from bodyform.measure.columns import parse_column
from bodyform.measure.person import GENDERS, Refused
from bodyform_msgs.action import PhotoShoot
from bodyform_msgs.srv import Park
from bodyform_nodes.client import POLL, Client, add_namespace, connect
from bodyform_nodes.messages import to_values

DEFAULTS = PhotoShoot.Goal()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("garment", help="its name")
    parser.add_argument("size", help="its size")
    parser.add_argument("population", help="a table of people, as a path inside the studio's data folder")
    parser.add_argument("--gender", type=inputs.gender, choices=GENDERS, default="", help="whom the garment is for")
    parser.add_argument("--on", default="", metavar="NAME,…", help="what to match (default: bust, waist and hip girth)")
    parser.add_argument(
        "--tolerance", type=parse_length, default=DEFAULTS.tolerance, help="on each of those (default: 4cm)"
    )
    parser.add_argument("--share", type=float, default=DEFAULTS.share, help="of people to cover (default: %(default)s)")
    parser.add_argument(
        "--largest", action="append", default=[], metavar="NAME=LENGTH", help="a limit, such as bust_girth=104cm"
    )
    parser.add_argument("--column", action="append", default=[], metavar="THEIRS=OURS", help="what a column holds")
    parser.add_argument("--start-over", action="store_true", help="replace an earlier shoot of this garment and size")
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")
    add_namespace(parser)


def run(args: argparse.Namespace) -> int:
    goal = PhotoShoot.Goal(
        garment=args.garment,
        size=args.size,
        population=args.population,
        columns=args.column,
        gender=args.gender,
        girths=list(map(_name, args.on.replace(",", " ").split())),
        tolerance=args.tolerance,
        share=args.share,
        largest=to_values(dict(map(_limit, args.largest))),
        start_over=args.start_over,
    )
    with connect(args.namespace) as studio:
        result = studio.act(PhotoShoot, "photo_shoot", goal, _Operator(studio).hear)
    out = Output(args.json)
    if result.code:
        out.refuse(Refused(args.population, result.code, result.message))
        return out.status
    fields = ("contact_sheet", "photos", "covered", "skipped", "message")
    out.ok(args.population, {name: getattr(result, name) for name in fields})
    for sentence in result.skipped:
        out.say(f"Skipped, as beyond the garment: {sentence}")
    out.say(f"{result.photos} photos cover {result.covered:.1%} of the population: {result.contact_sheet}")
    out.say(result.message)
    return 0


def _name(word: str) -> str:
    """As tables may write it. The studio refuses any other."""
    return parsed[0] if (parsed := parse_column(word)) else word


def _limit(pair: str) -> tuple[str, float]:
    name, _, length = pair.rpartition("=")
    if not name:
        raise Refusal("bad_request", f"--largest {pair} names no measurement. Write it as bust_girth={pair}.")
    return _name(name.strip()), parse_length(length)


class _Operator:
    """Shows a shoot's progress, and passes on the Enter that says a mannequin is dressed."""

    def __init__(self, studio: Client) -> None:
        self._park = studio.node.create_client(Park, "park")
        self._dressing = ""
        self._listening = sys.stdin.isatty() or not sys.stdin.seekable()  # a file cannot see that everyone is clear
        studio.node.create_timer(POLL, self._read_enter)

    def hear(self, progress: PhotoShoot.Feedback) -> None:
        name = progress.mannequin
        self._dressing = name if progress.stage == progress.DRESSING else ""
        if self._dressing:
            if sys.stdin.isatty():
                termios.tcflush(sys.stdin, termios.TCIFLUSH)  # an earlier Enter must not start it under someone's hands
            line = f"Dress {name}. When everyone is clear, press Enter, or run `bodyform park {name} --done`."
        else:
            line = f"{name}: {progress.done} of {progress.total} photos" if name else "Choosing the shapes"
        print(line, file=sys.stderr)

    def _read_enter(self) -> None:
        heard = self._dressing and self._park.service_is_ready()  # a request to a driver not yet found is lost
        if heard and self._listening and select.select([sys.stdin], [], [], 0)[0] and (line := sys.stdin.readline()):
            self._listening = sys.stdin.isatty() or line.isspace()  # text in a pipe is a script's list
            if self._listening:
                self._park.call_async(Park.Request(mannequin=self._dressing, done=True))
                self._dressing = ""
