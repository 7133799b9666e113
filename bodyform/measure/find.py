"""Finding the one standing person in a scan, whatever its unit and frame, and fitting an avatar to them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from bodyform.body.avatar import FURTHEST, Avatar, refine
from bodyform.body.fit import Fit, rough_fit
from bodyform.body.model import load_model
from bodyform.body.skeleton import JOINT, SIDES
from bodyform.files.refusal import Refusal
from bodyform.files.units import METRES_PER
from bodyform.measure.dummy import is_dummy
from bodyform.measure.navel import PATCH, Navel, find_navel
from bodyform.scan.clean import extent, likely_scales, split_scene
from bodyform.scan.cloud import Scan, points_near, surface_points
from bodyform.scan.orient import Stance, stances
from bodyform.scan.planes import Plane, off_planes

FEWEST_POINTS = 2000
FEWEST_FACES = 1000  # at 500, the facets cut 3 to 4 cm off the hips
SEARCH_POINTS = 8000
SKIN_POINTS = 41_000  # more are no more accurate
NAVEL_POINTS = 200_000  # of the whole scan, for a dimple that may be 3 mm deep
STATURES = (1.3, 2.25)
ADULT = f"{STATURES[0]:g} to {STATURES[1]:g} m"
LONGEST_PERSON = 2.8  # with a platform, or the arms raised
# Of a rough fit: the share of the points that it leaves unexplained.
CLEAR_FIT, WORST_FIT = 0.13, 0.35
CLEAR_FACING = 0.105  # with no toes to go by, a body fitted back to front can pass for a clear fit
# For a body seen whole. A skirt leaves about 11 mm. A barrel may leave as little, but shows no face, hands or feet.
WORST_MISFIT = 0.016
MOST_BEND = np.radians(30)
HIGHEST_ELBOW = 0.12  # above the shoulder; any higher, and the arms reshape the chest
FLOOR_SLACK = 0.04  # soles further than this from the supposed floor do not stand on it
HOW_TO_STAND = "Scan one person standing upright in close-fitting clothes, feet apart, arms a little out."


@dataclass(frozen=True)
class Found:
    """An avatar, and the cloud (n, 3) that it was fitted to, in the upright frame.

    `placement` (4, 4) takes that frame to the scan's. Where `floor_seen` is false, z = 0 is at the soles.
    """

    avatar: Avatar
    points: np.ndarray
    placement: np.ndarray
    floor_seen: bool
    navel: Navel

    @property
    def stature(self) -> float:
        return float(self.avatar.vertices[load_model().head, 2].max())


@dataclass(frozen=True)
class _Sighting:
    """A rough fit to a thing that holds `share` of a scene, whose points are `(scan - centre) * scale`."""

    centre: np.ndarray
    scale: float
    planes: list[Plane]
    stance: Stance
    share: float
    fit: Fit
    unexplained: float


def find_person(scan: Scan, unit: str | None = None, stature: float | None = None) -> Found:
    """`stature`, in metres, sets the scale. Otherwise `unit` does, or else the one unit that gives an adult."""
    if stature is not None and not _is_adult(stature):
        raise Refusal("bad_stature", f"A stature of {stature:g} m is not an adult's. Give {ADULT}.")
    if scan.faces is not None and 0 < (faces := len(scan.faces)) < FEWEST_FACES:
        raise Refusal(
            "too_few_points", f"The mesh has {faces} triangles, and a body needs {FEWEST_FACES}. Export it more finely."
        )
    sample = surface_points(scan, SEARCH_POINTS)
    if len(sample) < FEWEST_POINTS or not (size := extent(sample)):
        count = len(np.unique(sample, axis=0))
        raise Refusal("too_few_points", f"The scan has {count} points, and a body needs {FEWEST_POINTS}. Scan again.")
    scales = [] if stature else [METRES_PER[unit]] if unit else [] if _normalised(scan, size) else likely_scales(size)
    if (sighting := _sight(scan, sample, scales)) and _is_adult((found := _settle(scan, sighting)).stature):
        return found

    # The person is as tall as the scene, or less by some factor.
    sighting = _sight(scan, sample, 1.7 / size * 1.4 ** np.arange(4))
    height = _settle(scan, sighting).stature / sighting.scale if sighting else 0
    # Where the unit is not to blame, only the poor fit of some wrong size has been found.
    if not sighting or (
        not stature and (sighting.unexplained > 1.3 * CLEAR_FIT or any(_is_adult(height * scale) for scale in scales))
    ):
        raise Refusal(
            "no_person", f"The scan shows no one standing alone in a pose that can be measured. {HOW_TO_STAND}"
        )
    if stature is None:
        raise Refusal(
            "unknown_scale",
            f"The person is {height:.3g} tall in the scan's units, which "
            + (f"in {unit} is not {ADULT}." if unit else "are not known.")
            + " Give their stature with --stature, or the right unit with --unit.",
        )
    return _scaled(_settle(scan, _sight(scan, sample, [stature / height]) or sighting), stature)


def _is_adult(stature: float) -> bool:
    return STATURES[0] <= stature <= STATURES[1]


def _normalised(scan: Scan, size: float) -> bool:
    """Scaled to reach from -1 to 1, which would pass for a person of 2 m."""
    return 1.9 < size <= 2 and bool(np.allclose([scan.points.min(), scan.points.max()], [-1, 1], atol=1e-4))


def _sight(scan: Scan, sample: np.ndarray, scales: Iterable[float]) -> _Sighting | None:
    """The person at the first of the scales that shows one."""
    centre = np.median(sample[::20], axis=0)
    for scale in scales:
        searched = sample
        scene = split_scene(_metres(searched, centre, scale), STATURES[0], LONGEST_PERSON)
        if scene.planes and sum(map(len, scene.things)) < FEWEST_POINTS / 2:  # a room, of which a person is little
            searched = surface_points(scan, 10 * SEARCH_POINTS)
            scene = split_scene(_metres(searched, centre, scale), STATURES[0], LONGEST_PERSON)
        people = []
        for thing in scene.things:
            tried = []
            for stance in stances(thing, scene.planes):
                fitted = rough_fit(stance.upright(thing))
                tried.append(_Sighting(centre, scale, scene.planes, stance, len(thing) / len(searched), *fitted))
                best = min(tried, key=lambda sighting: sighting.unexplained)
                if best.unexplained < (CLEAR_FACING if len(tried) % 2 else CLEAR_FIT):
                    break
            if best.unexplained < WORST_FIT and _upright(best.fit):
                people.append(best)
        if len(people) > 1:
            raise Refusal("several_people", f"The scan shows {len(people)} people. {HOW_TO_STAND}")
        if people:
            return people[0]
    return None


def _metres(points: np.ndarray, centre: np.ndarray, scale: float) -> np.ndarray:
    return np.asarray((np.subtract(points.T, centre[:, None], order="C") * scale).astype(np.float32, copy=False).T)


def _upright(fit: Fit) -> bool:
    bones = ["mid_back", *(f"{side}_{joint}" for side in SIDES for joint in ("hip", "knee"))]
    posed = fit.bones
    shoulders, elbows = (posed.joints[[JOINT[f"{side}_{j}"] for side in SIDES]] for j in ("shoulder", "elbow"))
    straight = posed.rotations[[JOINT[name] for name in bones], 2, 2].min() > np.cos(MOST_BEND)
    return bool(straight and (elbows - shoulders)[:, 2].max() < HIGHEST_ELBOW)


def _squared_up(stance: Stance, fit: Fit) -> tuple[Stance, Fit]:
    """Turn the frame to face the way that the fitted trunk does."""
    forward = fit.bones.rotations[[JOINT["pelvis"], JOINT["mid_back"]], :, 0].sum(axis=0)
    yaw = np.arctan2(forward[1], forward[0])
    turn = np.array([(np.cos(yaw), -np.sin(yaw), 0), (np.sin(yaw), np.cos(yaw), 0), (0, 0, 1)])
    pose, pelvis = fit.pose.copy(), fit.bones.joints[0]
    pose[0, 2] -= yaw  # near enough for a body that hardly leans, and the fit goes on from here
    return replace(stance, axes=stance.axes @ turn), Fit(fit.shape, pose, fit.shift + pelvis @ turn - pelvis)


def _settle(scan: Scan, sighting: _Sighting) -> Found:
    """Fit the avatar to a denser sample of the person."""
    dense = surface_points(scan, round(SKIN_POINTS / sighting.share))
    stance, fit = _squared_up(sighting.stance, sighting.fit)
    x, y, z = columns = stance.upright(off_planes(_metres(dense, sighting.centre, sighting.scale), sighting.planes)).T
    skin = fit.vertices.T
    low, high = skin.min(axis=1) - FURTHEST, skin.max(axis=1) + FURTHEST
    points = columns.compress((x > low[0]) & (x < high[0]) & (y > low[1]) & (y < high[1]) & (z < high[2]), axis=1).T
    avatar, points = refine(fit, points)
    if avatar.misfit > WORST_MISFIT * avatar.seen.mean() ** 2 or not _upright(avatar.fit):
        raise Refusal("no_person", f"What stands in the scan is not shaped like a standing person. {HOW_TO_STAND}")
    if is_dummy(avatar, points):
        raise Refusal(
            "no_person",
            "What stands in the scan has no limbs, or a pole for legs, like a mannequin or a dress form. "
            f"Keep such scans apart from customers'. {HOW_TO_STAND}",
        )

    soles = avatar.vertices[:, 2].min()
    floor_seen = stance.floor is not None and abs(soles) < FLOOR_SLACK
    # The lowest point may be noise or a stray, and unseen soles may be fitted too low; they seldom err together.
    ground = 0.0 if floor_seen else max(soles, 0) if soles > -FLOOR_SLACK else soles
    drop = np.array([0, 0, ground], np.float32)
    fit = replace(avatar.fit, shift=avatar.fit.shift - drop)
    placement = np.eye(4)
    placement[:3] = np.c_[stance.axes, stance.origin + stance.axes @ drop] / sighting.scale
    placement[:3, 3] += sighting.centre
    avatar = replace(avatar, vertices=avatar.vertices - drop, fit=fit)
    return Found(avatar, points - drop, placement, floor_seen, _navel(scan, avatar, placement))


def _navel(scan: Scan, avatar: Avatar, placement: np.ndarray) -> Navel:
    fitted, turn, origin = avatar.vertices[load_model().landmarks["navel"]], placement[:3, :3], placement[:3, 3]
    belly = points_near(scan, turn @ fitted + origin, float(np.linalg.norm(turn @ PATCH)), NAVEL_POINTS)
    return find_navel((belly - origin) @ np.linalg.inv(turn).T, fitted, avatar.misfit)


def _scaled(found: Found, stature: float) -> Found:
    """Take up the last millimetre between the measured stature and the given one."""
    z, seen = found.avatar.vertices[:, 2], found.avatar.seen
    if z[seen].max() < found.stature - FLOOR_SLACK / 2 or z[seen].min() > FLOOR_SLACK:
        raise Refusal(
            "unknown_scale", "A stature cannot scale this scan, as it lacks the feet or the crown. Give --unit."
        )
    factor = stature / found.stature
    avatar = replace(found.avatar, vertices=found.avatar.vertices * factor)
    navel = replace(found.navel, level=found.navel.level * factor)
    return Found(avatar, found.points * factor, found.placement / (factor, factor, factor, 1), found.floor_seen, navel)
