"""Limbs that end early, on the person or in the scan. The model has every limb, and would bridge the loss as a hole."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from bodyform.body.avatar import Avatar
from bodyform.body.model import load_model
from bodyform.body.skeleton import JOINT, SIDES

# The joints of an arm and of a leg, and then those of its hand or foot.
LIMBS = ((("shoulder", "elbow"), ("wrist", "knuckles")), (("hip", "knee"), ("ankle",)))
BAND = 0.03  # a limb is looked at in bands this long
ROOT = 0.06  # the shoulder point and the side of the hip lie this near their joints, and count as trunk
SOLE = 0.02  # a booth sees nothing lower
TIP = 4  # bands: fingers and toes, which a fist hides and a scanner often misses
STUMP = 2  # bands above a loss, where the fit blends a stump into the limb that it expects
# Both lie between what simulated people give with and without a limb, with the arms out or against the body.
BLANK = 0.15  # of the usual density of points
WHOLE_END = 0.75  # share seen. A hand that is not there may be fitted onto the hip, whose points cover one side of it.


@dataclass(frozen=True)
class _Limb:
    """Its vertices, their bands from the trunk outward, and each one's share of its band and of the hand or foot."""

    vertices: np.ndarray
    bands: np.ndarray
    of_band: np.ndarray
    of_end: np.ndarray


def absent(avatar: Avatar) -> np.ndarray:
    """Which vertices are not there: a limb ends at its first band without points, unless its hand or foot shows."""
    lost = np.zeros_like(avatar.seen)
    for limb in _limbs():
        if limb.of_end @ avatar.seen[limb.vertices] < WHOLE_END:
            usual = np.average(avatar.density, weights=load_model().areas * avatar.seen)
            blank = np.bincount(limb.bands, limb.of_band * avatar.density[limb.vertices])[:-TIP] < BLANK * usual
            lost[limb.vertices] = blank.any() & (limb.bands >= blank.argmax() - STUMP)
    return lost


@cache
def _limbs() -> list[_Limb]:
    return [_limb(*([f"{side}_{joint}" for joint in part] for part in limb)) for limb in LIMBS for side in SIDES]


def _limb(upper: list[str], end: list[str]) -> _Limb:
    along = _along(upper + end)
    vertices = np.flatnonzero(along > ROOT)
    bands = np.unique(along[vertices] // BAND, return_inverse=True)[1]  # a coarse mesh leaves some with no vertex
    areas = load_model().areas[vertices]
    end_areas = areas * (load_model().held_by(*end) & (load_model().mean[:, 2] > SOLE))[vertices]
    return _Limb(vertices, bands, areas / np.bincount(bands, areas)[bands], end_areas / end_areas.sum())


def _along(names: list[str]) -> np.ndarray:
    """How far down this chain of joints each vertex of the mean body lies; 0 for one that they do not hold."""
    model = load_model()
    joints = (model.joint_weights @ model.mean)[[JOINT[name] for name in names]]
    bones = np.diff(joints, axis=0, append=[model.mean[model.held_by(names[-1])].mean(axis=0)])
    lengths = np.linalg.norm(bones, axis=1)
    along = np.zeros(len(model.mean))
    for index, name in enumerate(names):
        held = model.held_by(name)
        along[held] = lengths[:index].sum() + (model.mean[held] - joints[index]) @ bones[index] / lengths[index]
    return along
