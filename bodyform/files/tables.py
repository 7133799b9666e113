"""The one reader of tables as people save them: CSV in any dialect, and xlsx."""

from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from bodyform.files import summaries
from bodyform.files.cells import MAX_COLUMNS, UNPARSED, Rows, check_size, dialects, has_number, key, sheets
from bodyform.files.heading import (
    FEWEST_NAMES,
    HEADER_WITHIN,
    Known,
    continued,
    from_header,
    is_comment,
    is_header,
)
from bodyform.files.refusal import Refusal, reading

MAX_ROWS = 1_000_000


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


def read_table(path: Path, known: Known, example: str = "bust_girth_cm", hints: Known = lambda _: False) -> Table:
    """The table in a CSV or xlsx file.

    The header is the row in which most cells are `known` column names, or `hints` such as a chart's sizes, over every
    visible sheet or separator. It may have a second row. What stands above it is skipped, as are empty rows, `#`
    comments and totals. A second table is refused. `example` is a column's name for the message when none is known.
    """
    with reading(path):
        check_size(path, path.stat().st_size)
        workbook = path.suffix.lower().startswith((".xls", ".ods"))
        found = [from_header(rows, known, hints) for rows in (sheets if workbook else dialects)(path)]
    found.sort(key=lambda each: -each[0])
    if not found or not (most := found[0][0]):
        raise Refusal(
            "no_header", f"{path} has no row of known column names. Name each column with its unit, such as {example}."
        )
    chosen = [rows for count, has_values, rows in found if count == most or (count >= FEWEST_NAMES and has_values)]
    tables = [_table(path, rows, known, hints, workbook) for rows in (chosen if workbook else chosen[:1])]
    if not (tables := [table for table in tables if table.rows]):
        raise Refusal("empty_table", f"{path} has column names and no rows. Export it again with its rows.")
    if any(table.rows != tables[0].rows for table in tables[1:]):
        raise Refusal(
            "several_tables",
            f"{path} has a table on each of {len(tables)} sheets. Join them, or hide all sheets but the one to read.",
        )
    return tables[0]


def _table(path: Path, rows: Rows, known: Known, hints: Known, workbook: bool) -> Table:
    _, names = next(rows)
    table, heading, second = Table(path, list(names), [], [], {}), [list(map(key, names))], 0
    for line, row in rows:
        width = len(table.header)
        if line > MAX_ROWS + HEADER_WITHIN or width > MAX_COLUMNS:
            raise Refusal("too_large", f"{path} has more than {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns. Split it.")
        if row is UNPARSED:
            raise Refusal("damaged", f"{path}:{line} has a stray or unclosed quotation mark. Correct that row.")
        first = next(filter(None, row[:width] if workbook else row), "")  # a sheet may have notes beside its table
        summary = summaries.NAMED.fullmatch(first) and not hints(first)
        if not first or summary or (first[0] == "#" and is_comment(row, width)):
            continue
        if row == names:  # files joined end to end repeat it
            continue
        if not has_number(row):
            keys = list(map(key, row))
            if any(_alike(keys, seen) for seen in heading):
                continue
            if not table.rows and (joined := continued(table.header, row, known)):
                table.header[:] = joined
                heading.append(keys)
                continue
            if table.rows and not second and is_header(row, table.header, known):
                second = line
        elif second:
            raise Refusal(
                "several_tables",
                f"{path}:{second} starts a second table, with other columns. Join the two, or give each its own file.",
            )
        if any(row[width : width + 1] if workbook else row[width:]):  # notes stand past an empty column
            remedy = "Line it up, or name the last column" if workbook else "Quote any cell that holds the separator"
            table.faults[len(table.rows)] = f"The row has {len(row)} cells under {width} names. {remedy}."
        table.rows.append(row if len(row) == width else (row + [""] * width)[:width])
        table.lines.append(line)
    end = max([summaries.people_end(table.rows), *(row + 1 for row in table.faults)])
    del table.rows[end:], table.lines[end:]
    return table


def _alike(keys: list[str], heading: list[str]) -> bool:
    """Where a header has two rows, the lower leaves some of its names out."""
    return any(keys) and all(own in (name, "") for own, name in zip_longest(keys, heading, fillvalue=""))
