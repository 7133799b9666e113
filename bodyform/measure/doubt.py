"""How far each value may be out, and why."""

from dataclasses import dataclass, replace
from functools import cache
from math import hypot, sqrt

import numpy as np
from pykdtree.kdtree import KDTree

from bodyform.body.avatar import Avatar
from bodyform.body.model import load_model
from bodyform.body.skeleton import SIDES
from bodyform.files.refusal import Refusal
from bodyform.measure.catalogue import Entry
from bodyform.measure.find import Found
from bodyform.measure.result import Measurement
from bodyform.measure.rules import Reading
from bodyform.measure.skin import Skin
from bodyform.measure.surface import combined

# Set so that 19 values in 20 lie within their uncertainty in benchmarks/accuracy.py and benchmarks/stances.py.
PER_METRE_UNSEEN = 0.2  # error of hidden skin, for each metre from the nearest that was seen
WIDE_GAP = 0.08  # beyond this, that error grows faster than the distance
BARE_OFFSET = 0.01  # bare skin lies this near the fit
BARE_MISFIT = 0.0055  # and the scan of a bare body, on the whole, this near
PER_METRE_MISFIT = 12  # beyond that
LUMP = 0.045  # more than a bra adds: a hand or a bag
TOUCHING = 0.04
WAIST_SEARCH = 0.08  # above and below the narrowest tape
LOST_ARM = 0.55  # even against the body, more of a forearm shows
SUSPECT_ARM = 0.8  # beside a lump, which may be the true forearm
LOST_ARM_REACH = 0.15
REAL_MISFIT = 0.003  # how far a typical real person lies from the fit, at which the catalogue's errors hold
NOISE_SHARE = 0.12
HOPELESS = 3  # times the limit of doubt: such a value is left out

UNSEEN = "the scan misses too much skin there; scan from all sides, with the arms out and the feet apart"
COVERED = "the scan is not shaped like bare skin there; tie hair up, wear close-fitting clothes, keep the hands clear"
VAGUE = "its landmarks cannot be placed within the limit of doubt; raise the limit, or use a tape"
NO_FLOOR = "the scan shows neither the floor nor the feet; scan the whole body"
NO_NAVEL = "the navel hardly shows, and the girth changes fast there; bare the navel, or use a tape"
SKIRT = "a skirt, a dress or a coat hides the body there; wear close-fitting clothes"


@dataclass(frozen=True)
class Evidence:
    """What speaks against a scan. `floor` is how far that may be out, in metres, 19 times in 20.

    The rows of `skin` (3, n) say whether a skirt hides each vertex, and how far it may be out for being unseen and
    for being covered. `misplaced` has, by ring, why its level may be wrong, and how far its girth is then out.
    """

    skin: np.ndarray
    floor: float
    noise: float
    misfit: float
    misplaced: dict[str, tuple[str, float]]


@cache
def _lower_arms() -> tuple[list[np.ndarray], np.ndarray]:
    """Each forearm's vertices, and those of both with the hands."""
    held_by = load_model().held_by
    forearms = [held_by(f"{side}_elbow") for side in SIDES]
    return forearms, held_by(*(f"{side}_{joint}" for side in SIDES for joint in ("elbow", "wrist", "knuckles")))


@cache
def _trunk() -> np.ndarray:
    model = load_model()
    crotch, armpit = model.mean[[model.landmarks["crotch"], model.landmarks["left_armpit"]], 2]
    return np.asarray(~model.arms & (model.mean[:, 2] > crotch) & (model.mean[:, 2] < armpit))


def weigh(found: Found, skin: Skin, clothed: np.ndarray) -> Evidence:
    avatar = found.avatar
    vertices = avatar.vertices.astype(np.float32, order="C")
    gap, covered = _gaps(avatar, vertices), _covering(avatar, vertices)
    unseen = PER_METRE_UNSEEN * gap * np.maximum(1, gap / WIDE_GAP)
    soles = vertices[:, 2] < 0.03
    floor = 0 if found.floor_seen else float(gap[soles].min() + covered[soles].mean())
    misplaced = {
        "navel": (NO_NAVEL, found.navel.doubt * skin.profile.steepness(found.navel.level)),
        "waist": (COVERED, _narrower_beneath(skin, covered)),
    }
    return Evidence(np.array([clothed, unseen, covered]), floor, avatar.noise, avatar.misfit, misplaced)


