"""Noticing a skirt, a dress or a coat, and fitting the body again without it."""

from dataclasses import replace

import numpy as np
from pykdtree.kdtree import KDTree

from bodyform.body.avatar import refine
from bodyform.body.fit import rough_fit
from bodyform.body.model import load_model
from bodyform.measure.find import Found
from bodyform.measure.skin import Skin

THIGHS, UNDER_THE_SEAT, SEAT, BELLY = (0.36, 0.41), (0.415, 0.435), 0.51, (0.58, 0.63)  # shares of stature
PLUMB = 0.015
SHALLOWEST_GROOVE = 0.01
LEAST_MISFIT = 0.0045
LOWEST_HEM, WAISTBAND = 0.12, 0.04
NARROWING = 0.92  # from bust to waist: cloth that hangs free narrows less


def undressed(found: Found) -> tuple[Found, np.ndarray]:
    """The body fitted to its bare skin alone, and which of its vertices the cloth hides."""
    model = load_model()
    ill_fitting = found.avatar.misfit > LEAST_MISFIT
    if not (_hangs_from_the_seat(found) or _taken_for_walls(found) or (ill_fitting and _bridges_the_thighs(found))):
        return found, np.zeros_like(model.arms)
    skin = Skin(found.avatar.vertices)
    top = skin.levels["waist"]
    bust, waist = np.interp([skin.levels["bust"], top], skin.profile.z, skin.profile.girth)
    if waist > NARROWING * bust:  # it may hang from the chest or the shoulders
        return found, ~model.arms & (model.mean[:, 2] < model.mean[model.landmarks["notch"], 2])
    nearest = KDTree(found.avatar.vertices.astype(np.float32, order="C")).query(np.ascontiguousarray(found.points))[1]
    bare = found.points[model.arms[nearest] | (found.points[:, 2] > top) | (found.points[:, 2] < LOWEST_HEM)]
    # From the start, as the cloth has dragged the landmarks on the chest further than refining brings them back.
    avatar = refine(rough_fit(bare)[0], bare)[0]
    return replace(found, avatar=avatar), ~model.arms & (avatar.vertices[:, 2] < top + WAISTBAND)


def _band(found: Found, shares: tuple[float, float]) -> tuple[np.ndarray, np.ndarray]:
    """How far forward the points between two shares of stature lie, and how far left of the crotch."""
    z, (low, high) = found.points[:, 2], np.multiply(shares, found.stature)
    x, y, _ = found.points.compress((z > low) & (z < high), axis=0).T
    return x, y - found.avatar.vertices[load_model().landmarks["crotch"], 1]


def _strips(found: Found, shares: tuple[float, float]) -> list[np.ndarray]:
    """How far forward a band's points lie, at each centimetre from 9 on the right to 9 on the left."""
    x, y = _band(found, shares)
    return [x[np.abs(y - at) < 0.012] for at in np.arange(-9, 10) / 100]


def _hangs_from_the_seat(found: Found) -> bool:
    """Between the legs and under the buttocks, bare skin lies 5 cm or more in from them. Cloth hangs plumb."""
    x, y = _band(found, UNDER_THE_SEAT)
    between = x[np.abs(y) < 0.02]
    forward, _, z = found.avatar.vertices[~load_model().arms].T
    seat = forward[np.abs(z / found.stature - SEAT) < 0.05].min()
    return bool(np.sum(between < seat + PLUMB) > 2 + len(between) / 15)


def _taken_for_walls(found: Found) -> bool:
    """Flat cloth in front and behind goes with the scene's planes, and leaves only the flanks from belly to thighs."""
    middles = (np.abs(_band(found, band)[1]) < 0.04 for band in (BELLY, THIGHS))
    return all(middle.sum() < len(middle) / 100 for middle in middles)


def _bridges_the_thighs(found: Found) -> bool:
    """Even thighs that touch leave a groove in front and behind, which cloth bridges."""
    strips = _strips(found, THIGHS)
    if not all(map(len, strips[6:13])):  # daylight between the legs, unless flat cloth was taken for walls
        return not all(map(len, _strips(found, BELLY)[6:13]))
    reach = np.array([(np.quantile(strip, 0.85), -np.quantile(strip, 0.15)) for strip in strips if len(strip)])
    grooves = np.minimum(reach[:5].max(axis=0), reach[-5:].max(axis=0)) - reach[3:-3].min(axis=0)
    return bool(grooves.min() < SHALLOWEST_GROOVE)
