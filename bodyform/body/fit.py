"""Fitting the model's shape and pose to an upright cloud, by robust Gauss-Newton ICP."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from pykdtree.kdtree import KDTree
from scipy.linalg.lapack import dposv

from bodyform.body.match import Match, nearly_most, thinned, trust, typical
from bodyform.body.mesh import cross, dot, unit
from bodyform.body.model import blend, carried, load_model
from bodyform.body.skeleton import JOINT, MOVES, SIDES, SPREAD, Bones, swing

PATCH = 0.045  # the skin is compared with the scan in patches this wide
# The model's errors are shared by neighbouring patches, so a whole skin tells as much as this many free readings.
INDEPENDENT_READINGS = 600
REACHES = (0.06, 0.04, 0.025, 0.015)  # how far each rough step looks for its points
MOST_ROUGH_STEPS = 16
ROUGH_COMPONENTS = 40  # the rest are finer than a rough fit's points can show
LEAST_ERROR = 0.002  # trusting the skin any closer lets its bulges slide the landmarks
OFF_GENDER = 0.05  # variance left to a shape in the directions that its gender lacks
SETTLED = 0.005
EXPLAINED = 0.025  # a point this far from the skin is a quarter explained
HOPELESS = 0.45


@dataclass(frozen=True)
class Fit:
    shape: np.ndarray
    pose: np.ndarray
    shift: np.ndarray

    @cached_property
    def bones(self) -> Bones:
        return load_model().bones(self.shape, self.pose, self.shift)

    @cached_property
    def maps(self) -> np.ndarray:
        return blend(load_model().skinning, self.bones)

    @cached_property
    def vertices(self) -> np.ndarray:
        return carried(self.maps, load_model().unposed(self.shape))

    @property
    def female(self) -> bool:
        """Whether the shape is more like the model's women than its men."""
        women, men = (prior.distance(self.shape) for prior in _priors()[1])
        return women < men


@dataclass(frozen=True)
class _Patches:
    """The model at one vertex in each patch. `of` gives every vertex's patch."""

    of: np.ndarray
    areas: np.ndarray
    mean: np.ndarray
    normals: np.ndarray  # (3, patches)
    components: np.ndarray  # (coefficients, 3, patches)
    skinning: np.ndarray
    moved: np.ndarray  # (joints, patches): the share of a joint's turn that each patch follows


@cache
def _patches() -> _Patches:
    model = load_model()
    areas, normals = model.areas, model.normals
    where = np.c_[model.mean, 0.7 * PATCH * normals].astype(np.float32)  # the two sides of a hand are two patches
    tree, free, chosen = KDTree(where), np.ones(len(where), bool), []
    distances, near = tree.query(where, k=48, distance_upper_bound=PATCH)
    for vertex in np.argsort(-areas):
        if free[vertex]:
            chosen.append(vertex)
            free[near[vertex][distances[vertex] < 0.9 * PATCH]] = False
    of = KDTree(where[chosen]).query(where)[1].astype(np.intp)
    return _Patches(
        of,
        np.bincount(of, areas) / areas.sum(),
        model.mean[chosen],
        normals[chosen].T.astype(np.float32),
        np.ascontiguousarray(model.components[:, chosen].transpose(0, 2, 1)),
        model.skinning[chosen],
        MOVES @ model.skinning[chosen].T,
    )


@dataclass(frozen=True)
class _Prior:
    """A Gaussian over shapes."""

    mean: np.ndarray
    precision: np.ndarray

    def distance(self, shape: np.ndarray) -> float:
        return float((shape - self.mean) @ self.precision @ (shape - self.mean))


@cache
def _priors() -> tuple[_Prior, list[_Prior]]:
    """For anyone, and for each gender. A gender's own keeps the bust points from sliding on a flat chest."""
    model = load_model()
    anyone = _Prior(np.zeros(len(model.components)), np.eye(len(model.components)))
    precisions = np.linalg.inv(model.gender_covariances + OFF_GENDER * anyone.precision)
    return anyone, list(map(_Prior, model.gender_means, precisions))


