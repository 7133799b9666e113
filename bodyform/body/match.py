"""The nearest place on the model's skin to each scanned point."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from pykdtree.kdtree import KDTree

from bodyform.body.mesh import corners, cross, dot
from bodyform.body.model import load_model

CELL = 0.05


@dataclass(frozen=True)
class Match:
    """For each point: its face's vertices and normal (3, n), its share of each vertex, and its height over the face."""

    vertices: np.ndarray
    normals: np.ndarray
    shares: np.ndarray
    heights: np.ndarray

    def gather(self, values: np.ndarray) -> np.ndarray:
        """Share a value of each point out among the vertices."""
        sums = np.bincount(self.vertices.ravel(), (self.shares * values).ravel(), len(load_model().mean))
        return sums.astype(np.float32)

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Interpolate a value of each vertex at the points."""
        return dot(self.shares, values.astype(np.float32).take(self.vertices))


@cache
def _neighbours() -> np.ndarray:
    """The face opposite each corner: (3, faces)."""
    faces = load_model().faces
    start, end = faces.T[[1, 2, 0]].ravel(), faces.T[[2, 0, 1]].ravel()
    twin = np.empty(faces.size, np.intp)
    twin[np.argsort(start * faces.size + end)] = np.argsort(end * faces.size + start)
    return twin.reshape(3, -1) % len(faces)


def match(vertices: np.ndarray, points: np.ndarray) -> Match:
    """Match float32 points (n, 3) to the face with the nearest centre, or to its neighbour if they lie over that."""
    faces = load_model().faces
    a, b, c = corners(vertices, faces)
    normal = cross(b - a, c - a)
    squared = dot(normal, normal) + 1e-30
    # Rows that take a point, less the first corner, to its height and to its shares of the other two corners.
    frames = np.concatenate(
        [a, normal / np.sqrt(squared), cross(c - a, normal) / squared, cross(normal, b - a) / squared]
    )

    def placed(columns: np.ndarray, face: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        frame = frames.take(face, axis=1)
        spoke = columns - frame[:3]
        second, third = dot(frame[6:9], spoke), dot(frame[9:], spoke)
        return np.array([1 - second - third, second, third]), dot(frame[3:6], spoke)

    columns = np.ascontiguousarray(points.T)
    distances, face = KDTree(np.ascontiguousarray(((a + b + c) / 3).T)).query(np.ascontiguousarray(points), eps=1)
    face = face.astype(np.intp)
    shares, heights = placed(columns, face)
    beyond = shares.min(axis=0)
    outside = np.flatnonzero(beyond < -0.02)
    other = _neighbours()[shares.take(outside, axis=1).argmin(axis=0), face[outside]]
    other_shares, other_heights = placed(columns.take(outside, axis=1), other)
    better = other_shares.min(axis=0) > beyond[outside]
    moved = outside[better]
    face[moved], heights[moved], shares[:, moved] = other[better], other_heights[better], other_shares[:, better]
    np.maximum(shares, 0, out=shares)
    shares /= shares.sum(axis=0)
    # Far from the skin, the nearest face's plane says little of the distance.
    heights = np.copysign(np.maximum(np.abs(heights), distances - 0.03), heights)
    return Match(faces.T.take(face, axis=1), frames[3:6].take(face, axis=1), shares, heights)


def trust(residuals: np.ndarray, scale: float) -> np.ndarray:
    """Geman-McClure weights: 1 for a perfect match, a quarter at `scale`, and next to nothing beyond."""
    return np.asarray((1 + (residuals / np.float32(scale)) ** 2) ** -2)


def nearly_most(values: np.ndarray, share: float) -> float:
    """The size that this share of the values stay within."""
    rank = int(share * (len(values) - 1))
    return float(np.partition(np.abs(values), rank)[rank])


def typical(residuals: np.ndarray) -> float:
    """The standard deviation of the residuals, outliers aside."""
    return 1.48 * nearly_most(thinned(residuals, 2000), 0.5)


def by_cell(points: np.ndarray) -> np.ndarray:
    """The points with neighbours together, which `match` takes faster and `thinned` thins more evenly."""
    x, y, z = (points.T / CELL).astype(np.int16) & 31
    return points.take(np.argsort(z << 10 | y << 5 | x, kind="stable"), axis=0)


def thinned(points: np.ndarray, count: int) -> np.ndarray:
    return np.ascontiguousarray(points[:: max(1, len(points) // count)])
