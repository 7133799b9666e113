"""Which of a table's columns hold which measurements, and in what unit."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from bodyform.files.cells import key
from bodyform.files.heading import closing_unit
from bodyform.files.quantities import UNITS, quantities
from bodyform.files.refusal import Refusal
from bodyform.files.tables import Table
from bodyform.files.units import parse_quantity, unit_named
from bodyform.measure.catalogue import CATALOGUE
from bodyform.measure.statistics import limits, population
from bodyform.measure.surveys import SURVEY_OF, SURVEYS

WORDS = {"circumference": "girth", "circ": "girth", "width": "breadth", "chest": "bust", "hips": "hip", "seat": "hip"}
UNSAID = ("measurement", "ft", "feet", "and")  # a cell in feet says so itself
ALIASES = {
    "height": "stature",
    "body_height": "stature",
    "mass": "weight",
    "body_weight": "weight",
    "inseam": "inside_leg_height",
    "inside_leg": "inside_leg_height",
    "inside_leg_length": "inside_leg_height",
    "outseam": "outside_leg_length",
    "bicep": "upper_arm_girth",
    "biceps": "upper_arm_girth",
    "bicep_girth": "upper_arm_girth",
    "biceps_girth": "upper_arm_girth",
    "across_shoulder": "cross_shoulder",
    **dict.fromkeys(["full_bust", "full_bust_girth"], "bust_girth"),
    **dict.fromkeys(["natural_waist", "natural_waist_girth"], "waist_girth"),
    **dict.fromkeys(["full_hip", "full_hip_girth", "low_hip"], "hip_girth"),
}
_NAMES = {
    spelling.replace("_", ""): name
    for spelling, name in [
        *((n.removesuffix("_girth"), n) for n in CATALOGUE),
        *((n, n) for n in CATALOGUE),
        *ALIASES.items(),
    ]
}
_VOCABULARY = sorted({"gender", *WORDS, *(word for name in (*CATALOGUE, *ALIASES) for word in name.split("_"))})
SAMPLE_ROWS, CLEAR_ODDS = 50, 3.0  # log odds
SHORTEST_MISSPELT, LONGEST_NAME = 5, 6  # letters; words


@dataclass(frozen=True)
class Column:
    """A table's column `index`, whose bare numbers times `factor` are in the catalogue's unit.

    In a `survey`'s column, a value of zero or less stands for none.
    """

    index: int
    factor: float
    survey: bool = False


def parse_column(header: str) -> tuple[str, str | None] | None:
    """The measurement and unit that a column's name gives: `Bust girth (in)` is `("bust_girth", "in")`."""
    header = re.sub(r"^[A-H](?: [-–]|[.:)]) ", "", header)  # a letter from a drawing, as in "A - Chest"
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", header).replace('"', " in ").replace("°", " deg ")
    said = key(spaced).removeprefix("to_fit_").split("_")
    words = [WORDS.get(word, word) for word in said if word not in UNSAID]
    words = words[1:] if words[:1] == words[1:2] else words  # as in "Bust/Chest"
    if unit := unit_named("".join(words[-1:])):
        words = words[:-2] if words[-2:-1] == ["in"] else words[:-1]  # as in "waist in cm"
    name = _NAMES.get("".join(words))
    return (name, unit) if name and (not unit or unit in UNITS[CATALOGUE[name].unit]) else None


def respellings(header: str) -> list[str]:
    """A column's name with a word changed into one of ours, from which it is one slip of the fingers."""
    words = key(header).split("_")
    return [
        "_".join([*words[:place], ours, *words[place + 1 :]])
        for place, word in enumerate(words)
        if word not in _VOCABULARY and len(words) <= LONGEST_NAME
        for ours in _VOCABULARY
        if len(ours) >= SHORTEST_MISSPELT and _is_slip(word, ours)
    ]


def _is_slip(word: str, ours: str) -> bool:
    """Two letters swapped, or one left out or doubled. A changed or added letter too often makes another word."""
    return abs(len(word) - len(ours)) < 2 and any(
        word
        in (
            ours[:at] + ours[at + 1 :],
            ours[: at + 1] + ours[at:],
            ours[:at] + ours[at : at + 2][::-1] + ours[at + 2 :],
        )
        for at in range(1, len(ours))
    )


def read_column(table: Table, name: str, column: Column) -> tuple[np.ndarray, list[int]]:
    """A measurement's values (n,) in the catalogue's unit, NaN where there is none, and the unreadable rows."""
    cells, units = table.column(column.index), UNITS[CATALOGUE[name].unit]
    if column.survey:
        values, bad = quantities(cells, column.factor, units)
        return np.where(values > 0, values, np.nan), bad
    return quantities(cells, column.factor, units, limits(name)[0])


