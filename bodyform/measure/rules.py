"""The ways to take a measurement. The catalogue names one for each, and where to apply it."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bodyform.body import mesh
from bodyform.body.model import load_model
from bodyform.measure.skin import Line, Skin, joined
from bodyform.measure.tape import length

DENSITY = 1010.0  # kg/m³ of a standing adult, the air in the lungs included
# The navel has a doubt of its own. The other rings are placed by the girth itself, or where it is flat.
LANDMARK_RINGS = ("bust", "high_hip", "head")
SKIN_AREA = 1.9  # m², typical


@dataclass(frozen=True)
class Reading:
    """A value and its tape. The value changes by about `gain` for each metre that the skin under the tape moves.

    `slippery` is above 1 where the body tapers so fast that a misplaced tape is further out than usual.
    """

    value: float
    line: Line | None
    gain: float
    level: float | None = None
    slippery: float = 1.0


def girth(skin: Skin, ring: str) -> Reading:
    line = skin.ring(ring)
    level = float(line.points[:, 2].mean())
    slippery = max(skin.steepness(ring, level), 1) if ring in LANDMARK_RINGS else 1
    return Reading(length(line.points), line, 2 * np.pi, level, slippery)


def _under(point: Line, z: float = 0.0) -> Line:
    return Line(point.points * (1, 1, 0) + (0, 0, z), point.beside)


def height(skin: Skin, place: str) -> Reading:
    """Of a landmark, or of a ring where it stands out in front."""
    if place == "crown" or (place in load_model().landmarks and place != "navel"):  # a scan may move the navel's ring
        top = skin.point(place)
    else:
        ring = skin.ring(place)
        top = ring[[ring.points[:, 0].argmax()]]
    z = float(top.points[0, 2])
    return Reading(z, joined(top, _under(top)), 1, z)


def _across(skin: Skin, ring: str, axis: int) -> Reading:
    line = skin.ring(ring)
    ends = line[[line.points[:, axis].argmin(), line.points[:, axis].argmax()]]
    return Reading(float(np.ptp(ends.points[:, axis])), ends, 2, float(ends.points[0, 2]))


def breadth(skin: Skin, ring: str) -> Reading:
    return _across(skin, ring, 1)


def depth(skin: Skin, ring: str) -> Reading:
    return _across(skin, ring, 0)


def _laid(line: Line) -> Reading:
    return Reading(length(line.points), line, 2, float(line.points[0, 2]))


def straight(skin: Skin, start: str, end: str) -> Reading:
    return _laid(joined(skin.point(start), skin.point(end)))


def drop(skin: Skin, top: str, bottom: str) -> Reading:
    start, end = skin.point(top), skin.point(bottom)
    return _laid(joined(start, _under(start, end.points[0, 2])))


def path(skin: Skin, *places: str) -> Reading:
    """Over the skin from each point to the next; a last place called `floor` lies straight below."""
    points = [skin.point(place) for place in places if place != "floor"]
    pieces = points[:1]
    for start, end in pairwise(points):
        pieces += [skin.over(start, end), end]
    return _laid(joined(*pieces, *([_under(points[-1])] if "floor" in places else [])))


def slope(skin: Skin, top: str, bottom: str) -> Reading:
    line = joined(skin.point(top), skin.point(bottom))
    span = length(line.points)
    return Reading(float(np.arcsin(-np.diff(line.points[:, 2])[0] / span)), line, 1 / span, float(line.points[1, 2]))


def volume(skin: Skin) -> Reading:
    return Reading(mesh.volume(skin.vertices, load_model().faces), None, SKIN_AREA)


def weight(skin: Skin) -> Reading:
    return Reading(DENSITY * volume(skin).value, None, DENSITY * SKIN_AREA)


RULES: dict[str, Callable[..., Reading]] = {
    rule.__name__: rule for rule in (girth, height, breadth, depth, straight, drop, path, slope, volume, weight)
}
