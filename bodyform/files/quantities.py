"""A table's column of numbers, in the product's units."""

import math
import re
from collections.abc import Mapping, Sequence

import numpy as np

from bodyform.files.units import METRES_PER, parse_quantity

# For each of the product's units, the units that people use in its place, and their size in it.
UNITS: dict[str, Mapping[str, float]] = {
    "m": METRES_PER,
    "kg": {"kg": 1.0, "lb": 0.45359237, "st": 6.35029318},
    "m3": {"m3": 1.0, "l": 0.001},
    "rad": {"rad": 1.0, "deg": math.pi / 180},
}
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}(?!\d)")


def quantities(
    cells: Sequence[str], factor: float = 1.0, units: Mapping[str, float] = METRES_PER, least: float = 0.0
) -> tuple[np.ndarray, list[int]]:
    """A column's values (n,), NaN where there is none, and the rows whose cell is no quantity.

    A bare number is multiplied by `factor`, and one with a unit by that unit's size in `units`. `1,010` and `1.010`
    mean 1010 where the other reading lies far below `least`, the smallest possible value.
    """
    bad: list[int] = []
    try:
        values = np.array([float(cell.replace(",", ".") or "nan") for cell in cells]) * factor
    except ValueError:
        values = np.full(len(cells), np.nan)
        for row, cell in enumerate(cells):
            try:
                number, unit = parse_quantity(cell)
                values[row] = number * (units[unit] if unit else factor)
            except (ValueError, KeyError):
                bad.append(row)
    bad += np.flatnonzero(np.isinf(values)).tolist()
    values[bad] = np.nan
    for small in np.flatnonzero(values < least / 100).tolist():
        if _THOUSANDS.match(cells[small]):
            values[small] *= 1000
    return values, bad
