"""Erasing a person from all that the studio keeps, and listing the files that are the operator's to delete."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from bodyform.files.folder import RECORDS_FILE, default_folder
from bodyform.studio.bag_files import may_hold
from bodyform.studio.kept_scans import arrived_path, kept_path
from bodyform.studio.records import Record, Records


def with_originals(records: Records, fittings: list[Record]) -> list[Record]:
    """Fittings, and those that they amend, which are the same person's even where they bear no name."""
    found = {fitting.id: fitting for fitting in fittings}
    for fitting in fittings:
        while fitting.amends not in found and (original := records.get(fitting.amends)):
            found[original.id] = fitting = original
    return list(found.values())


def made_from(records: Records, fittings: list[Record]) -> list[Record]:
    """The other fittings that amend these, directly or not."""
    ids, found = {fitting.id for fitting in fittings}, []
    for later in records.amending():
        if later.amends in ids and later.id not in ids:
            ids.add(later.id)
            found.append(later)
    return found


def erase(records: Records, fittings: list[Record], customer: str | None, bags_in: Iterable[Path] = ()) -> list[Path]:
    """Erase fittings, which are all of `customer`'s if one is given. Gives the files that still hold them.

    Those are the scans' own files, and bags: the studio's recordings, and any under the folders `bags_in`.
    """
    times = {_scan_id(fitting): fitting.time for fitting in fittings}
    found = (metadata.parent for folder in bags_in for metadata in folder.resolve().rglob("metadata.yaml"))
    bags = [bag for bag in sorted({*records.bags(), *found}) if may_hold(bag, times)]
    scans = {Path(fitting.source) for fitting in fittings if fitting.source}
    if (replay := default_folder("replay") / RECORDS_FILE).exists():
        replayed = Records(replay)
        copies = [each for each in replayed.find() if _scan_id(each) in times and not _stays(each, records, fittings)]
        copies += [*made_from(replayed, copies), *(replayed.find(customer) if customer else ())]  # these have new ids
        scans |= _erase_from(replayed, copies)
    scans |= _erase_from(records, fittings)  # last, since only the records know where to look
    return [*sorted(filter(os.path.exists, scans)), *bags]


def _scan_id(record: Record) -> str:
    return record.id.partition("-")[0]  # a reused id has a suffix


def _stays(copy: Record, records: Records, erased: list[Record]) -> bool:
    """Whether a replay's record is of another customer, whose scan had the same id."""
    theirs = records.find(copy.customer) if copy.customer not in {"", *(each.customer for each in erased)} else []
    return any(_scan_id(each) == _scan_id(copy) for each in theirs)


def _erase_from(records: Records, fittings: list[Record]) -> set[Path]:
    """Gives where their kept scans were. One that could not be deleted is still there."""
    kept = {path(records.path.parent, fitting.id) for fitting in fittings for path in (kept_path, arrived_path)}
    for path in kept:
        with suppress(OSError):
            path.unlink()
    records.erase(fittings)
    return kept
