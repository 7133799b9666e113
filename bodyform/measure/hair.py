"""Noticing loose hair. The fit grows into it, so its distance from the fit alone gives little away."""

from functools import cache

import numpy as np

from bodyform.body.model import load_model
from bodyform.measure.find import Found
from bodyform.measure.skin import CHIN

ON_THE_YOKE = 0.009  # root mean square. Bare skin has up to 3 mm there, and a ponytail 5 to 12.
ON_THE_NAPE, DEEP_NECK = 0.003, 0.082  # a mean offset, and a share of stature: a bare neck may pass either, not both
UNDER_THICK_HAIR, UNDER_THIN_HAIR = 0.045, 0.015
BESIDE_A_PONYTAIL = (0.035, 0.06)  # from the spine
BAND, SHALLOWEST_NAPE = 0.02, 0.02
RIDGE = 0.001


def neck_doubt(found: Found) -> float:
    """How far the neck's landmarks may be out, as the fit puts the neck inside any hair on it. A bare neck gives 0."""
    if _mean(found.avatar.offsets**2, "yoke") > ON_THE_YOKE**2:
        return UNDER_THICK_HAIR
    depth = np.linalg.norm(_mark(found, "throat") - _mark(found, "back_of_neck"))
    hairy = _mean(found.avatar.offsets, "nape") > ON_THE_NAPE and depth > DEEP_NECK * found.stature
    return UNDER_THIN_HAIR if hairy else 0


def down_the_back(found: Found) -> bool:
    """Whether hair that is on the neck hangs on, wider than a ponytail, and fills the groove between the blades."""
    ridge = _mean(found.avatar.offsets, "spine") - _mean(found.avatar.offsets, "blades")
    return ridge > RIDGE and _nape_hollow(found) < SHALLOWEST_NAPE


def _nape_hollow(found: Found) -> float:
    """How far the scan's back falls in from a straight edge, anywhere between the brow and the armpits."""
    x, y, z = found.points.T
    aside = np.abs(y - _mark(found, "nape")[1])
    strip = (aside > BESIDE_A_PONYTAIL[0]) & (aside < BESIDE_A_PONYTAIL[1])
    levels = np.arange(_mark(found, "left_armpit")[2], _mark(found, "brow")[2], BAND)
    bands = [x[strip & (np.abs(z - level) < BAND)] for level in levels]
    back = np.array([np.quantile(band, 0.1) for band in bands if len(band)])
    spans = range(1, (len(back) + 1) // 2)
    return max(((back[n:-n] - (back[: -2 * n] + back[2 * n :]) / 2).max() for n in spans), default=0.0)


def _mark(found: Found, name: str) -> np.ndarray:
    return np.asarray(found.avatar.vertices[load_model().landmarks[name]])


def _mean(values: np.ndarray, region: str) -> float:
    within = _regions()[region]
    return float(np.average(values[within], weights=load_model().areas[within]))


@cache
def _regions() -> dict[str, np.ndarray]:
    """The yoke is the neck, with the back and chest above the armpits."""
    model = load_model()
    x, y, z = model.mean.T
    level = {name: z[vertex] for name, vertex in model.landmarks.items()}
    behind_the_chin = x < x[model.landmarks["throat"]] + CHIN
    rear = ~model.arms & (model.normals[:, 0] < -0.3)
    upper_back = rear & (z > level["left_bust_point"]) & (z < level["left_arm_crease"])
    return {
        "yoke": (z > level["left_armpit"]) & (z < level["back_of_neck"]) & behind_the_chin & (np.abs(y) < 0.12),
        "nape": rear & (z > level["nape"] - 0.03) & (z < level["back_of_neck"] + 0.04),
        "spine": upper_back & (np.abs(y) < 0.025),
        "blades": upper_back & (np.abs(y) > 0.06) & (np.abs(y) < 0.14),
    }
