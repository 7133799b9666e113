"""Hand-made templates from a spreadsheet: a row a shape, with its actuator positions and what the tape read."""

from pathlib import Path

import numpy as np

from bodyform.files.cells import key
from bodyform.files.quantities import quantities
from bodyform.files.refusal import Refusal
from bodyform.files.tables import Table, read_table
from bodyform.files.units import METRES_PER, unit_named
from bodyform.mannequin.dictionary import Template
from bodyform.mannequin.fleet import Actuator, Mannequin
from bodyform.mannequin.torso import GIRTHS, MATCHED
from bodyform.measure.columns import find_columns, parse_column, read_column
from bodyform.measure.statistics import limits

MOST_TEMPLATES = 2000
TYPED_TO = 1e-4  # m: how far past the end of its stroke a position in rounded inches may lie


def read_templates(path: Path, mannequin: Mannequin) -> list[Template]:
    """The templates in a CSV or xlsx file. One bad cell refuses the file, since it would bend the whole dictionary.

    A position's column is named for its actuator, as in `belly_mm`, or for its group, as in `waist_position_mm`.
    """
    table = read_table(path, parse_column)
    if len(table.rows) > MOST_TEMPLATES:
        raise Refusal("too_large", f"{path} has more than {MOST_TEMPLATES:,} templates. Keep a spread of them.")
    for row, fault in table.faults.items():
        raise Refusal("bad_templates", f"{table.where(row)}: {fault}")
    driven = [_position_column(table, actuator) for actuator in mannequin.actuators]
    positions = np.column_stack(
        [_positions(table, a, *column) for a, column in zip(mannequin.actuators, driven, strict=True)]
    )
    columns = find_columns(table, {index: "" for index, _ in driven})
    if missing := [name for name in GIRTHS if name not in columns]:
        raise Refusal("bad_templates", f"{path} has no column for {', '.join(missing)}. Add {missing[0]}_cm.")
    values = {
        name: _within(table, columns[name].index, read_column(table, name, columns[name])[0], *limits(name))
        for name in MATCHED
        if name in columns
    }
    return [
        Template(
            positions=row.tolist(), approach=(0,) * len(row), values={name: each[at] for name, each in values.items()}
        )
        for at, row in enumerate(positions)
    ]


def _position_column(table: Table, actuator: Actuator) -> tuple[int, float]:
    """The index of an actuator's column, and the metres in its unit: NaN if only its cells can say."""
    for name in map(key, (actuator.name, f"{actuator.name} position", f"{actuator.group} position")):
        found = []
        for index, header in enumerate(map(key, table.header)):
            stem, _, unit = header.rpartition("_")
            if header == name:
                found.append((index, np.nan))
            elif stem in (name, f"{name}_in") and unit_named(unit) in METRES_PER:
                found.append((index, METRES_PER[str(unit_named(unit))]))
        if len(found) > 1:
            raise Refusal("duplicate_column", f"{table.path} has {len(found)} columns for {name}. Keep one.")
        if found:
            return found[0]
    raise Refusal(
        "bad_templates",
        f"{table.path} has no position for {actuator.name}. "
        f"Add a column {actuator.name}_mm, or {actuator.group}_position_mm for its whole group.",
    )


def _positions(table: Table, actuator: Actuator, index: int, factor: float) -> np.ndarray:
    values = quantities(table.column(index), factor)[0]
    if np.isnan(factor) and np.isnan(values).any():
        raise Refusal("no_unit", f"{table.path} does not say the unit of {table.header[index]!r}. End it with _mm.")
    return np.asarray(_within(table, index, values, 0, actuator.stroke + TYPED_TO).clip(0, actuator.stroke))


def _within(table: Table, index: int, values: np.ndarray, low: float, high: float) -> np.ndarray:
    for row in np.flatnonzero(~((low <= values) & (values <= high))).tolist():
        raise Refusal(
            "bad_templates",
            f"{table.where(row)}: {table.header[index]!r} is {table.rows[row][index]!r}. "
            f"Write a length from {low * 1000:.0f} to {high * 1000:.0f} mm in the column's unit, or remove the row.",
        )
    return values.round(6)
