"""The one reader of tables as people save them: CSV in any dialect, and xlsx."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from pathlib import Path

from bodyform.files.cells import MAX_COLUMNS, UNPARSED, Rows, check_size, dialects, has_number, sheets
from bodyform.files.refusal import Refusal, reading
from bodyform.files.units import unit_named

MAX_ROWS = 1_000_000
HEADER_WITHIN = 200  # rows
FEWEST_NAMES = 2  # of a second table: a note may hold one
SUMMARY = re.compile(  # a bare Sum, Min or Max may be a person
    r"((grand |sub)?totals?|averages?|avg|mean|median|minimum|maximum|(sum|min|max)(?=[.:]))"
    r"( values?| customers| people| of .*| ?\(.*\))?[.:]?|```\w*",
    re.IGNORECASE,
)

Known = Callable[[str], object]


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


def read_table(path: Path, known: Known, example: str = "bust_girth_cm") -> Table:
    """The table in a CSV or xlsx file.

    The header is the row in which most cells are `known` column names, over every visible sheet or separator. What
    stands above it is skipped, as are empty rows, `#` comments and totals. A row of units below it joins the names.
    A second table is refused. `example` is a column's name for the message when none is known.
    """
    with reading(path):
        check_size(path, path.stat().st_size)
        workbook = path.suffix.lower().startswith((".xls", ".ods"))
        found = [_from_header(rows, known) for rows in (sheets if workbook else dialects)(path)]
    found.sort(key=lambda each: -each[0])
    if not found or not (most := found[0][0]):
        raise Refusal(
            "no_header", f"{path} has no row of known column names. Name each column with its unit, such as {example}."
        )
    tables = []
    for count, rows in found if workbook else found[:1]:
        if count >= min(most, FEWEST_NAMES):
            table = _table(path, rows, known, separated=not workbook)
            if table.rows and (count == most or _holds_values(table.header, table.rows, known)):
                tables.append(table)
    if not tables:
        raise Refusal("empty_table", f"{path} has column names and no rows. Export it again with its rows.")
    if any(table.rows != tables[0].rows for table in tables[1:]):
        raise Refusal(
            "several_tables",
            f"{path} has a table on each of {len(tables)} sheets. Join them, or hide all sheets but the one to read.",
        )
    return tables[0]


def _names(row: list[str], known: Known) -> list[str]:
    lone_comment = len(row) == 1 and row[0].startswith("#")
    return [] if lone_comment else [key(cell) for cell in row if not cell[:1].isdigit() and known(cell)]


def _is_header(row: list[str], known: Known) -> bool:
    return not has_number(row) and len(set(_names(row, known))) >= FEWEST_NAMES


def _holds_values(header: list[str], rows: list[list[str]], known: Known) -> bool:
    columns = [index for index, name in enumerate(header) if known(name)]
    return has_number(row[index] for row in rows if not _is_comment(row) for index in columns if index < len(row))


def _from_header(rows: Rows, known: Known) -> tuple[int, Rows]:
    """How many known names the best row has, and the rows from that one on, or from a lesser table above it."""
    top = list(islice(rows, HEADER_WITHIN))
    cells = [row for _, row in top]
    counts = [len(_names(row, known)) for row in cells]
    if not (most := max(counts, default=0)):
        return 0, rows
    best = counts.index(most)
    lesser = (i for i in range(best) if _is_header(cells[i], known) and not _is_comment(cells[i]))
    start = next((i for i in lesser if _holds_values(cells[i], cells[i + 1 : best], known)), best)
    header = cells[start]
    upper = cells[start - 1] if start else []
    if sum(map(bool, upper)) > 1 and not has_number(upper) and not _is_comment(upper):  # a header of two rows
        header = [own or over for own, over in zip_longest(header, upper[: len(header)], fillvalue="")]
        header += upper[len(header) :] if _names(upper[len(header) :], known) else []
    return most, chain([(top[start][0], header)], top[start + 1 :], rows)


def _is_comment(row: list[str]) -> bool:
    """An id may start with a hash too, as in `#A12` or `# 12`."""
    first = next(filter(None, row), "")
    return first.startswith("#") and not (re.match(r"#(\S|$| \d)", first) and has_number(row))


def _table(path: Path, rows: Rows, known: Known, separated: bool) -> Table:
    _, names = next(rows)
    header = list(names)
    table, heading, second = Table(path, header, [], [], {}), [list(map(key, header))], 0
    for line, row in rows:
        width = len(header)
        if line > MAX_ROWS + HEADER_WITHIN or width > MAX_COLUMNS:
            raise Refusal("too_large", f"{path} has more than {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns. Split it.")
        if row is UNPARSED:
            raise Refusal("damaged", f"{path}:{line} has a stray or unclosed quotation mark. Correct that row.")
        first = next(filter(None, row), "")
        if not first or row == names or SUMMARY.fullmatch(first) or (first[0] == "#" and _is_comment(row)):
            continue
        if not has_number(row):
            keys = list(map(key, row))
            if any(_alike(keys, seen) for seen in heading):  # files joined end to end repeat it
                continue
            if not table.rows and _joined(header, row, known):
                heading.append(keys)
                continue
            second = second or line * bool(table.rows and _is_header(row, known))
        elif second:
            raise Refusal(
                "several_tables",
                f"{path}:{second} starts a second table, with other columns. Join the two, or give each its own file.",
            )
        if not separated and not any(row[:width]):  # a note beside a sheet's table
            continue
        if any(row[width:]) if separated else has_number(row[width : width + 1]):
            remedy = "Quote any cell that holds the separator" if separated else "Line it up, or name the last column"
            table.faults[len(table.rows)] = f"The row has {len(row)} cells under {width} names. {remedy}."
        table.rows.append(row if len(row) == width else (row + [""] * width)[:width])
        table.lines.append(line)
    return table


def _alike(keys: list[str], heading: list[str]) -> bool:
    """Where a header has two rows, the lower leaves some of its names out."""
    return any(keys) and all(own in (name, "") for own, name in zip_longest(keys, heading, fillvalue=""))


def _joined(header: list[str], row: list[str], known: Known) -> bool:
    """Take the units, or the names under a group's, from a row just below the header. False if it has neither."""
    all_units, joined = all(map(unit_named, filter(None, row))), False
    for index, (name, cell) in enumerate(list(zip_longest(header, row, fillvalue=""))):
        if unit_named(cell):
            joined |= all_units or bool(known(name))
        elif known(cell) and not known(name):
            header += [""] * (index + 1 - len(header))
            header[index], joined = cell, True
    for index, unit in enumerate(row[: len(header)] if joined else ()):
        if unit_named(unit) and not unit_named(key(header[index]).rpartition("_")[2]):
            header[index] += f" ({unit})"
    return joined