def find_columns(table: Table, mapped: Mapping[int, str] | None = None, unit: str | None = None) -> dict[str, Column]:
    """Each measurement's column. `mapped` renames columns by index; `unit` is that of lengths that name none."""
    mapped = mapped or {}
    found = _survey_columns(table, mapped)
    named: dict[str, tuple[int, str | None]] = {}
    for index, header in enumerate(table.header):
        if not (parsed := parse_column(mapped.get(index, header))):
            continue
        name, own_unit = parsed[0], parsed[1] or closing_unit(header)
        if found and (not own_unit or name in found) and index not in mapped:
            continue  # a survey's own word, which need not mean what ours does
        if name in named and (index in mapped) == (named[name][0] in mapped):
            raise Refusal(
                "duplicate_column",
                f"{table.path} has two columns for {name}: {table.header[named[name][0]]!r} and {header!r}. "
                "Remove or rename one.",
            )
        if name not in named or index in mapped:
            named[name] = index, own_unit or (unit if CATALOGUE[name].unit == "m" else None)
    choices = {
        name: [given] if given else _possible_units(table, name, index) for name, (index, given) in named.items()
    }
    filled = (units for name, units in choices.items() if named[name][1] or any(table.column(named[name][0])))
    settled = {units[0] for units in filled if len(units) == 1}
    settled |= {"lb" if unit == "in" else "kg" for unit in settled & set(UNITS["m"])}
    for name, units in sorted(choices.items(), key=lambda choice: choice[0] == "weight"):
        index, sizes = named[name][0], UNITS[CATALOGUE[name].unit]
        if name == "weight" and len(units) > 1:
            units = _weight_units(table, index, units, found)
            if "kg" in settled.difference(units) and found.keys() == {"stature"}:
                units = []  # pounds beside centimetres, or very heavy people
        units = [u for u in units if u in sizes and (len(units) == 1 or u in settled)]
        if len(units) != 1:
            raise Refusal(
                "no_unit",
                f"{table.path} does not say the unit of {table.header[index]!r}, and its values do not settle it. "
                f"End the column's name with one of {', '.join(sizes)}, or write the unit in each cell.",
            )
        found[name] = Column(index, sizes[units[0]])
    return found


def _survey_columns(table: Table, mapped: Mapping[int, str]) -> dict[str, Column]:
    """A survey is known by any column whose name is not also one of ours."""
    keys = {key(header): index for index, header in enumerate(table.header) if index not in mapped}
    theirs = [k for k, index in keys.items() if k in SURVEY_OF and not parse_column(table.header[index])]
    columns = SURVEYS[SURVEY_OF[theirs[0]]] if theirs else []
    return {name: Column(keys[column], factor, True) for name, factor, column in columns if column in keys}


def _possible_units(table: Table, name: str, index: int) -> list[str]:
    """The units in which most of a column's values are possible. With no bare number, it is the cells' own."""
    low, high = limits(name)
    units = UNITS[CATALOGUE[name].unit]
    readings = {unit: read_column(table, name, Column(index, factor))[0] for unit, factor in units.items()}
    first, second, *_ = readings.values()
    if np.array_equal(first, second, equal_nan=True):
        row = next(iter(np.flatnonzero(np.isfinite(first))), None)
        return [(row is not None and parse_quantity(table.rows[row][index])[1]) or next(iter(units))]
    return [unit for unit, v in readings.items() if ((low <= v) & (v <= high)).sum() > np.isfinite(v).sum() / 2]


def _weight_units(table: Table, index: int, units: list[str], others: Mapping[str, Column]) -> list[str]:
    """Those of the units that the other measurements leave likely: many people give feet with kilograms."""
    sample = replace(table, rows=[row for row in table.rows if row[index]][:SAMPLE_ROWS])
    values = {name: read_column(sample, name, column)[0] for name, column in others.items()}
    weights = np.array([read_column(sample, "weight", Column(index, UNITS["kg"][unit]))[0] for unit in units])
    place, odds = population().names.index("weight"), np.zeros(len(units))
    for row in np.flatnonzero(weights[0] > 0):
        possible = {name: v[row] for name, v in values.items() if limits(name)[0] < v[row] < limits(name)[1]}
        likely = population().given(possible)
        odds -= (
            np.minimum((np.log(weights[:, row]) - likely.mean[place]) ** 2 / likely.covariance[place, place], 25) / 2
        )
    return [unit for unit, own in zip(units, odds, strict=True) if own > odds.max() - CLEAR_ODDS]