def _gaps(avatar: Avatar, vertices: np.ndarray) -> np.ndarray:
    """How far each vertex lies from skin that was seen."""
    seen = avatar.seen.copy()
    lumpy = avatar.offsets[_trunk()].max() > LUMP
    for forearm in _lower_arms()[0]:
        # A lost arm may lie across the trunk, and its fit may have taken the trunk's points.
        if seen[forearm].mean() < (SUSPECT_ARM if lumpy else LOST_ARM):
            seen &= KDTree(vertices[forearm]).query(vertices)[0] > LOST_ARM_REACH
    gap = np.zeros(len(vertices))
    if not seen.all():
        gap[~seen] = KDTree(vertices[seen]).query(vertices[~seen])[0]
    return gap


def _covering(avatar: Avatar, vertices: np.ndarray) -> np.ndarray:
    """How far each vertex may lie from the skin, for having been drawn onto something else."""
    model = load_model()
    covered = np.maximum(np.abs(avatar.offsets) - BARE_OFFSET, 0) + avatar.astray
    bulging = np.flatnonzero(~model.arms & (avatar.offsets > BARE_OFFSET / 2))
    if len(bulging):  # beside a forearm or a hand, a bulge is likely a part of it
        touched = bulging[KDTree(vertices[_lower_arms()[1]]).query(vertices[bulging])[0] < TOUCHING]
        covered[touched] += avatar.offsets[touched]
    ribs = _trunk() & (model.mean[:, 2] > model.mean[model.landmarks["navel"], 2])
    if model.areas @ (ribs & (avatar.offsets > LUMP)) > LUMP**2:  # it misleads the search for every level there
        covered[ribs] += LUMP / 4
    return np.asarray(covered)


def _narrower_beneath(skin: Skin, covered: np.ndarray) -> float:
    """How much less the waist may be at another level, where a hand or a belt swells the tape."""
    waist, areas = skin.levels["waist"], load_model().areas[_trunk()]
    levels = waist + np.linspace(-WAIST_SEARCH, WAIST_SEARCH, 9)
    near = np.abs(skin.vertices[_trunk(), 2] - levels[:, None]) < WAIST_SEARCH / 5
    swelling = 2 * np.pi * (near @ (areas * covered[_trunk()])) / (near @ areas + 1e-9)
    girths = np.interp(np.r_[waist, levels], skin.profile.z, skin.profile.girth)
    return float((swelling - np.maximum(girths[1:] - girths[0], 0)).max())


def judged(entry: Entry, readings: list[Reading], evidence: Evidence, limit: float) -> Measurement:
    """The measurement with its uncertainty and standing. Raises Refusal with the reason to leave it out."""
    sides = np.array([evidence.skin.take(beside, axis=1) @ weights for beside, weights in map(_support, readings)])
    skirted, unseen, covered = (sides.sum(axis=0) / len(sides)).tolist()
    if skirted > 0.2:
        raise Refusal("unsupported", SKIRT)
    # The limit is a length, so a value in another unit is judged as a tape half way round the body would be.
    gain = readings[0].gain if entry.unit == "m" else np.pi
    faults = {
        UNSEEN: gain * unseen,
        COVERED: gain * covered + PER_METRE_MISFIT * max(hypot(evidence.misfit, evidence.noise) - BARE_MISFIT, 0),
        NO_FLOOR: evidence.floor * (entry.rule == "height" or "floor" in entry.at),
    }
    if entry.rule == "girth" and entry.at in evidence.misplaced:
        reason, error = evidence.misplaced[entry.at]
        faults[reason] = max(faults.get(reason, 0), error)
    fault = hypot(*faults.values())
    landmarks = entry.error_mm / 1000 * readings[0].slippery * sqrt(evidence.misfit / REAL_MISFIT)
    doubt = hypot(landmarks, fault, gain * NOISE_SHARE * evidence.noise)
    taken = replace(combined(readings), uncertainty=doubt * readings[0].gain / gain)
    if fault > limit / 2:  # a scan's faults have long tails, so they may use only half of the limit
        reason = max(faults, key=faults.__getitem__)
        if fault > HOPELESS * limit:
            raise Refusal("unsupported", reason)
        return replace(taken, standing="doubtful", reason=reason)
    return taken if doubt <= limit else replace(taken, standing="doubtful", reason=VAGUE)


def _support(reading: Reading) -> tuple[np.ndarray, np.ndarray]:
    """The vertices that a reading rests on, and the share of each."""
    if reading.line is None:
        areas = load_model().areas
        return np.arange(len(areas)), areas / areas.sum()
    steps = np.abs(reading.line.points[1:] - reading.line.points[:-1]).sum(axis=1) + 1e-9
    return reading.line.beside, np.convolve(steps, (0.5, 0.5)) / steps.sum()
