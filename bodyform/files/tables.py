"""The one reader of tables as people save them: CSV in any dialect, and xlsx."""

import csv
import io
import math
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from bodyform.files.refusal import Refusal, reading
from bodyform.files.units import unit_named

MAX_BYTES = 300_000_000  # of text, or of a workbook once unpacked
MAX_ROWS = 1_000_000
MAX_COLUMNS = 1000
HEADER_WITHIN = 200  # rows
ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]  # in order of preference
SUMMARY = re.compile(r"(grand |sub)?totals?:?|sum:|average:?|mean:?|median:?|```\w*", re.IGNORECASE)
UNPARSED: list[str] = []

Rows = Iterator[tuple[int, list[str]]]  # each with its line number


@dataclass(frozen=True)
class Table:
    """Cells as stripped text. Every row is as long as `header`; `lines` gives its line in the file.

    `faults` says, by row index, why a row cannot be trusted.
    """

    path: Path
    header: list[str]
    rows: list[list[str]]
    lines: list[int]
    faults: dict[int, str]

    def column(self, index: int) -> list[str]:
        return [row[index] for row in self.rows]

    def where(self, row: int) -> str:
        return f"{self.path}:{self.lines[row]}"


def key(text: str) -> str:
    """A column's name or a keyword in lower_snake_case: `Bust girth (in)` gives `bust_girth_in`."""
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))


def read_table(path: Path, known: Callable[[str], object], example: str = "bust_girth_cm") -> Table:
    """The table in a CSV or xlsx file.

    The header is the row in which most cells are `known` column names, over every visible sheet or separator. What
    stands above it is skipped, as are empty rows, `#` comments and totals. A row of units below it joins the names.
    `example` is a column's name for the message when none is known.
    """
    with reading(path):
        _check_size(path, path.stat().st_size)
        workbook = path.suffix.lower().startswith((".xls", ".ods"))
        found = [_from_header(rows, known) for rows in (_sheets if workbook else _dialects)(path)]
    most = max((count for count, _ in found), default=0)
    if not most:
        raise Refusal(
            "no_header", f"{path} has no row of known column names. Name each column with its unit, such as {example}."
        )
    best = [rows for count, rows in found if count == most]
    tables = [table for rows in (best if workbook else best[:1]) if (table := _table(path, rows)).rows]
    if not tables:
        raise Refusal("empty_table", f"{path} has column names and no rows. Export it again with its rows.")
    if any(table.rows != tables[0].rows for table in tables[1:]):
        raise Refusal(
            "several_tables",
            f"{path} has a table on each of {len(tables)} sheets. Join them, or hide all sheets but the one to read.",
        )
    return tables[0]


def sheet_count(path: Path) -> int:
    """How many sheets a workbook has, hidden ones included. Any other file has none."""
    from openpyxl import load_workbook

    content = io.BytesIO(path.read_bytes())
    return len(load_workbook(content, read_only=True).sheetnames) if zipfile.is_zipfile(content) else 0


def _check_size(path: Path, size: int) -> None:
    if not size:
        raise Refusal("empty_table", f"{path} is empty. Export it again.")
    if size > MAX_BYTES:
        raise Refusal("too_large", f"{path} holds more than {MAX_BYTES // 10**6} MB. Split it, or drop some columns.")


def _from_header(rows: Rows, known: Callable[[str], object]) -> tuple[int, Rows]:
    """How many known names the best row has, and the rows from that one on."""
    top = list(islice(rows, HEADER_WITHIN))
    names = [[] if _is_comment(row, 2) else [cell for cell in row if not cell[:1].isdigit()] for _, row in top]
    counts = [sum(bool(known(name)) for name in row) for row in names]
    most = max(counts, default=0)
    return most, chain(top[counts.index(most) :], rows) if most else rows


def _is_comment(row: list[str], width: int) -> bool:
    """A full row may start with a hash too, as in `#12`."""
    return bool(row) and row[0].startswith("#") and len(row) < width


def _table(path: Path, rows: Rows) -> Table:
    _, header = next(rows)
    width = len(header)
    table = Table(path, header, [], [], {})
    for line, row in rows:
        if line > MAX_ROWS + HEADER_WITHIN or width > MAX_COLUMNS:
            raise Refusal("too_large", f"{path} has more than {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns. Split it.")
        if row is UNPARSED:
            raise Refusal("damaged", f"{path}:{line} has a stray or unclosed quotation mark. Correct that row.")
        first = next(filter(None, row), "")
        if not first or SUMMARY.fullmatch(first) or first.startswith("# ") or _is_comment(row, width):
            continue
        if not table.rows and _is_units(row):
            for index, unit in enumerate(row[:width]):
                if unit_named(unit) and not unit_named(key(header[index]).rpartition("_")[2]):
                    header[index] += f" ({unit})"
        elif row != header:  # files joined end to end repeat it
            if any(row[width:]):
                fault = f"The row has {len(row)} cells under {width} names. Quote any cell that holds the separator."
                table.faults[len(table.rows)] = fault
            table.rows.append(row if len(row) == width else (row + [""] * width)[:width])
            table.lines.append(line)
    return table


def _is_units(row: list[str]) -> bool:
    return any(map(unit_named, row)) and not any(re.fullmatch(r"[\d.,]+", cell) for cell in row)


def _dialects(path: Path) -> Iterable[Rows]:
    from charset_normalizer import from_bytes

    readings = from_bytes(path.read_bytes(), threshold=math.inf, cp_isolation=ENCODINGS)
    content = str(min(readings, key=lambda each: ENCODINGS.index(each.encoding))).replace("\0", "").encode()
    return (_records(io.TextIOWrapper(io.BytesIO(content), "utf-8", newline=""), separator) for separator in ",;\t|")


def _records(lines: Iterable[str], separator: str) -> Rows:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            yield line, [cell.strip() for cell in next(reader)]
        except csv.Error:  # no fault of the file's until this separator is known to be the right one
            yield line, UNPARSED
        except StopIteration:
            return


def _sheets(path: Path) -> Iterable[Rows]:
    from openpyxl import load_workbook

    def cells(sheet: Any) -> Rows:
        sheet.reset_dimensions()
        try:
            for line, row in enumerate(sheet.iter_rows(values_only=True), 1):
                yield line, ["" if cell is None else str(cell).strip() for cell in row[:MAX_COLUMNS]]
        except faults as error:
            raise damaged from error

    faults = (zipfile.BadZipFile, KeyError, ValueError, TypeError, SyntaxError)
    damaged = Refusal(
        "damaged", f"{path} is not a whole xlsx workbook. Save it again as xlsx or CSV, with no password."
    )
    content = io.BytesIO(path.read_bytes())
    try:
        _check_size(path, sum(member.file_size for member in zipfile.ZipFile(content).infolist()))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which are not read
            sheets = load_workbook(content, read_only=True, data_only=True).worksheets
        return [cells(sheet) for sheet in sheets if sheet.sheet_state == "visible"]
    except faults as error:
        raise damaged from error
