"""Size charts as brands write them: sizes down or across, with one value, a range, or a least and a greatest."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from bodyform.files.cells import has_number, key
from bodyform.files.refusal import Refusal
from bodyform.files.sheets import write_table
from bodyform.files.tables import Table, read_table
from bodyform.measure.catalogue import CATALOGUE
from bodyform.measure.columns import WORDS, find_columns, parse_column, read_column
from bodyform.measure.people import gender_key, label_of
from bodyform.measure.person import GENDER_WORDS
from bodyform.measure.statistics import limits
from bodyform.population.chart import TOLERANCE, USUAL_GIRTHS, Chart

MOST_SIZES = 200
LABEL_HEADERS = ("size", "sizes", "size_name", "label", "name")
ENDS = {"min": 0, "minimum": 0, "from": 0, "low": 0, "max": 1, "maximum": 1, "to": 1, "high": 1}
HEADS = {*LABEL_HEADERS, "gender", *GENDER_WORDS} - {""}
SIZE_WORD = re.compile(r"x*[sml]|\dxl|small|medium|large|measurements?|average|(uk|us|eu|eur)(_size)?")
# The dash in 34-1/2 joins a fraction, and is no range.
RANGE = re.compile(r"(.*?\d[^-–—]*?)\s*(?:[-–—](?!\d/\d)|\bto\b)\s*(\d.*)")


def read_chart(path: Path, tolerance: Callable[[str], float] = lambda name: TOLERANCE) -> Chart:
    """The chart in a CSV or xlsx file. A value that is no range reaches its measurement's `tolerance` each way."""
    table = _sizes_down(path)
    if len(table.rows) > MOST_SIZES:
        raise Refusal("too_large", f"{path} has more than {MOST_SIZES} sizes. Name a chart, with a row for each size.")
    for row, fault in table.faults.items():
        raise Refusal("bad_chart", f"{table.where(row)}: {fault}")
    lows, highs = _ends(table, 0), _ends(table, 1)
    _refuse_unread(table, lows)
    if not lows or lows.keys() != highs.keys():
        raise Refusal(
            "bad_chart", f"{path} must give each measurement a value, a range, or both a min and a max. Add them."
        )
    low, high = (np.column_stack([ends[name] for name in lows]) for ends in (lows, highs))
    reach = np.where(high == low, [tolerance(name) for name in lows], np.abs(high - low) / 2)
    return Chart(_labels(table), _genders(table), tuple(lows), (low + high) / 2, reach)


def write_chart(path: Path, charts: Sequence[Chart], production: Sequence[np.ndarray]) -> None:
    """Charts of the same measurements as one table, which `read_chart` reads."""
    header = ["size", "gender", *(f"{name}_cm" for name in charts[0].names), "production_percent"]
    rows = [
        [label, gender, *(100 * size).round(3).tolist(), round(100 * float(share), 1)]
        for chart, shares in zip(charts, production, strict=True)
        for label, gender, size, share in zip(chart.labels, chart.genders, chart.sizes, shares, strict=True)
    ]
    write_table(path, header, rows)


def _without_end(header: str) -> tuple[str, int | None]:
    """`Bust min (cm)` gives `bust_cm` and 0."""
    words = key(header).split("_")
    end = next((ENDS[word] for word in words if word in ENDS), None)
    if end is None or parse_column(header):
        return header, None
    return "_".join(word for word in words if word not in ENDS), end


def _is_length(header: str) -> bool:
    parsed = parse_column(_without_end(header)[0])
    return parsed is not None and CATALOGUE[parsed[0]].unit == "m"


def _heads_sizes(cell: str) -> bool:
    return (word := key(cell)) in HEADS or bool(SIZE_WORD.fullmatch(word))


def _refuse_unread(table: Table, read: Collection[str]) -> None:
    """A size would be chosen without that girth, in silence."""
    for index, header in enumerate(table.header):
        for name in {f"{WORDS.get(word, word)}_girth" for word in key(header).split("_")} & set(USUAL_GIRTHS):
            if name not in read and not _is_length(header) and has_number(table.column(index)):
                raise Refusal(
                    "bad_chart", f"{table.path} has no {name}, and {header!r} is not clearly that. Rename it."
                )


def _sizes_down(path: Path) -> Table:
    table = read_table(path, _is_length, "size and bust_girth_cm", _heads_sizes)
    for index, name in enumerate(table.header[1:], 1):
        if not name and has_number(table.column(index)):
            raise Refusal(
                "bad_chart",
                f"{path} has values in column {index + 1}, which has no name. Name it, or write each range in one "
                "cell, as 82-90.",
            )
    while len(table.rows) > 1 and " " in table.rows[-1][0] and not any(table.rows[-1][1:]):  # a footnote
        table.rows.pop()
    if any(map(_is_length, table.header[1:])) or not any(map(_is_length, table.column(0))):
        return table
    if _is_length(table.header[0]):
        raise Refusal("bad_chart", f"{path} has no row that names the sizes. Start that row with the word Size.")
    header, *rows = (list(column) for column in zip(table.header, *table.rows, strict=True) if any(column))
    return replace(table, header=header, rows=rows, lines=table.lines[:1] * len(rows))


def _ends(table: Table, end: int) -> dict[str, np.ndarray]:
    """Each measurement's least (0) or greatest (1) value for each size."""
    named = [_without_end(header) if _is_length(header) else ("", None) for header in table.header]
    header = [name if own in (None, end) else "" for name, own in named]
    parsed = [parse_column(name) or ("", None) for name in header]
    for index, (name, unit) in enumerate(parsed):  # of centimetres and inches side by side, the first is read
        if unit and any(name == other and before not in (unit, None) for other, before in parsed[:index]):
            header[index] = ""
    rows = [[span[end + 1] if (span := RANGE.fullmatch(cell)) else cell for cell in row] for row in table.rows]
    half, found = replace(table, header=header, rows=rows), {}
    for name, column in find_columns(half).items():
        found[name] = read_column(half, name, column)[0]
        least, greatest = limits(name)
        possible = (found[name] > least / 2) & (found[name] < greatest * 1.5) & (found[name] > least).any()
        for row in np.flatnonzero(~possible):
            raise Refusal(
                "bad_chart",
                f"{table.path}: size {_labels(table)[row]!r} has {table.rows[row][column.index]!r} under "
                f"{table.header[column.index]!r}. Give a body measurement in that unit, such as 96 or 94-102 cm.",
            )
    return found


def _labels(table: Table) -> tuple[str, ...]:
    """From the size column, or else the first that holds nothing else, or else 1, 2, 3…"""
    keys = [key(header) for header in table.header]
    spare = [index for index, name in enumerate(table.header) if label_of(name) != "gender" and not _is_length(name)]
    index = min(spare, key=lambda index: keys[index] not in LABEL_HEADERS, default=None)
    return tuple((index is not None and row[index]) or str(number) for number, row in enumerate(table.rows, 1))


def _genders(table: Table) -> tuple[str, ...]:
    index = next((index for index, header in enumerate(table.header) if label_of(header) == "gender"), None)
    words = ["" if index is None or key(row[index]) == "unisex" else row[index] for row in table.rows]
    for word in words:
        if gender_key(word) not in GENDER_WORDS:
            raise Refusal("bad_gender", f"{table.path} has the gender {word!r}. Write female, male or unisex.")
    return tuple(GENDER_WORDS[gender_key(word)] or "" for word in words)
