"""The avatar: the fitted model, with its skin drawn onto the scan beyond what the components can express."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy import sparse

from bodyform.body.fit import Fit, closer
from bodyform.body.match import Match, by_cell, match, nearly_most, thinned, trust, typical
from bodyform.body.mesh import dot, unit, vertex_normals
from bodyform.body.model import carried, load_model
from bodyform.body.skeleton import SIDES

# Weights of the terms that hold the offsets back. These and the firmnesses were tuned with benchmarks/avatar.py.
EDGE, NORMAL, SMOOTH = 0.05, 1.0, 2e-4
FIRM, SUPPLE = 2e-5, 2e-6  # for each point: while the skin travels, and in the last pass
AGAINST_NOISE = 0.08
MOST_PASSES = 5
CLOSED, BUST_CLOSED = 0.0018, 0.004  # a fit that moves less has found its landmarks, of which the bust's come last
QUIET, QUIET_POINTS = 0.0018, 20_000  # where the points lie this near the skin, more of them add nothing
FIRST_REACH, LAST_REACH = 0.03, 0.012
SEEN = 0.15  # of the usual density of points
FURTHEST = 0.09  # hair stands up to 8 cm off the model


@dataclass(frozen=True)
class Avatar:
    """`vertices` (n, 3) as scanned, in the upright frame. The rest is the evidence for them.

    `offsets` (n,) is how far each lies outside the fit. `seen` (n,) is whether the scan covers the skin round each, and
    `density` (n,) its own points as a share of the usual. `astray` (n,) is the mean distance of the points there that
    are no part of the skin, and `noise` the scatter of the others.
    """

    vertices: np.ndarray
    fit: Fit
    offsets: np.ndarray
    seen: np.ndarray
    density: np.ndarray
    astray: np.ndarray
    noise: float

    @property
    def shape(self) -> np.ndarray:
        return self.fit.shape

    @property
    def misfit(self) -> float:
        """The root mean square of the offsets on the seen skin of trunk and limbs: about 3 mm for a real person."""
        weights = _fleshy_areas() * self.seen
        return float(np.sqrt(weights @ self.offsets**2 / weights.sum()))

    def relaxed_vertices(self) -> np.ndarray:
        """The same body with its arms in the standard pose."""
        model, fit = load_model(), self.fit
        detail = np.einsum("ijn,in->nj", fit.maps[:, :3], (self.vertices - fit.vertices).T.astype(np.float32))
        return carried(replace(fit, pose=model.relaxed(fit.pose)).maps, model.unposed(fit.shape) + detail)


@cache
def blur() -> sparse.csr_matrix:
    """Averages a value of each vertex with its neighbours'."""
    edges = load_model().edges
    links = sparse.coo_matrix((np.ones(edges.size), (edges.ravel(), edges[:, ::-1].ravel()))) + sparse.eye(
        edges.max() + 1
    )
    return sparse.csr_matrix(links.multiply(1 / links.sum(axis=1)), dtype=np.float32)


@cache
def _fleshy_areas() -> np.ndarray:
    ends = [f"{side}_{joint}" for side in SIDES for joint in ("wrist", "knuckles", "ankle")]
    return np.asarray(load_model().areas * ~load_model().held_by("head", *ends))


@cache
def _stiffness() -> sparse.csr_matrix:
    """The energy of offsets along the normals.

    An edge stretches where its ends move out along normals that differ, and the normal tilts where they move by
    different amounts. Smoothness is the square of the Laplacian.
    """
    model = load_model()
    start, end = model.edges.T
    normals = (blur() @ model.normals).T
    rows = np.repeat(np.arange(len(start)), 2)
    difference = sparse.csr_matrix((np.tile((1.0, -1.0), len(start)), (rows, model.edges.ravel())))
    parting = 1 - dot(unit(normals[:, start]), unit(normals[:, end]))
    stretch = abs(difference).T @ sparse.diags(parting / 2) @ abs(difference)
    tilt = difference.T @ difference
    bending = tilt @ sparse.diags(1 / np.maximum(model.areas, 2e-4)) @ tilt
    return sparse.csr_matrix(EDGE * stretch + NORMAL * tilt + SMOOTH * bending, dtype=np.float32)


