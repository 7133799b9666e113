"""Rows that sum a table up, and are not people."""

import math
import re
from collections.abc import Callable, Sequence

NAMED = re.compile(
    r"((grand |sub)?totals?|averages?|avg|mean|median|m(in|ax)imum|count|(st|std|standard)\.? ?dev(iation)?"
    r"|(sum|min|max|sd)(?=:))( values?| customers| people| of .*| ?\(.*\))?[.:]?|```\w*",
    re.IGNORECASE,
)
ALSO_NAMES: dict[str, Callable[[list[float]], float]] = {"sum": math.fsum, "min": min, "max": max}
_NUMBER = re.compile(r"\d+([.,]\d+)?")


def people_end(rows: Sequence[list[str]]) -> int:
    """The index from which the last rows are a bare Sum, Min or Max. Their numbers tell them from people so named."""
    cuts = range(max(2, len(rows) - len(ALSO_NAMES)), len(rows))
    return next((cut for cut in cuts if all(_sums_up(row, rows[:cut]) for row in rows[cut:])), len(rows))


def _sums_up(row: list[str], people: Sequence[list[str]]) -> bool:
    filled = [index for index, cell in enumerate(row) if cell]
    if len(filled) < 3 or not (summary := ALSO_NAMES.get(row[filled[0]].casefold())):  # one number may agree by chance
        return False
    for column in filled[1:]:
        own, above = _numbers([row], column), _numbers(people, column)
        if not own or not above or not math.isclose(own[0], summary(above)):
            return False
    return True


def _numbers(rows: Sequence[list[str]], column: int) -> list[float]:
    return [float(row[column].replace(",", ".")) for row in rows if _NUMBER.fullmatch(row[column])]
