"""Finding a table's column names among titles, notes and other tables, in one row or two."""

from collections.abc import Callable
from itertools import chain, islice, takewhile, zip_longest

from bodyform.files.cells import Rows, has_number, key
from bodyform.files.units import unit_named

HEADER_WITHIN = 200  # rows
FEWEST_NAMES = 2  # of a second table: a note may hold one

Known = Callable[[str], object]


def from_header(rows: Rows, known: Known, hints: Known) -> tuple[int, bool, Rows]:
    """How many names the best row has, whether numbers follow under them, and the rows from that one on.

    If a lesser table stands above it, the rows start there instead.
    """
    top = list(islice(rows, HEADER_WITHIN))
    cells = [row for _, row in top]
    counts = [len(_names(row, lambda cell: known(cell) or hints(cell))) for row in cells]
    if not (most := max(counts, default=0)):
        return 0, False, rows
    best = counts.index(most)
    lesser = (i for i in range(best) if is_header(cells[i], cells[best], known) and not is_comment(cells[i]))
    start = next((i for i in lesser if _has_values(cells[i], cells[i + 1 : best], known)), best)
    header, upper = cells[start], cells[start - 1] if start else []
    if sum(map(bool, upper)) > 1 and not has_number(upper) and not is_comment(upper):
        beside = takewhile(bool, upper[len(header) :])  # past an empty column, it is another table's
        header = _stacked([*upper[: len(header)], *beside], header, known)
    has_values = _has_values(header, cells[start + 1 :], known)
    return most, has_values, chain([(top[start][0], header)], top[start + 1 :], rows)


def is_header(row: list[str], header: list[str], known: Known) -> bool:
    """Whether a row names columns, and some in the place of `header`'s."""
    overlaps = (known(own) and known(other) for own, other in zip(row, header, strict=False))
    return not has_number(row) and len(set(_names(row, known))) >= FEWEST_NAMES and any(overlaps)


def is_comment(row: list[str], width: int = 0) -> bool:
    """An id may start with a hash too: `#12` in any row with a number, and `#Ann` in a full one."""
    first = next(filter(None, row), "")
    is_id = len(row) >= width or any(map(str.isdigit, first))
    return first.startswith("#") and (first.startswith("# ") or not (is_id and has_number(row)))


def continued(header: list[str], row: list[str], known: Known) -> list[str] | None:
    """The names, if the row below a header is its second: of units, or of the names in each group."""
    columns = list(zip_longest(header, row, _stacked(header, row, known), fillvalue=""))
    if not (all(map(_is_unit, filter(None, row))) or any(known(over) and _is_unit(own) for over, own, _ in columns)):
        renames = any(known(name) and key(name) != key(over) for over, _, name in columns)
        has_an_id = any(over and own and not known(name) and not _is_unit(own) for over, own, name in columns)
        if has_an_id or not renames:
            return None
    return [name if known(name) or _is_unit(own) else over or name for over, own, name in columns]


def _stacked(upper: list[str], lower: list[str], known: Known) -> list[str]:
    """One row of names from two. A group's name, as `Bust` over `min` and `max`, holds for the blanks to its right."""
    names, group = [], ""
    for over, own in zip_longest(upper, lower, fillvalue=""):
        group = over or group
        if _is_unit(own):
            names.append(over if closing_unit(over) else f"{group} ({own})")
        else:
            joined = (f"{group} {own}", f"{own} {group}") if own and not unit_named(own) else ()
            names.append(next(filter(known, (*joined, own, over)), own or over))
    return names


def closing_unit(name: str) -> str | None:
    """The unit that a column's name ends in."""
    return unit_named(key(name).rpartition("_")[2])


def _is_unit(cell: str) -> bool:
    return cell not in ("M", "L") and bool(unit_named(cell))  # those are a man, or a size


def _names(row: list[str], known: Known) -> list[str]:
    lone_comment = len(row) == 1 and row[0].startswith("#")
    return [] if lone_comment else [key(cell) for cell in row if not cell[:1].isdigit() and known(cell)]


def _has_values(header: list[str], rows: list[list[str]], known: Known) -> bool:
    columns = [index for index, name in enumerate(header) if known(name)]
    values = (sum(has_number(row[index : index + 1]) for index in columns) for row in rows if not is_comment(row))
    return any(count >= FEWEST_NAMES for count in values)
