"""Whether heights start at the soles. The model's feet will stretch into shoes or a low stand, or shrink to a cut."""

import numpy as np

from bodyform.body.avatar import Avatar
from bodyform.body.model import load_model
from bodyform.body.skeleton import JOINT, SIDES
from bodyform.measure.find import Found

ANKLES = [f"{side}_ankle" for side in SIDES]
# As shares of stature. The four real average bodies and 240 of Anny's have insteps of 0.034 to 0.050.
INSTEP_AHEAD, INSTEP_LENGTH, INSTEP_WIDTH = 0.05, 0.02, 0.04
USUAL_INSTEP, LOWEST_INSTEP, HIGHEST_INSTEP = 0.04, 0.027, 0.048
SHIN = 0.13
BARE_FOOT = 0.003  # root mean square: bare feet, even with high insteps, lie nearer the fit


def ground_doubt(found: Found) -> float:
    """How far the supposed floor may lie from bare soles, in metres, to judge by the height of the insteps."""
    stature, bones = found.stature, found.avatar.fit.bones
    low = found.points.compress(found.points[:, 2] < SHIN * stature, axis=0)
    insteps = []
    for ankle in map(JOINT.__getitem__, ANKLES):
        x, y = bones.rotations[ankle, :2, 0] / np.hypot(*bones.rotations[ankle, :2, 0]) / stature
        ahead, aside = np.array([(x, y), (-y, x)]) @ (low[:, :2] - bones.joints[ankle, :2]).T
        z = np.sort(low[(np.abs(ahead - INSTEP_AHEAD) < INSTEP_LENGTH / 2) & (np.abs(aside) < INSTEP_WIDTH / 2), 2])
        insteps.append(z[len(z) * 9 // 10] / stature if len(z) else 0)
    # One foot may be lifted or unseen, so both must be odd. A floor that was seen is right even under missing feet.
    raised = min(insteps) > HIGHEST_INSTEP and _misfit(found.avatar) > BARE_FOOT
    cut = max(insteps) < LOWEST_INSTEP and not found.floor_seen
    return 2 * abs(float(np.mean(insteps)) - USUAL_INSTEP) * stature * (raised or cut)


def _misfit(avatar: Avatar) -> float:
    weights = load_model().areas * load_model().held_by(*ANKLES) * avatar.seen
    return float(np.sqrt(weights @ (avatar.offsets**2 + avatar.astray**2) / (weights.sum() + 1e-9)))
