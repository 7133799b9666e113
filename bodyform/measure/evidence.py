"""What speaks against a scan: skin that no sensor saw, things on the skin, and levels that may be misplaced."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from pykdtree.kdtree import KDTree

from bodyform.body.avatar import Avatar
from bodyform.body.model import load_model
from bodyform.body.skeleton import SIDES
from bodyform.measure import hair
from bodyform.measure.feet import ground_doubt
from bodyform.measure.find import Found
from bodyform.measure.limbs import absent
from bodyform.measure.skin import Skin

# Set so that 19 values in 20 lie within their uncertainty in benchmarks/accuracy.py and benchmarks/stances.py.
PER_METRE_UNSEEN = 0.2  # error of hidden skin, for each metre from the nearest that was seen
WIDE_GAP = 0.08  # beyond this, that error grows faster than the distance
MUCH_UNSEEN = 0.17  # and beyond this share of the whole skin, as the fit then has less to go on
BARE_OFFSET = 0.01  # bare skin lies this near the fit
LUMP, LOW_LUMP = 0.045, 0.03  # a hand or a bag: more than a bra adds, and where no bra is
TOUCHING = 0.04
WAIST_SEARCH = 0.08  # above and below the narrowest tape
# Shares of a forearm. Even against the body, more than the first shows. Beside a lump, less than the second is suspect.
LOST_ARM, SUSPECT_ARM, IN_THIN_AIR = 0.55, 0.8, 0.15
LOST_ARM_REACH = 0.15
# A woman's bust points lie at very different heights, so with less relief than this their level may be out by that.
FLAT_BUST, FLAT_BUST_SLIP = 0.002, 0.03


@dataclass(frozen=True)
class Evidence:
    """Each length is how far something may be out, in metres, 19 times in 20.

    The rows of `skin` (4, n) say whether cloth hides each vertex, how densely it was scanned, and how far it may be out
    for being unseen and for being covered. `floor` and `feet` are how far heights may be out for unseen and for
    misshapen feet, and `neck` how far its landmarks may be. `slips` is how far a ring's girth may be out
    because its level hardly shows, and `waist` how much less that girth may be under whatever covers it.
    `absent` (n,) is whether each vertex lies on a part of a limb that is not there.
    """

    skin: np.ndarray
    absent: np.ndarray
    floor: float
    feet: float
    neck: float
    slips: dict[str, float]
    waist: float
    noise: float
    misfit: float


def weigh(found: Found, skin: Skin, clothed: np.ndarray) -> Evidence:
    avatar = found.avatar
    vertices, lost = avatar.vertices.astype(np.float32, order="C"), _lost_forearms(avatar)
    gap, covered = _gaps(avatar, vertices, lost), _covering(avatar, vertices, lost)
    if (neck := hair.neck_doubt(found)) and hair.down_the_back(found):  # no scan tells where it ends
        covered[_trunk(low="navel")] += LUMP / 4
    blindness = max(1, np.average(~avatar.seen, weights=load_model().areas) / MUCH_UNSEEN)
    unseen = PER_METRE_UNSEEN * blindness * gap * np.maximum(1, gap / WIDE_GAP)
    return Evidence(
        np.array([clothed, avatar.density, unseen, covered]),
        absent=absent(avatar),
        floor=0 if found.floor_seen else _floor_doubt(vertices[:, 2], gap, covered),
        feet=ground_doubt(found),
        neck=neck,
        slips=_slips(found, skin),
        waist=_narrower_beneath(skin, covered),
        noise=avatar.noise,
        misfit=avatar.misfit,
    )


def _floor_doubt(z: np.ndarray, gap: np.ndarray, covered: np.ndarray) -> float:
    """Where no floor shows. A body that is fitted again without its long skirt may hover over the supposed one."""
    soles = z < 0.03
    return float(gap[soles].min() + covered[soles].mean() if soles.any() else z.min())


def _slips(found: Found, skin: Skin) -> dict[str, float]:
    flatness = min(max(1 - skin.profile.relief(skin.levels["bust"]) / FLAT_BUST, 0), 1)
    chest = FLAT_BUST_SLIP * flatness * found.avatar.fit.female
    slips = {"navel": found.navel.doubt, "bust": chest, "underbust": chest}
    return {ring: slip * skin.profile.steepness(skin.levels[ring]) for ring, slip in slips.items()}


@cache
def _held_by(*joints: str) -> list[np.ndarray]:
    """These joints' vertices, on each side."""
    return [load_model().held_by(*(f"{side}_{joint}" for joint in joints)) for side in SIDES]


