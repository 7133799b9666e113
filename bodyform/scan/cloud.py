"""A scan as it arrives."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Scan:
    """Finite points (n, 3) in any unit, frame and order; for a mesh, its vertices and triangles (m, 3)."""

    points: np.ndarray
    faces: np.ndarray | None = None


def surface_points(scan: Scan, count: int) -> np.ndarray:
    """At most `count` points (n, 3) spread evenly over the scan, the same ones every time, in the scan's order.

    A mesh gives exactly `count`, from its faces, because exported meshes have too few vertices to tape.
    """
    rng = np.random.default_rng(0)
    evenly = (np.arange(count) + rng.random(count)) / count
    if scan.faces is not None and len(scan.faces):
        a, b, c = scan.points[scan.faces.T].astype(float)
        area = np.cumsum(np.linalg.norm(np.cross(b - a, c - a), axis=1))
        face = np.searchsorted(area, evenly * area[-1])
        low, high = np.sort(rng.random((2, count, 1)), axis=0)
        return np.asarray(a[face] * low + b[face] * (high - low) + c[face] * (1 - high))
    if len(scan.points) <= count:
        return scan.points
    return scan.points.take((evenly * len(scan.points)).astype(np.intp), axis=0)


def points_near(scan: Scan, centre: np.ndarray, reach: float, count: int) -> np.ndarray:
    """Those of about `count` points of the scan that lie within `reach` of `centre` along each axis."""
    if scan.faces is not None and len(scan.faces):
        near = (np.abs(scan.points - centre) < 2 * reach).all(axis=1)
        faces = scan.faces[near[scan.faces].any(axis=1)]
        points = surface_points(Scan(scan.points, faces), count // 20) if len(faces) else scan.points[:0]
    else:
        points = scan.points[:: -(-len(scan.points) // count)]
    for axis in np.argsort(-np.ptp(points[::1000], axis=0)) if len(points) else ():  # the longest leaves fewest
        points = points[np.flatnonzero(np.abs(points[:, axis] - float(centre[axis])) < reach)]
    return points
