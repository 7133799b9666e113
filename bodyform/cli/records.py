"""`bodyform records`: list, label, export and erase fittings, and print a fitting sheet."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from bodyform.cli import inputs, output
from bodyform.cli.output import Output, measurement_fields
from bodyform.files.folder import RECORDS_FILE, default_folder
from bodyform.files.quantities import UNITS, quantities
from bodyform.files.refusal import Refusal, reading
from bodyform.measure.person import GENDERS
from bodyform.measure.statistics import limits
from bodyform.studio.kept_scans import expire_scans
from bodyform.studio.records import Record, Records, day_span, latest_of_each, when

LISTED = ("stature", "bust_girth", "waist_girth", "hip_girth")
LABELS = {"new_customer": "customer", "gender": "gender", "size": "size_label", "age": "age", "weight": "weight_kg"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)

    def action(act: Callable[..., None], name: str, summary: str, *, of_one: bool) -> argparse.ArgumentParser:
        added = actions.add_parser(name, help=summary, description=summary)
        added.set_defaults(act=act)
        who = added.add_mutually_exclusive_group(required=of_one)
        who.add_argument("--customer", metavar="REF", help="every fitting of this customer")
        who.add_argument("--fitting", metavar="ID", help="one fitting")
        if not of_one:
            added.add_argument("--since", default="", metavar="DAY", help="the first day, as 2027-01-31")
            added.add_argument("--until", default="", metavar="DAY", help="the last day")
        added.add_argument("--data-folder", type=Path, metavar="DIR", help="the studio's, if it was given one")
        added.add_argument("--namespace", default="", help="the studio's ROS namespace, if it has one")
        output.add_arguments(added)
        return added

    action(_list, "list", "list fittings, oldest first", of_one=False)
    label = action(_label, "label", "correct or add what is known of a customer", of_one=True)
    label.add_argument("--new-customer", metavar="REF", help="the customer to whom they belong")
    label.add_argument("--gender", type=inputs.gender, choices=GENDERS)
    label.add_argument("--size", help="the size that suits them, for `bodyform train`")
    label.add_argument("--age", type=float, help="in years")
    label.add_argument("--weight", type=_kilograms, help="such as 70kg or 154lb")
    export = action(_export, "export", "write fittings to a table", of_one=False)
    export.add_argument("table", type=Path, metavar="FILE", help="a .csv or .xlsx file")
    export.add_argument("--latest", action="store_true", help="only each real customer's latest fitting that was done")
    erase = action(_erase, "erase", "erase fittings, and name the files that still hold them", of_one=True)
    erase.add_argument(
        "--bags", type=Path, action="append", default=[], metavar="DIR", help="also look at the bags under this folder"
    )
    sheet = action(_sheet, "sheet", "write the latest fitting as one page, to print from a browser", of_one=True)
    sheet.add_argument("page", type=Path, metavar="FILE", help="an .html file")


def run(args: argparse.Namespace) -> int:
    path = (args.data_folder or default_folder(args.namespace)) / RECORDS_FILE
    if not path.is_file():
        raise Refusal("no_records", f"There are no records at {path}. Check --data-folder or --namespace.")
    records = Records(path)
    with reading(path.parent):
        expire_scans(path.parent, records.keep_days)
    args.act(args, records, Output(args.json, args.inches))
    return 0


def _chosen(args: argparse.Namespace, records: Records) -> list[Record]:
    """The fittings that the options name. A customer or fitting that the records lack is refused."""
    span = day_span(args.since, args.until) if "since" in args else (None, None)
    if args.customer is None and args.fitting is None:
        return records.find(None, *span)
    found = records.find(args.customer, *span) if args.customer else list(filter(None, [records.get(args.fitting)]))
    if not found:
        who = args.fitting or args.customer
        raise Refusal("unknown_customer", f"The records hold nothing of {who!r}. See `bodyform records list`.")
    return found


def _list(args: argparse.Namespace, records: Records, out: Output) -> None:
    def row(record: Record) -> list[str]:
        sound = record.measurements.sound
        outcome = (record.code or "done") + (", simulated" if record.simulated else "")
        facts = [when(record), record.id, record.customer, record.gender, record.size_label or record.size]
        return [*facts, *(out.amount(sound.get(name)) for name in LISTED), outcome]

    chosen = _chosen(args, records)
    for record in chosen if out.json else ():
        out.line(vars(record) | measurement_fields(record.measurements))
    out.table(
        ("Time", "Fitting", "Customer", "Gender", "Size", "Stature", "Bust", "Waist", "Hip", ""), map(row, chosen)
    )
    out.say(f"{_counted(chosen)} in {records.path}")


def _label(args: argparse.Namespace, records: Records, out: Output) -> None:
    labels: dict[str, Any] = {field: vars(args)[key] for key, field in LABELS.items() if vars(args)[key] is not None}
    if not labels:
        raise Refusal("no_label", "Nothing is to change. Give --new-customer, --gender, --size, --age or --weight.")
    for name, (low, high) in {"age": (1, 120), "weight_kg": limits("weight")}.items():
        if not low <= labels.get(name, low) <= high:
            raise Refusal("impossible", f"The {name} is {labels[name]:g}. Give one from {low} to {high}.")
    chosen = _chosen(args, records)
    records.store(*(replace(each, **labels, gender_given=each.gender_given or "gender" in labels) for each in chosen))
    out.line({"labelled": [record.id for record in chosen]})
    out.say(f"Labelled {_counted(chosen)}.")


def _export(args: argparse.Namespace, records: Records, out: Output) -> None:
    from bodyform.studio.record_sheets import export_records

    chosen = latest_of_each(_chosen(args, records)) if args.latest else _chosen(args, records)
    export_records(args.table, chosen)
    out.line({"table": args.table, "rows": len(chosen)})
    out.say(f"Wrote {_counted(chosen)} to {args.table}")


def _erase(args: argparse.Namespace, records: Records, out: Output) -> None:
    from bodyform.studio.erasure import erase, made_from, with_originals

    if missing := [folder for folder in args.bags if not folder.is_dir()]:
        raise Refusal("unreadable", f"{missing[0]} is no folder, so nothing is erased. Check --bags.")
    chosen = with_originals(records, _chosen(args, records))
    later = [record.id for record in made_from(records, chosen)]
    amended_by = {"amended_by": later} if later else {}
    holders = erase(records, chosen, args.customer, args.bags)
    out.line({"erased": [record.id for record in chosen], "still_held_by": holders} | amended_by)
    out.say(f"Erased {_counted(chosen)}." + (" These still hold them, and are yours to delete:" if holders else ""))
    for path in holders:
        out.say(f"  {path}")
    for id in later:
        out.say(f"Fitting {id} was made from them, and stays. To erase it too: --fitting {id}")


def _sheet(args: argparse.Namespace, records: Records, out: Output) -> None:
    from bodyform.studio.record_sheets import write_fitting_sheet

    if args.page.suffix.lower() not in (".html", ".htm"):
        raise Refusal("unknown_format", f"{args.page} names no page. End its name with .html, and print it to PDF.")
    latest = max(_chosen(args, records), key=lambda record: (not record.code, record.time))
    write_fitting_sheet(args.page, latest, inches=args.inches)
    out.line({"sheet": args.page, "fitting": latest.id})
    out.say(f"Wrote {args.page}")


def _kilograms(text: str) -> float:
    return float(quantities([text], units=UNITS["kg"])[0][0])


def _counted(records: list[Record]) -> str:
    return f"{len(records)} fitting{'s' * (len(records) != 1)}"