@cache
def _trunk(low: str = "crotch", high: str = "left_armpit") -> np.ndarray:
    """Its vertices between two landmarks."""
    model = load_model()
    z = model.mean[:, 2]
    return np.asarray(~model.arms & (z > z[model.landmarks[low]]) & (z < z[model.landmarks[high]]))


def _lost_forearms(avatar: Avatar) -> list[np.ndarray]:
    """The vertices of each forearm that the fit may have missed."""
    lumpy = avatar.offsets[_trunk()].max() > LUMP or avatar.offsets[_trunk(high="left_underbust")].max() > LOW_LUMP
    return [arm for arm in _held_by("elbow") if avatar.seen[arm].mean() < (SUSPECT_ARM if lumpy else LOST_ARM)]


def _distances(vertices: np.ndarray, of: np.ndarray | slice, to: np.ndarray) -> np.ndarray:
    return np.asarray(KDTree(vertices[to]).query(vertices[of])[0])


def _gaps(avatar: Avatar, vertices: np.ndarray, lost: list[np.ndarray]) -> np.ndarray:
    """How far each vertex lies from skin that was seen. A lost forearm's fit may have taken the trunk's points."""
    seen = avatar.seen.copy()
    for forearm in lost:
        seen &= _distances(vertices, slice(None), forearm) > LOST_ARM_REACH
    gap = np.zeros(len(vertices))
    if not seen.all():
        gap[~seen] = _distances(vertices, ~seen, seen)
    return gap


def _covering(avatar: Avatar, vertices: np.ndarray, lost: list[np.ndarray]) -> np.ndarray:
    """How far each vertex may lie from the skin, for having been drawn onto something else."""
    model, offsets = load_model(), avatar.offsets
    covered = np.maximum(np.abs(offsets) - BARE_OFFSET, 0) + avatar.astray
    if (bulging := ~model.arms & (offsets > BARE_OFFSET / 2)).any():  # beside a forearm or a hand, it is likely that
        arms = np.logical_or(*_held_by("elbow", "wrist", "knuckles"))
        covered[bulging] += offsets[bulging] * (_distances(vertices, bulging, arms) < TOUCHING)
    ribs = _trunk(low="navel")
    if model.areas @ (ribs & (offsets > LUMP)) > LUMP**2:  # it misleads the search for every level there
        covered[ribs] += LUMP / 4
    for forearm in lost:  # if it hangs in thin air, the true one is elsewhere and has dragged the whole fit
        if np.mean(~avatar.seen[forearm] & (_distances(vertices, forearm, ~model.arms) > TOUCHING)) > IN_THIN_AIR:
            covered[_trunk()] += LUMP / 4
    return np.asarray(covered)


def _narrower_beneath(skin: Skin, covered: np.ndarray) -> float:
    """How much less the waist may be at another level, where a hand or a belt swells the tape."""
    waist, areas = skin.levels["waist"], load_model().areas[_trunk()]
    levels = waist + np.linspace(-WAIST_SEARCH, WAIST_SEARCH, 9)
    near = np.abs(skin.vertices[_trunk(), 2] - levels[:, None]) < WAIST_SEARCH / 5
    swelling = 2 * np.pi * (near @ (areas * covered[_trunk()])) / (near @ areas + 1e-9)
    girths = np.interp(np.r_[waist, levels], skin.profile.z, skin.profile.girth)
    return float((swelling - np.maximum(girths[1:] - girths[0], 0)).max())
