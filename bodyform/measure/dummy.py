"""Telling a person from a mannequin, a dress form or a barrel.

The model fits such a trunk closely: it sinks its arms into the flanks, and hangs its legs in the air or round the
stand, where they add no misfit. So a person must show a limb, and nobody stands on a pole.
"""

from functools import cache

import numpy as np

from bodyform.body.avatar import Avatar
from bodyform.body.match import thinned
from bodyform.body.model import load_model
from bodyform.body.skeleton import JOINT, SIDES

# Each limit lies between what simulated people and the things in test/missing_parts.py give.
WHOLE_FOREARM = 0.8  # share seen. One that is sunk into a flank takes its points, and has up to 0.7.
ELBOWS_APART = 0.12  # share of stature. Arms against the body have 0.15, and a body shrunk into a post 0.04.
LEGS_APART = 0.06  # share of stature. Legs that touch have 0.07, and two wrapped in one column less.
WHOLE_SHINS = 0.93  # share seen. Two that are apart inside one column have up to 0.9.
PART_OF_THE_LEGS, BARE_LEGS = 0.3, 0.0025  # share seen and misfit: enough for half a scan, or one cut at the knees
POLE = 0.03  # radius. A thin knee has 0.045.
ROUND_THE_KNEES, FEWEST_ON_A_POLE = 0.1, 10
ELBOWS, KNEES, ANKLES = ([JOINT[f"{side}_{joint}"] for side in SIDES] for joint in ("elbow", "knee", "ankle"))


def is_dummy(avatar: Avatar, points: np.ndarray) -> bool:
    """Whether the points (n, 3) that an avatar was fitted to show no limb, or a pole in place of legs."""
    *forearms, shins, legs = _limbs() @ avatar.seen.astype(np.float32)
    an_arm = max(forearms) > WHOLE_FOREARM and _apart(avatar, ELBOWS) > ELBOWS_APART
    return _on_a_pole(avatar, points) or not (an_arm or _two_legs(avatar, shins, legs))


@cache
def _limbs() -> np.ndarray:
    """Each vertex's share of the left forearm, the right, the shins, and the legs from mid-thigh to ankle: (4, n)."""
    model = load_model()
    shins = model.held_by("left_knee", "right_knee")
    mid_thigh = model.mean[[model.landmarks["crotch"], model.landmarks["left_kneecap"]], 2].mean()
    thighs = model.held_by("left_hip", "right_hip") & (model.mean[:, 2] < mid_thigh)
    areas = np.array([model.held_by("left_elbow"), model.held_by("right_elbow"), shins, shins | thighs]) * model.areas
    return np.asarray(areas / areas.sum(axis=1, keepdims=True), np.float32)


def _apart(avatar: Avatar, *pairs: list[int]) -> float:
    """How far these left joints lie to the left of the right ones, as a share of stature."""
    left, right = avatar.fit.bones.joints[pairs, 1].mean(axis=0)
    return float((left - right) / np.ptp(avatar.vertices[:, 2]))


def _two_legs(avatar: Avatar, shins_seen: float, legs_seen: float) -> bool:
    """Side by side, and either seen all round or shaped like bare legs where they are seen."""
    bare = legs_seen > PART_OF_THE_LEGS and _limbs()[-1] @ (avatar.seen * avatar.offsets**2) < legs_seen * BARE_LEGS**2
    return bool(_apart(avatar, KNEES, ANKLES) > LEGS_APART and (shins_seen > WHOLE_SHINS or bare))


def _on_a_pole(avatar: Avatar, points: np.ndarray) -> bool:
    few = thinned(points, 4000)
    band = few[np.abs(few[:, 2] - avatar.fit.bones.joints[KNEES, 2].mean()) < ROUND_THE_KNEES, :2]
    if len(band) < FEWEST_ON_A_POLE:
        return False
    middle = np.sort(band, axis=0)[len(band) // 2]
    return bool(np.mean(np.hypot(*(band - middle).T) < POLE) > 2 / 3)
