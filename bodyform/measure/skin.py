"""The named rings and points of a body in the model's topology, where tapes lie, start and end."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from bodyform.body.mesh import unit, vertex_normals
from bodyform.body.model import load_model
from bodyform.body.skeleton import JOINT, SIDES
from bodyform.files.refusal import Refusal
from bodyform.measure.levels import SLIP, Profile, profile_at, trunk_levels, trunk_profile
from bodyform.measure.tape import UP, arc, cut, hull, outlines
from bodyform.scan.planes import across

CHIN = 0.012  # further forward than this of the throat
COLLARBONE = 0.002  # further out than this of the side of the neck
NECK_RISES, FLARED = np.linspace(0, 0.012, 5), 1.05  # on a short neck, the tape rises clear of the shoulders
MIDLINE = 0.0005
THIGH_BELOW_CROTCH = 0.02
# Ring: the limb, the bone's two joints, the stretch searched as shares of the bone, and the girth that wins there.
LIMB_RINGS = {
    "calf": ("leg", "knee", "ankle", (0.2, 0.5), np.argmax),
    "ankle": ("leg", "knee", "ankle", (0.7, 0.95), np.argmin),
    "upper_arm": ("arm", "shoulder", "elbow", (0.5, 0.5), None),
    "elbow": ("arm", "shoulder", "wrist", None, None),
    "forearm": ("arm", "elbow", "wrist", (0.15, 0.45), np.argmax),
    "wrist": ("arm", "elbow", "wrist", (0.8, 1.02), np.argmin),
}


@dataclass(frozen=True)
class Line:
    """Points (n, 3) of a tape, and the vertex that each one rests beside."""

    points: np.ndarray
    beside: np.ndarray

    def __getitem__(self, which: np.ndarray | list[Any]) -> "Line":
        return Line(self.points.take(which, axis=0), self.beside.take(which))


def joined(*lines: Line) -> Line:
    return Line(np.concatenate([line.points for line in lines]), np.concatenate([line.beside for line in lines]))


@cache
def regions() -> dict[str, np.ndarray]:
    """For each region that a tape may touch, which vertices belong to it."""
    model = load_model()
    x, y, z = model.mean.T
    mark = {name: z[vertex] for name, vertex in model.landmarks.items()}
    throat, side_neck = x[model.landmarks["throat"]], y[model.landmarks["left_side_neck"]]
    found = {
        "trunk": ~model.arms & (z > mark["crotch"] - 0.1) & (z < mark["notch"]),
        "shoulders": ~model.held_by("head") & (z > mark["left_bust_point"]),
        "head": model.head,
        "neck": (z > mark["notch"]) & (x < throat + CHIN) & (np.abs(y) < side_neck + COLLARBONE),
        "midline": (np.abs(y) < MIDLINE) & (z < mark["back_of_neck"]),
    }
    for side, out in zip(SIDES, (1, -1), strict=True):
        found[f"{side}_arm"] = (model.parts == f"{side}_arm") & ~model.held_by(f"{side}_knuckles")
        found[f"{side}_leg"] = ~model.arms & (y * out > -MIDLINE) & (z < mark["navel"])
    return found | {"body": ~model.arms, "all": np.ones_like(model.arms)}


@cache
def _edges(*names: str) -> np.ndarray:
    edges = load_model().edges
    return edges[np.any([regions()[name] for name in names], axis=0)[edges].all(axis=1)]


@cache
def _outward() -> np.ndarray:
    model = load_model()
    return vertex_normals(model.surface(np.zeros(len(model.components))), model.faces)


class Skin:
    """Vertices in the upright frame, and the navel's level if a scan showed it. Each ring is found when asked for."""

    def __init__(self, vertices: np.ndarray, navel: float | None = None) -> None:
        self.vertices = np.ascontiguousarray(vertices, dtype=float)
        self._navel = navel
        self._rings: dict[str, Line] = {}

    @cached_property
    def _joints(self) -> np.ndarray:
        return np.asarray(load_model().joint_weights @ self.vertices.astype(np.float32), float)

    @cached_property
    def profile(self) -> Profile:
        return trunk_profile(self.vertices, _edges("trunk"), self._height("crotch"), self._height("bust_point"))

    @cached_property
    def levels(self) -> dict[str, float]:
        """The height of each of the trunk's rings."""
        found = trunk_levels(
            self.profile, float(self.point("crown").points[0, 2]), *map(self._height, ("underbust", "bust_point"))
        )
        return found | {"navel": self._navel or self._height("navel"), "high_hip": self._height("hip_bone")}

    def steepness(self, ring: str, level: float) -> float:
        """The most that the head's or a trunk ring's girth changes for each metre that it slips."""
        if ring == "head":
            return profile_at(self.vertices, _edges("head"), level + np.array([-SLIP, 0, SLIP])).steepness(level)
        return self.profile.steepness(level)

    def _height(self, landmark: str) -> float:
        marks = load_model().landmarks
        return float(self.vertices[[marks.get(f"{side}_{landmark}") or marks[landmark] for side in SIDES], 2].mean())

    def _section(self, edges: np.ndarray, origin: np.ndarray, normal: np.ndarray, least: int) -> Line:
        points, crossed = cut(self.vertices, edges, origin, normal)
        if len(points) < least:
            raise Refusal("no_tape", "the tape finds no skin to lie on there; scan the person standing upright")
        return Line(points, crossed[:, 0])

    def ring(self, name: str) -> Line:
        """The closed, taut tape of that name, such as `waist` or `left_calf`."""
        if name not in self._rings:
            edges, origin, normal = self._plane(name)
            section = self._section(edges, origin, normal, 6)
            touched = hull(section.points, normal)
            self._rings[name] = section[np.append(touched, touched[0])]
        return self._rings[name]

    def _plane(self, name: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        side, _, ring = name.partition("_")
        if name == "head":
            return _edges("head"), self.point("brow").points[0], UP
        if name == "neck":
            throat, back = (self.point(mark).points[0] for mark in ("throat", "back_of_neck"))
            axis = unit(np.array([[back[2] - throat[2]], [0], [throat[0] - back[0]]]))[:, 0]
            girths = self._girths(_edges("neck"), throat, axis, NECK_RISES)
            return _edges("neck"), throat + NECK_RISES[np.argmax(girths < FLARED * girths.min())] * axis, axis
        if side not in SIDES:
            return _edges("trunk"), self.levels[name] * UP, UP
        if ring == "thigh":
            return _edges(f"{side}_leg"), (self._height("crotch") - THIGH_BELOW_CROTCH) * UP, UP
        if ring == "knee":
            return _edges(f"{side}_leg"), self.point(f"{side}_kneecap").points[0], UP
        limb, first, second, stretch, best = LIMB_RINGS[ring]
        edges = _edges(f"{side}_{limb}")
        start, end = self._joints[[JOINT[f"{side}_{first}"], JOINT[f"{side}_{second}"]]]
        bone = end - start
        if stretch is None:
            return edges, self._joints[JOINT[name]], bone
        if best is None:
            return edges, start + stretch[0] * bone, bone
        shares = np.linspace(*stretch, 10)
        return edges, start + shares[best(self._girths(edges, start, bone, shares))] * bone, bone

    def _girths(self, edges: np.ndarray, start: np.ndarray, bone: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """In proportion to the girths square to a bone, at evenly rising shares of it."""
        frame = np.concatenate([across(bone), (bone / (bone @ bone))[:, None]], axis=1)
        return np.asarray(outlines((frame.T @ self.vertices.T).T, edges, shares + start @ frame[:, 2]).sum(axis=0))

    def point(self, name: str) -> Line:
        """A landmark, the `crown`, or a ring's `_front`, `_back` or `_side`, such as `left_waist_side`."""
        marks = load_model().landmarks
        if name in marks or name == "crown":
            vertex = np.array([marks[name] if name in marks else (self.vertices[:, 2] * load_model().head).argmax()])
            return Line(self.vertices[vertex], vertex)
        ring, _, end = name.rpartition("_")
        if end == "side":
            side, _, ring = ring.partition("_")
            line = self.ring(ring)
            return line[[(line.points[:, 1] * (1 if side == "left" else -1)).argmax()]]
        level = self._height(ring) if ring == "armpit" else self.levels[ring]
        line = self._section(_edges("midline"), level * UP, UP, 1)
        return line[[(line.points[:, 0] * (1 if end == "front" else -1)).argmax()]]

    def over(self, start: Line, end: Line) -> Line:
        """What a tape touches between two points as it is pulled over the skin."""
        ends = np.concatenate([start.beside, end.beside])
        a, b = start.points[0], end.points[0]
        outward = _outward()[ends].sum(axis=0)
        midline = regions()["midline"]
        if midline[ends].all():
            near = Line(self.vertices[midline], np.flatnonzero(midline))
        else:
            region = next(name for name, holds in regions().items() if name != "neck" and holds[ends].all())
            normal = (b - a)[[1, 2, 0]] * outward[[2, 0, 1]] - (b - a)[[2, 0, 1]] * outward[[1, 2, 0]]
            near = self._section(_edges(region), a, normal, 0)
        return near[arc(near.points, a, b, outward)]