class _Posed:
    """The patches of a fit, and the step that best moves them along given normals."""

    def __init__(self, fit: Fit, free: int, normals: np.ndarray | None = None) -> None:
        """Only the first `free` of the shape's coefficients change."""
        patches = _patches()
        self.fit, self.bones, self.free = fit, fit.bones, free
        self.maps = blend(patches.skinning, self.bones)
        offsets = fit.shape.astype(np.float32) @ patches.components.reshape(len(fit.shape), -1)
        self.points = np.ascontiguousarray(carried(self.maps, patches.mean + offsets.reshape(3, -1).T))
        self.normals = unit(np.einsum("ijn,jn->in", self.maps[:, :3], patches.normals)) if normals is None else normals

    def _jacobian(self) -> np.ndarray:
        """How each patch moves along its normal with the shape, the pose and the shift: (unknowns, patches)."""
        patches, bones, normals = _patches(), self.bones, self.normals
        unturned = np.einsum("ijn,in->jn", self.maps[:, :3], normals)
        by_shape = np.einsum("cjn,jn->cn", patches.components[: self.free], unturned)
        joint_moves = (swing(bones.rotations) @ load_model().joint_components[..., : self.free]).astype(np.float32)
        followed = (patches.moved[:, None, :] * normals).reshape(SPREAD.size, -1)
        by_shape += np.ascontiguousarray(joint_moves.reshape(SPREAD.size, -1).T) @ followed
        axes = bones.axes.transpose(0, 2, 1).reshape(-1, 3)
        screws = np.r_[axes.T, cross(np.repeat(bones.joints, 3, axis=0).T, axes.T)].T.astype(np.float32)
        by_pose = screws @ np.concatenate([cross(self.points.T, normals), normals])
        return np.concatenate([by_shape, by_pose * np.repeat(patches.moved, 3, axis=0), normals])

    def step(self, weights: np.ndarray, pulls: np.ndarray, error: float, prior: _Prior) -> Fit:
        """`weights` is each patch's summed trust, `pulls` its summed residuals, and `error` a residual's size."""
        fit, areas = self.fit, _patches().areas
        # Skin counts by its area once it is seen, however densely.
        scale = INDEPENDENT_READINGS / error**2 * areas / (weights + 0.3 * areas * weights.sum() + 1e-9)
        root = np.sqrt(weights * scale).astype(np.float32)
        jacobian = self._jacobian()
        gradient = jacobian @ (pulls * scale).astype(np.float32)
        jacobian *= root
        hessian = (jacobian @ jacobian.T).astype(float)
        count, stiffness = self.free, SPREAD.ravel() ** -2
        hessian[np.diag_indices_from(hessian)] += 1 + hessian.diagonal() / 1000  # damping
        hessian[:count, :count] += prior.precision[:count, :count]
        hessian[count:-3, count:-3] += np.diag(stiffness)
        gradient[:count] -= prior.precision[:count] @ (fit.shape - prior.mean)
        gradient[count:-3] -= stiffness * (fit.pose - load_model().standard_pose).ravel()
        shape, pose, shift = np.split(dposv(hessian, gradient)[1], (count, -3))
        shape = np.r_[fit.shape[:count] + shape, fit.shape[count:]]
        return Fit(shape, fit.pose + pose.reshape(-1, 3), fit.shift + shift)


