"""Taping a whole body, given as vertices in the model's topology."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from bodyform.body.skeleton import SIDES
from bodyform.measure.catalogue import CATALOGUE, Entry
from bodyform.measure.result import Measurement, Measurements
from bodyform.measure.rules import RULES, Reading
from bodyform.measure.skin import Line, Skin

MOVED_BY_ARMS = ("shoulder_point", "arm_crease", "armpit")


def readings(skin: Skin, entry: Entry) -> list[Reading]:
    """One reading, or one for each side."""
    sides = SIDES if "*" in entry.at else SIDES[:1]
    return [RULES[entry.rule](skin, *entry.at.replace("*", side).split()) for side in sides]


def combined(taken: list[Reading]) -> Measurement:
    levels = [reading.level for reading in taken if reading.level is not None]
    return Measurement(
        sum(reading.value for reading in taken) / len(taken),
        level=sum(levels) / len(levels) if levels else None,
        tapes=tuple(reading.line.points for reading in taken if reading.line),
    )


def reader(skin: Skin, relaxed: np.ndarray | None = None) -> Callable[[Entry], list[Reading]]:
    """Takes readings of one body. `relaxed` is the same body with its arms in the standard pose, if they are not.

    Lifting the arms draws the shoulder points in, so tapes from there are taken on it, and carried back for drawing.
    """
    relaxed_skin = None if relaxed is None else Skin(relaxed)

    def read(entry: Entry) -> list[Reading]:
        if relaxed_skin and any(place in entry.at for place in MOVED_BY_ARMS):
            return [
                _carried(reading, relaxed_skin.vertices, skin.vertices) for reading in readings(relaxed_skin, entry)
            ]
        return readings(skin, entry)

    return read


def _carried(reading: Reading, source: np.ndarray, target: np.ndarray) -> Reading:
    if reading.line is None:
        return reading
    beside = reading.line.beside
    return replace(reading, line=Line(reading.line.points + target[beside] - source[beside], beside))


def measure_surface(
    vertices: np.ndarray, names: Iterable[str] = CATALOGUE, relaxed: np.ndarray | None = None
) -> Measurements:
    """The named measurements of a body (n, 3) that stands in the upright frame."""
    read = reader(Skin(vertices), relaxed)
    return Measurements({name: combined(read(CATALOGUE[name])) for name in names})
