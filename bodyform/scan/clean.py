"""From a scan in any unit to the things in it that are the size of a person."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from bodyform.files.units import METRES_PER
from bodyform.scan.planes import Plane, find_planes, off_planes, principal_axes

CELL = 0.045  # wide enough to join the points of a 5,000-point scan, and to part a hand from a wall
WIDE_CELLS = (0.15, 0.3)  # join a body across a band that returned no points, as black cloth may
SMALLEST_THING = 300  # points
SCENE_METRES = (0.8, 30)
THINNEST_BODY = 0.11  # a pole or a door frame is thinner, in its second direction too


@dataclass(frozen=True)
class Scene:
    """A sample of a scan in metres: its planes, and the other things, each as points (n, 3), largest first."""

    planes: list[Plane]
    things: list[np.ndarray]


def extent(points: np.ndarray) -> float:
    """The longest side of the box round all but the strays."""
    few = np.sort(points[:: max(1, len(points) // 1000)].T)
    return float((few[:, -1 - few.shape[1] // 200] - few[:, few.shape[1] // 200]).max())


def likely_scales(size: float) -> list[float]:
    """Metres in each unit that could give a scene of this extent, the likeliest first."""
    scales = [scale for scale in METRES_PER.values() if SCENE_METRES[0] < scale * size < SCENE_METRES[1]]
    return sorted(scales, key=lambda scale: abs(np.log(scale * size / 2)))


def _pieces(points: np.ndarray, cell: float) -> np.ndarray:
    """A label for each point, shared by the points whose grid cells touch."""
    x, y, z = np.clip(np.floor(points.T / cell), -1000, 1000).astype(np.int64) + 1024
    cells, cell_of, counts = np.unique(x << 22 | y << 11 | z, return_inverse=True, return_counts=True)
    steps = (np.indices((3, 3, 3)).reshape(3, -1).T[14:] - 1) @ (1 << 22, 1 << 11, 1)
    wanted = cells + steps[:, None]
    found = np.minimum(np.searchsorted(cells, wanted), len(cells) - 1)
    solid = counts >= (cell / CELL) ** 2 / 2  # or strays would join wide cells into one web
    step, start = np.nonzero((cells[found] == wanted) & solid & solid[found])
    links = coo_matrix((np.ones(len(start)), (start, found[step, start])), shape=(len(cells), len(cells)))
    return np.asarray(connected_components(links, directed=False)[1][cell_of])


def split_scene(points: np.ndarray, shortest: float, longest: float) -> Scene:
    """Take the planes out of points in metres, and keep the connected things whose length is within the bounds."""
    planes = find_planes(points)
    points = off_planes(points, planes)
    if len(points) < SMALLEST_THING:
        return Scene(planes, [])
    return Scene(planes, next(filter(None, (_things(points, c, shortest, longest) for c in (CELL, *WIDE_CELLS))), []))


def _things(points: np.ndarray, cell: float, shortest: float, longest: float) -> list[np.ndarray]:
    labels = _pieces(points, cell)
    counts = np.bincount(labels)
    things = []
    for label in np.argsort(-counts)[:8]:
        if counts[label] > max(SMALLEST_THING, counts.max() / 10):
            thing = points.compress(labels == label, axis=0)
            thin, wide, long = np.ptp(principal_axes(thing)[1].T @ thing.T, axis=1)
            if shortest < long < longest and thin > THINNEST_BODY and wide > 2 * THINNEST_BODY:
                things.append(thing)
    return things