def _first_guess(points: np.ndarray) -> Fit:
    """The average body of the cloud's height, with each arm along the line that passes most points."""
    model = load_model()
    crown = model.mean[:, 2].argmax()
    growth = model.components[:, crown, 2].astype(float)
    stature = points[np.abs(points[:, 1]) < 0.15, 2].max(initial=1.0)
    shape, pose = growth * (stature - model.mean[crown, 2]) / (growth @ growth), model.standard_pose.copy()
    joints = model.bones(shape, np.zeros_like(pose), np.zeros(3)).joints
    shift = np.array([-joints[JOINT["upper_back"], 0] - 0.03, 0, 0])
    out, ahead = np.radians(np.mgrid[6:170:6, -15:50:8]).reshape(2, -1)
    for side, sign in zip(SIDES, (1, -1), strict=True):
        shoulder, elbow = joints[[JOINT[f"{side}_shoulder"], JOINT[f"{side}_elbow"]]]
        spokes = points[points[:, 1] * sign > shoulder[1] * sign] - (shoulder + shift).astype(np.float32)
        lines = np.c_[np.sin(ahead), sign * np.cos(ahead) * np.sin(out), -np.cos(ahead) * np.cos(out)]
        along = lines.astype(np.float32) @ spokes.T
        passed = ((spokes**2).sum(axis=1) - along**2 < 0.07**2) & (along > 0.1) & (along < 0.42 * stature)
        best = lines[(passed @ (0.03 + np.abs(spokes[:, 1]))).argmax()] - (0.1, 0, 0)  # the forearm bends forward
        axis = np.cross(elbow - shoulder, best)
        pose[JOINT[f"{side}_shoulder"]] = axis / np.linalg.norm(axis)
        pose[JOINT[f"{side}_shoulder"]] *= np.arctan2(np.linalg.norm(axis), (elbow - shoulder) @ best)
    return Fit(shape, pose, shift)


def rough_fit(points: np.ndarray) -> tuple[Fit, float]:
    """A fit to float32 points (n, 3) of one upright body, and the share of them that it does not explain."""
    points = thinned(points, 1100)
    fit, columns, cloud = _first_guess(points), np.ascontiguousarray(points.T), KDTree(points)
    before = np.empty(0)
    for count in range(MOST_ROUGH_STEPS):
        reach = REACHES[min(count, len(REACHES) - 1)]
        posed = _Posed(fit, ROUGH_COMPONENTS)
        distances, patch = KDTree(posed.points).query(points)
        heights = dot(columns - posed.points.T.take(patch, axis=1), posed.normals.take(patch, axis=1))
        residuals = np.maximum(np.abs(heights), distances - PATCH)
        unexplained = 1 - float(trust(residuals, EXPLAINED).mean())
        if count >= len(REACHES) and (
            unexplained > HOPELESS or nearly_most(dot((posed.points - before).T, posed.normals), 0.98) < SETTLED
        ):
            break
        trusted = trust(residuals, 2 * reach)
        weights, pulls = (np.bincount(patch, v, len(posed.points)) for v in (trusted, trusted * heights))
        if count < len(REACHES) - 1:  # a limb that no point has chosen must go and find its own
            distances, nearest = cloud.query(posed.points)
            trusted = 0.5 * trust(distances, 2 * reach)
            weights += trusted
            pulls += trusted * dot(columns.take(nearest, axis=1) - posed.points.T, posed.normals)
        before, fit = posed.points, posed.step(weights, pulls, reach, _priors()[0])
    return fit, unexplained


def closer(fit: Fit, found: Match) -> Fit:
    """Improve a fit, given the match of a cloud to its skin's own triangles.

    Their normals steer it. The mean body's would take a bulge on a flat chest for a breast, and slide the bust to it.
    """
    trusted = trust(found.heights, 0.004 + 4 * max(typical(found.heights), 0.001))
    patch, count = _patches().of.take(found.vertices[0]), len(_patches().areas)
    weights, pulls, *facing = (np.bincount(patch, trusted * v, count) for v in (1, found.heights, *found.normals))
    error = max(typical(pulls[weights > 1] / weights[weights > 1]), LEAST_ERROR)
    posed = _Posed(fit, len(fit.shape), (facing / (weights + 1e-9)).astype(np.float32))
    return posed.step(weights, pulls, error, _priors()[1][not fit.female])
