"""Storing a fitting beside those it touches: the one that it amends, and an earlier one of the same id.

An id comes from a scan's stamp. A bag played again repeats it, and so does a scanner whose clock stands still.
"""

from dataclasses import replace

import numpy as np

from bodyform.studio.kept_scans import arrived_path, kept_path, settle_scan
from bodyform.studio.records import Record, Records

SAME_SCAN = 0.001  # the median share by which its values may differ, as they do between releases


def file_record(records: Records, record: Record, *, stamped: bool) -> None:
    """The same scan of the same customer has one record. Any other earlier one stays, with a suffix to its id."""
    folder, others, aside = records.path.parent, [], ""
    if earlier := records.get(record.id):
        strangers = record.customer and earlier.customer not in ("", record.customer)
        if not stamped or strangers or not _alike(earlier, record):
            aside = f"{earlier.id}-{earlier.time:.3f}"
            others = _set_aside(records, earlier, aside)
        elif _would_lose(earlier, record):
            arrived_path(folder, record.id).unlink(missing_ok=True)
            return
        else:
            given = ("size_label", "age", "weight_kg")
            record = replace(record, **{name: vars(record)[name] or vars(earlier)[name] for name in given})
    if not record.code and (amended := record.amends and records.get(record.amends)):
        others.append(replace(amended, code="amended", message=f"Fitting {record.id} takes its place."))
    records.store(*others, record)
    settle_scan(folder, record.id, aside)


def _would_lose(earlier: Record, again: Record) -> bool:
    """Whether the first fitting of a scan has something that the second lacks."""
    return bool(
        (earlier.customer and not again.customer)
        or earlier.gender_given > again.gender_given
        or earlier.code == "amended"
        or (again.code and not earlier.code)
    )


def _alike(earlier: Record, record: Record) -> bool:
    before, now = earlier.measurements.sound, record.measurements.sound
    if not (shared := before.keys() & now.keys()):
        return not before and record.customer == earlier.customer
    return bool(np.median([abs(now[name] - before[name]) / abs(before[name] or 1) for name in shared]) < SAME_SCAN)


def _set_aside(records: Records, earlier: Record, new_id: str) -> list[Record]:
    """The record under its new id, and the later ones that name it or its kept scan."""
    ids = {earlier.id: new_id}
    files = {str(kept_path(records.path.parent, earlier.id)): str(kept_path(records.path.parent, new_id))}
    return [
        replace(r, id=ids.get(r.id, r.id), amends=ids.get(r.amends, r.amends), source=files.get(r.source, r.source))
        for r in records.find(since=earlier.time)
        if earlier.id in (r.id, r.amends) or r.source in files
    ]