@cache
def _diagonal() -> np.ndarray:
    return np.asarray(_stiffness().diagonal())


def _solve(weights: np.ndarray, pulls: np.ndarray) -> np.ndarray:
    """Eight steps of preconditioned conjugate gradients. SciPy's spends longer round a step than on it."""
    scale = 1 / (weights + _diagonal())
    offsets, direction = np.zeros_like(pulls), pulls * scale
    left = pulls @ direction
    for _ in range(8):
        pushed = _stiffness() @ direction + weights * direction
        stride = left / (direction @ pushed + 1e-30)
        offsets += stride * direction
        pulls = pulls - stride * pushed
        eased = pulls * scale
        left, before = pulls @ eased, left
        direction = eased + left / (before + 1e-30) * direction
    return offsets


def _pull(found: Match, offsets: np.ndarray, reach: float, firmness: float) -> np.ndarray:
    """How much further to move each vertex toward its points."""
    noise = max(typical(found.heights), 0.0005)
    firmness = firmness * len(found.heights) + AGAINST_NOISE * (noise / max(typical(offsets), 0.001)) ** 2
    moved = np.zeros_like(offsets)
    for _ in range(2):
        heights = found.heights - found.spread(moved)
        trusted = trust(heights, reach + 4 * noise) / np.float32(firmness)
        pulls = found.gather(trusted * heights) - _stiffness() @ (offsets + moved)
        moved += _solve(found.gather(trusted), pulls)
    return moved


def _closed(step: np.ndarray) -> bool:
    bust_rise = step[load_model().landmarks["left_bust_point"], 2]
    return bool(nearly_most(np.linalg.norm(thinned(step, 500), axis=1), 0.5) < CLOSED and abs(bust_rise) < BUST_CLOSED)


def refine(fit: Fit, points: np.ndarray) -> tuple[Avatar, np.ndarray]:
    """Close a rough fit on float32 points (n, 3), then move each vertex along its normal onto them.

    Gives the avatar, and the points that lie near it.
    """
    points = by_cell(points)
    fit, few = closer(fit, match(fit.vertices, thinned(points, 2500))), thinned(points, 6000)
    for _ in range(MOST_PASSES):
        before, found = fit.vertices, match(fit.vertices, few)
        fit = closer(fit, found)
        if _closed(fit.vertices - before):
            break
    vertices = fit.vertices
    directions = unit((blur() @ vertex_normals(vertices, load_model().faces)).T).T.astype(np.float32)
    # That last step was small, so the points still lie over the same faces.
    found = replace(found, heights=found.heights - found.spread(dot((vertices - before).T, directions.T)))
    offsets, reach = np.zeros(len(vertices), np.float32), FIRST_REACH
    for _ in range(MOST_PASSES):
        moved = _pull(found, offsets, reach, FIRM)
        offsets += moved
        reach = min(0.8 * reach, 2 * nearly_most(moved, 0.995))
        if reach < LAST_REACH:
            break
        found = match(vertices + offsets[:, None] * directions, few)
    if typical(found.heights) < QUIET:
        points = thinned(points, QUIET_POINTS)
    found = match(vertices + offsets[:, None] * directions, points)
    moved = _pull(found, offsets, 0.005, SUPPLE)
    offsets += moved

    apart = np.abs(found.heights - found.spread(moved))
    noise = typical(apart)
    near = apart < 0.005 + 3 * noise
    on_skin, off_skin = found.gather(near), found.gather(apart * (~near & (apart < FURTHEST)))
    usual = load_model().areas * on_skin.sum() / load_model().areas.sum()
    density = on_skin / (usual + 1e-9)
    density /= np.median(density[usual > usual.mean()]) + 1e-9  # a mesh's own vertices crowd into the face and hands
    on_skin, off_skin, usual = (blur() @ (blur() @ np.c_[on_skin, off_skin, usual])).T
    skin = (vertices + offsets[:, None] * directions).astype(float)
    avatar = Avatar(skin, fit, offsets, on_skin > SEEN * usual, density, off_skin / np.maximum(on_skin, usual), noise)
    return avatar, points.compress(apart < FURTHEST, axis=0)
