"""Standing a body upright: x forward, y left, z up, with the floor at z = 0."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from pykdtree.kdtree import KDTree

from bodyform.scan.planes import THICKNESS, Plane, across, is_real, principal_axes, settled

MOST_LEAN = np.cos(np.radians(25))
SAME_DIRECTION, SURELY_THE_SAME = np.cos(np.radians([8, 3.5]))
HIGHEST_PLATFORM = 0.45
ABOVE_A_MIRROR = 1.4  # with this much of a body above a plane, what lies below is its reflection
SMALLEST_PLATFORM = 0.05  # m² beside the feet
SHORTEST_FOOT = 0.17
MOST_TRADES = 100


@dataclass(frozen=True)
class Stance:
    """The upright frame's axes, as columns, and its origin. `floor` is None where the scan shows none."""

    axes: np.ndarray
    origin: np.ndarray
    floor: Plane | None

    def upright(self, points: np.ndarray) -> np.ndarray:
        """The points above the floor, in the upright frame, as float32."""
        moved = self.axes.T.astype(np.float32) @ points.T - (self.origin @ self.axes).astype(np.float32)[:, None]
        return np.asarray(moved.compress(moved[2] > (self.floor.thickness if self.floor else -np.inf), axis=1).T)


def stances(body: np.ndarray, planes: list[Plane]) -> Iterator[Stance]:
    """Every way that these points (n, 3), in metres, might be standing, the likeliest first, in pairs back to back."""
    axes = principal_axes(body)[1]
    # With the arms straight out, the span can be the longer axis.
    ups = [sign * axes[:, axis].astype(float) for axis in (2, 1) for sign in (1, -1)]
    floors = [_floor_under(body, up, planes) for up in ups]
    order = sorted(range(len(ups)), key=lambda i: (floors[i] is None, i // 2, -_foot_width(body, ups[i])))
    for index in order:
        floor, up = floors[index], ups[index]
        if np.ptp(body @ up) > 0.8 * np.ptp(body @ ups[0]):
            if not floor:
                up = _resting_up(body, up)
                floor = _platform(body, up)
            if floor:
                up, floor = floor.normal, _platform(body, floor.normal) or floor
            yield from _facings(body, up, floor)


def _lowest(body: np.ndarray, up: np.ndarray, within: float) -> np.ndarray:
    z = body @ up.astype(body.dtype)
    return body.compress(z < z.min() + within, axis=0)


def _foot_width(body: np.ndarray, up: np.ndarray) -> float:
    """Two feet spread wider than a head."""
    return float(_lowest(body, up, 0.15).T.var(axis=1).sum())


def _floor_under(body: np.ndarray, up: np.ndarray, planes: list[Plane]) -> Plane | None:
    """The highest of the planes that lie under the feet, turned to face up."""
    floors = []
    for plane in planes:
        if abs(plane.normal @ up) > MOST_LEAN:
            floor = plane.facing(up)
            heights = floor.heights(body)
            if (lowest := heights.min()) < 0.1 and (lowest > -HIGHEST_PLATFORM or heights.max() > ABOVE_A_MIRROR):
                floors.append((lowest, floor))
    return min(floors, key=lambda found: found[0])[1] if floors else None


def _resting_up(body: np.ndarray, up: np.ndarray) -> np.ndarray:
    """Vertical where there is no floor: between the soles' normal, and the line from them to the body's centre.

    That is good to about as much as those two differ, so an axis of the file within that is taken to be the true one.
    Shins with no feet say less.
    """
    feet = _lowest(body, up, 0.12).astype(float)
    if len(feet) > 20:
        spacing = KDTree(feet).query(feet, 4)[0][:, 3]
        feet = feet[spacing < 2.5 * np.median(spacing) + 1e-9]  # one stray would tip the plane
        if (soles := _underside(feet, up)) @ up > MOST_LEAN:
            balance = body.mean(axis=0) - feet.mean(axis=0)
            balance /= np.linalg.norm(balance)
            between = balance + soles * (soles @ balance > SAME_DIRECTION)  # or a foot is lifted or missing
            between /= np.linalg.norm(between)
            flat = feet @ across(up)
            whole = np.ptp(flat @ principal_axes(flat)[1], axis=0).min() > SHORTEST_FOOT
            near = np.clip(whole * soles @ balance, SAME_DIRECTION, SURELY_THE_SAME)
            return np.asarray(np.round(between) if np.abs(between).max() > near else between)
    return np.round(up) if np.abs(up).max() > MOST_LEAN else up


def _underside(points: np.ndarray, up: np.ndarray) -> np.ndarray:
    """The upward normal of the plane on which points (n, 3) would rest, under their centre.

    This is the simplex method: a triangle round the centre trades a corner for the point furthest below its plane.
    SciPy's convex hull gives the same, but takes longer to import than a scan takes to measure.
    """
    frame = np.c_[across(up), up]
    x, y, z = frame.T @ (points - points.mean(axis=0)).T
    places = np.array([np.ones_like(x), x, y])
    corners, heights = np.array([(1.0, 1, 1), (1, -1, 0), (-1, -1, 1.3)]), np.full(3, 1e3)  # far above, at first
    for _ in range(MOST_TRADES):
        plane = np.linalg.solve(corners.T, heights)
        lowest = (z - plane @ places).argmin()
        if z[lowest] - plane @ places[:, lowest] > -1e-9:
            break
        centre, point = np.linalg.solve(corners, np.c_[(1, 0, 0), places[:, lowest]]).T
        traded = (point / np.maximum(centre, 1e-12)).argmax()
        corners[:, traded], heights[traded] = places[:, lowest], z[lowest]
    normal = frame @ (-plane[1], -plane[2], 1)
    return np.asarray(normal / np.linalg.norm(normal))


def _platform(body: np.ndarray, up: np.ndarray) -> Plane | None:
    """The top of a stand that is too small to count as a plane of the scene."""
    low = _lowest(body, up, HIGHEST_PLATFORM)
    z = low @ up
    slab = ((z - z.min()) / (THICKNESS / 2)).astype(int)
    counts = np.convolve(np.bincount(slab, minlength=70), (1, 1))[1:]
    for top in np.flatnonzero(counts[:55] > 1.3 * counts[3:58] + 20)[::-1]:
        plane = settled(Plane(up, up * np.median(z[(slab == top) | (slab == top + 1)]), THICKNESS / 2), low).facing(up)
        above = low.compress(plane.heights(low) > -plane.thickness, axis=0)  # a thin plate has an underside
        if plane.normal @ up > SAME_DIRECTION and is_real(plane, above, SMALLEST_PLATFORM):
            return plane
    return None


def _facings(body: np.ndarray, up: np.ndarray, floor: Plane | None) -> Iterator[Stance]:
    z = body @ up
    ground = floor.point @ up if floor else z.min()
    share = (z - ground) / (z.max() - ground)

    def between(low: float, high: float) -> np.ndarray:
        band = body.compress((share > low) & (share < high), axis=0)
        return band if len(band) > 3 else body

    level = across(up)
    forward = level @ principal_axes(between(0.62, 0.85) @ level)[1][:, 0]
    middle = np.median(between(0.7, 0.8)[::4], axis=0)
    toes_ahead = np.median(between(0.01, 0.03) @ forward) > np.median(between(0.07, 0.11) @ forward)
    for sign in (1, -1) if toes_ahead else (-1, 1):
        axes = np.c_[sign * forward, np.cross(up, sign * forward), up]
        yield Stance(axes, middle + (ground - middle @ up) * up, floor)
