"""Noticing a skirt, a dress or a coat, and fitting the body again without it."""

from dataclasses import replace

import numpy as np
from pykdtree.kdtree import KDTree

from bodyform.body.avatar import refine
from bodyform.body.fit import rough_fit
from bodyform.body.model import load_model
from bodyform.measure.find import Found
from bodyform.measure.skin import Skin

BAND = (0.36, 0.41)  # shares of stature
SHALLOWEST_GROOVE = 0.01
LEAST_MISFIT = 0.0045
LOWEST_HEM, BARE_RIBS = 0.12, 0.04
NARROWING = 0.92  # from bust to waist: cloth that hangs free narrows less


def undressed(found: Found) -> tuple[Found, np.ndarray]:
    """The body fitted to its bare skin alone, and which of its vertices the cloth hides."""
    model = load_model()
    if not _wears_skirt(found):
        return found, np.zeros_like(model.arms)
    z, skin = model.mean[:, 2], Skin(found.avatar.vertices)
    bust, waist = np.interp([skin.levels["bust"], skin.levels["waist"]], skin.profile.z, skin.profile.girth)
    if waist > NARROWING * bust:  # it may hang from the chest or the shoulders
        return found, ~model.arms & (z < z[model.landmarks["notch"]])
    hidden = ~model.arms & (z < z[model.landmarks["left_underbust"]] - BARE_RIBS)
    nearest = KDTree(found.avatar.vertices.astype(np.float32, order="C")).query(np.ascontiguousarray(found.points))[1]
    bare = found.points[~hidden[nearest] | (found.points[:, 2] < LOWEST_HEM)]
    # From the start, as the cloth has dragged the landmarks on the chest further than refining brings them back.
    return replace(found, avatar=refine(rough_fit(bare)[0], bare)[0]), hidden


def _wears_skirt(found: Found) -> bool:
    """Even thighs that touch leave a groove in front and behind, which cloth bridges."""
    if found.avatar.misfit < LEAST_MISFIT:
        return False
    x, y, z = found.points.T
    low, high = np.multiply(BAND, found.stature)
    y = y - found.avatar.vertices[load_model().landmarks["crotch"], 1]
    band = (z > low) & (z < high) & (np.abs(y) < 0.12)
    x, y = x[band], y[band]
    strips = [x[np.abs(y - at) < 0.012] for at in np.arange(-9, 10) / 100]
    if not all(map(len, strips[6:13])):  # daylight between the legs
        return False
    reach = np.array([(np.quantile(strip, 0.85), -np.quantile(strip, 0.15)) for strip in strips if len(strip)])
    grooves = np.minimum(reach[:5].max(axis=0), reach[-5:].max(axis=0)) - reach[3:-3].min(axis=0)
    return bool(grooves.min() < SHALLOWEST_GROOVE)
