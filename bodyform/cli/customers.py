"""What `cluster` and `sizes` share: whom they study, and how they say who was left out."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from bodyform.cli import inputs, output
from bodyform.files.folder import RECORDS_FILE
from bodyform.files.refusal import Refusal
from bodyform.measure.person import Refused
from bodyform.population.groups import Entries, measurement_names
from bodyform.population.measured import keeping, measure_once

LISTED = 20  # refusals in a terminal; --json and the report have all


def add_arguments(parser: argparse.ArgumentParser, on: str, out: str) -> None:
    inputs.add_arguments(parser)
    output.add_arguments(parser)
    parser.epilog = f"An INPUT may also be a studio's {RECORDS_FILE}, from which --gender, --since and --until select."
    parser.add_argument("--on", type=_names, default=(), metavar="NAME,…", help=on)
    parser.add_argument("--out", type=Path, metavar="DIR", help=out)
    parser.add_argument("--pool-genders", action="store_true", help="study women and men as one group")
    parser.add_argument("--since", default="", metavar="DAY", help="of records: the first day, as 2027-01-31")
    parser.add_argument("--until", default="", metavar="DAY", help="of records: the last day")


@contextmanager
def gathered(args: argparse.Namespace) -> Iterator[Entries]:
    """Everyone in the inputs. If the block does not end well, the next run does not measure their scans again."""
    if len(args.inputs) == 1 and args.inputs[0].suffix == Path(RECORDS_FILE).suffix:
        from bodyform.studio.customers import recorded_people

        yield recorded_people(args.inputs[0], args.since, args.until, args.gender or "")
        return
    if args.since or args.until:
        raise Refusal("bad_request", f"--since and --until select from records. Give a {RECORDS_FILE} alone as INPUT.")
    with keeping(args.out, args.inputs) as folder:
        measure = partial(measure_once, folder=folder, gender=args.gender, unit=args.unit, stature=args.stature)
        yield list(inputs.map_inputs(args, measure, once=True))


def tell_left_out(out: output.Output, left_out: Sequence[Refused]) -> list[dict[str, str]]:
    """Print them for people and set the exit status. Gives them as JSON fields."""
    if left_out:
        out.status = 1
        out.say(f"{len(left_out)} left out" + f"; the first {LISTED}" * (len(left_out) > LISTED) + ":")
    if not out.json:
        for refused in left_out[:LISTED]:
            out.refuse(refused)
    return [output.refusal_fields(refused) for refused in left_out]


def _names(text: str) -> tuple[str, ...]:
    return measurement_names(text.split(","))
