"""Scans that go wrong as real ones do. Each function takes a generator and gives a scan and the true values."""

from dataclasses import replace

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from bodyform.body.model import load_model
from bodyform.body.skeleton import JOINT, SIDES
from bodyform.scan.cloud import Scan
from bodyform.sim.booth import Booth, scan_mesh
from bodyform.sim.people import random_figure, random_person, random_pose, standing

TRUNK = ("bust_girth", "underbust_girth", "waist_girth", "navel_girth", "hip_girth", "max_hip_girth")
WORST = 0.03


def scanned(rng, person):
    return scan_mesh(person.vertices, person.faces, rng, Booth(points=50_000))


def bent(rng, arms=None, **turns):
    """A person with joints turned further: degrees about x, y and z, for the left side."""
    figure = random_figure(rng)
    pose = random_pose(rng, figure, arms)
    for joint, degrees in turns.items():
        for side, mirror in zip(SIDES, ((1, 1, 1), (-1, 1, -1)), strict=True):
            index = JOINT[f"{side}_{joint}"]
            turn = Rotation.from_rotvec(np.radians(degrees) * mirror)
            pose[index] = (turn * Rotation.from_rotvec(pose[index])).as_rotvec()
    return standing(figure, pose)


def posed(arms=None, **turns):
    def stance(rng):
        person = bent(rng, arms, **turns)
        return Scan(scanned(rng, person)), person.truth

    return stance


def cropped(keep):
    def stance(rng):
        person = random_person(rng)
        points = scanned(rng, person)
        return Scan(points[keep(*points.T, person.truth["stature"])]), person.truth

    return stance


def draped(top, hem, flare):
    """Cloth that hangs from `top` to `hem`, as shares of stature, and widens by `flare` on the way."""

    def stance(rng):
        person = random_person(rng)
        body, stature = person.vertices[~load_model().arms], person.truth["stature"]
        under = body[(body[:, 2] > hem * stature) & (body[:, 2] < top * stature)]
        axis = under.mean(axis=0) * (1, 1, 0)
        widening = 1.02 + flare * (top - under[:, 2:] / stature) / (top - hem)
        cloth = (under - axis) * np.c_[widening, widening, np.ones(len(under))] + axis
        cloth = np.r_[cloth, cloth * (1, 1, 0) + (0, 0, hem * stature)]
        faces = np.r_[person.faces, len(person.vertices) + ConvexHull(cloth).simplices]
        return Scan(scanned(rng, replace(person, vertices=np.r_[person.vertices, cloth], faces=faces))), person.truth

    return stance


def two_people(apart):
    def stance(rng):
        first, second = random_person(rng), random_person(rng)
        points = np.r_[scanned(rng, first), scanned(rng, second) + np.float32(apart)]
        return Scan(points), first.truth

    return stance


def barrel(rng):
    angle, z = rng.uniform((0, 0), (2 * np.pi, rng.uniform(1.5, 1.9)), (40_000, 2)).T
    radius = rng.uniform(0.12, 0.25) + 0.04 * np.sin(np.pi * z / z.max())
    return Scan(np.c_[rng.uniform(0.6, 1) * radius * np.cos(angle), radius * np.sin(angle), z]), {}


def empty_booth(rng):
    stool = np.array([(0, 0, 0), (0.1, 0, 0), (0, 0.1, 0.05)])
    return Scan(scan_mesh(stool, np.array([(0, 1, 2)]), rng, Booth(points=50_000, platform=0.1, walls=True))), {}


STANCES = {
    "arms_against_body": posed(arms=0, shoulder=(-5, 0, 0)),
    "legs_together": posed(hip=(-3, 0, 0)),
    "hands_on_hips": posed(arms=42, elbow=(-85, 0, 0)),
    "arms_folded": posed(arms=0, elbow=(-30, -60, -75)),
    "arms_raised": posed(arms=150),
    "sitting": posed(hip=(0, -85, 0), knee=(0, 85, 0)),
    "skirt": draped(0.62, 0.28, 0.35),
    "straight_skirt": draped(0.6, 0.33, 0.05),
    "short_skirt": draped(0.6, 0.41, 0.2),
    "dress": draped(0.78, 0.3, 0.15),
    "front_half": cropped(lambda x, y, z, stature: x > 0),
    "back_half": cropped(lambda x, y, z, stature: x < 0.02),
    "left_half": cropped(lambda x, y, z, stature: y > -0.05),
    "no_feet": cropped(lambda x, y, z, stature: z > 0.2),
    "no_shins": cropped(lambda x, y, z, stature: (z < 0.12) | (z > 0.42)),
    "black_briefs": cropped(lambda x, y, z, stature: (z < 0.47 * stature) | (z > 0.56 * stature)),
    "no_head": cropped(lambda x, y, z, stature: z < 0.9 * stature),
    "two_people": two_people((1.2, 0, 0)),
    "two_touching": two_people((0, 0.6, 0)),
    "barrel": barrel,
    "empty_booth": empty_booth,
}
