"""Tables with a row a person."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from bodyform.files.cells import has_number, key
from bodyform.files.quantities import quantities
from bodyform.files.refusal import Refusal
from bodyform.files.tables import Table, read_table
from bodyform.measure.catalogue import CATALOGUE
from bodyform.measure.columns import find_columns, parse_column, read_column, respellings
from bodyform.measure.person import GENDER_WORDS, GENDERS, Person, Refused
from bodyform.measure.result import Measurement, Measurements
from bodyform.measure.statistics import impossible
from bodyform.measure.surveys import SURVEY_OF

LABELS = ("gender", "age", "size", "id")


def read_people(
    path: Path, columns: Mapping[str, str] | None = None, *, gender: str | None = None, unit: str | None = None
) -> list[Person | Refused]:
    """A person or a refusal for each row of a CSV or xlsx file. A fault of the whole file raises Refusal.

    `columns` maps the file's column names to ours, such as `{"Brust": "bust_girth_cm"}`. `gender` is that of rows
    that give none, and `unit` that of lengths whose column names none.
    """
    renamed = {key(theirs): ours for theirs, ours in (columns or {}).items()}
    table = read_table(path, lambda cell: key(cell) in renamed or key(cell) in SURVEY_OF or parse_column(cell))
    mapped = _mapped(table, renamed)
    found = find_columns(table, mapped, unit)
    if not found:
        raise Refusal(
            "no_header", f"{path} has no measurement's column. Name one with its unit, such as bust_girth_cm."
        )

    faults = {row: ("bad_row", fault) for row, fault in table.faults.items()}
    values = np.empty((len(table.rows), len(found)))
    for place, (name, column) in enumerate(found.items()):
        values[:, place], bad = read_column(table, name, column)
        for row in bad:
            cell = table.rows[row][column.index]
            faults.setdefault(
                row, ("bad_number", f"{name} is {cell!r}, which is no number. Correct or empty the cell.")
            )
    for row, fault in impossible(list(found), values).items():
        faults.setdefault(row, ("impossible", fault))

    used = {column.index for column in found.values()}
    keys = [key(mapped.get(index, header)) for index, header in enumerate(table.header)]
    labels = [k if label_of(k) in keys else label_of(k) for k in keys]
    if len({tuple(table.column(index)) for index, label in enumerate(labels) if label == "gender"}) > 1:
        raise Refusal("duplicate_column", f"{path} has two columns for gender, which differ. Remove or rename one.")
    unread = [header for index, header in enumerate(table.header) if index not in used and index not in mapped]
    _refuse_misspelt(table, {*found, *labels}, unread)
    others = {label: index for index, label in enumerate(labels) if label and index not in used}
    return list(_people(table, list(found), values, others, faults, gender))


def label_of(header: str) -> str:
    """The key of a column that holds no measurement: `Sex (M/F)` gives `gender`, and `Age in years` gives `age`."""
    first, *hints = re.sub("^(customer|client|biological)_|_(at_birth|identity)$", "", key(header)).split("_")
    if {GENDER_WORDS.get(word, word) for word in (first, *hints)} - {"or"} == set(GENDERS):
        return "gender"
    if first in ("gender", "sex") and all(hint in GENDER_WORDS or hint.isdigit() or hint == "or" for hint in hints):
        return "gender"
    return "age" if first == "age" and set(hints) <= {"in", "years", "yrs"} else key(header)


def gender_key(cell: str) -> str:
    """The cell as `GENDER_WORDS` would have it."""
    return key(cell) or key(cell.replace("♀", "female").replace("♂", "male"))


def _refuse_misspelt(table: Table, present: set[str], unread: list[str]) -> None:
    """Were such a column passed over, its values would be inferred in silence."""
    for header in unread:
        sized = parse_column(key(header).replace("_size", "")) if "_size" in key(header) else None
        if sized and sized[0] not in present and has_number(table.column(table.header.index(header))):
            raise Refusal(
                "misspelt_column",
                f"{table.path} has no column for {sized[0]}, and {header!r} may hold that or a garment's size. "
                f"Rename it to {sized[0]}, or to something else.",
            )
        for spelling in respellings(header):
            meant = (parse_column(spelling) or [label_of(spelling)])[0]
            if meant not in present and (meant == "gender" or meant in CATALOGUE):
                raise Refusal(
                    "misspelt_column",
                    f"{table.path} has a column {header!r}, and none for {meant}. Correct its spelling, or if it "
                    "holds something else, rename it.",
                )


def _mapped(table: Table, renamed: Mapping[str, str]) -> dict[int, str]:
    keys = [key(header) for header in table.header]
    for theirs, ours in renamed.items():
        if theirs not in keys:
            raise Refusal("no_column", f"{table.path} has no column {theirs!r}. Map one of: {', '.join(table.header)}.")
        if not parse_column(ours) and label_of(ours) not in LABELS:
            raise Refusal(
                "unknown_measurement",
                f"{ours!r} is no measurement. Map {theirs!r} to one, such as bust_girth_cm, or to gender, age or size.",
            )
    return {keys.index(theirs): ours for theirs, ours in renamed.items()}


def _people(
    table: Table,
    names: list[str],
    values: np.ndarray,
    others: dict[str, int],
    faults: Mapping[int, tuple[str, str]],
    gender: str | None,
) -> Iterator[Person | Refused]:
    blank = [""] * len(table.rows)
    words, ages = (table.column(others.pop(label)) if label in others else blank for label in ("gender", "age"))
    genders = {w: GENDER_WORDS[gender_key(w)] or gender for w in set(words) if gender_key(w) in GENDER_WORDS}
    years = quantities(ages)[0].tolist()
    shared: dict[float, Measurement] = {}  # tape values repeat, and making each anew is most of the reading time
    for row, numbers in enumerate(values.round(9).tolist()):
        source, fault = table.where(row), faults.get(row)
        typed = {
            name: shared.get(value) or shared.setdefault(value, Measurement(value, standing="typed"))
            for name, value in zip(names, numbers, strict=True)
            if value > 0
        }
        if not fault and not typed:
            fault = "no_measurements", "The row has no measurement. Fill one in, or remove the row."
        if not fault and words[row] not in genders:
            fault = "bad_gender", f"The gender is {words[row]!r}. Write female or male, or empty the cell."
        if fault:
            yield Refused(source, fault[0], f"{source}: {fault[1]}")
        else:
            cells = {name: table.rows[row][index] for name, index in others.items()}
            yield Person(
                source, Measurements(typed), genders[words[row]], years[row] if years[row] > 0 else None, cells
            )
