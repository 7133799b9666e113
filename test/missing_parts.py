"""People who lack a part, and things that have only a trunk. The tables hold stances, as in `bad_stances`."""

from dataclasses import replace

import numpy as np
import trimesh
from bad_stances import scanned

from bodyform.body.model import load_model
from bodyform.body.skeleton import JOINT, MOVES, SIDES
from bodyform.mannequin.fleet import SHIPPED_FLEET, load_fleet
from bodyform.scan.cloud import Scan
from bodyform.sim.mannequin import SimulatedMannequin
from bodyform.sim.people import random_person

FLEET = load_fleet(SHIPPED_FLEET)


def stump(person, joint, share):
    """The person with a limb that ends at this share of the bone that starts at `joint`."""
    model, vertices = load_model(), person.vertices.copy()
    start, end = (model.joint_weights @ vertices)[[JOINT[joint], JOINT[joint] + 1]]
    bone = model.skinning.argmax(axis=1)
    beyond = (vertices - start) @ (end - start) > share * (end - start) @ (end - start)
    vertices[(MOVES[JOINT[joint] + 1, bone] > 0) | ((bone == JOINT[joint]) & beyond)] = start + share * (end - start)
    return replace(person, vertices=vertices)


def lacking(joint, share, sides=1):
    def stance(rng):
        person = whole = random_person(rng)
        for side in rng.permutation(SIDES)[:sides]:
            person = stump(person, f"{side}_{joint}", share)
        return Scan(scanned(rng, person)), whole.truth

    return stance


def mannequin(rng, name=None):
    """The mesh of one of the shipped mannequins, in any shape, on its stand."""
    torso = SimulatedMannequin(FLEET.mannequin(name or rng.choice(list(FLEET.mannequins))))
    torso.move([rng.uniform(0, actuator.stroke) for actuator in torso.mannequin.actuators])
    return trimesh.Trimesh(*torso.on_stand(), process=False)


def with_a_head(form):
    neck = form.vertices[form.vertices[:, 2] > form.bounds[1, 2] - 0.001].mean(axis=0)
    egg = trimesh.creation.icosphere(2).apply_scale((0.095, 0.075, 0.115))
    return form + egg.apply_translation(np.add(neck, (0.02, 0, 0.09)))


def post(radius, foot, top):
    return trimesh.creation.cylinder(radius, segment=[foot, top])


def on_a_pillar(rng):
    return with_a_head(mannequin(rng)) + post(rng.uniform(0.05, 0.15), (0, 0, 0), (0, 0, 0.85))


def on_a_tripod(rng):
    feet = [(0.28 * np.cos(angle), 0.28 * np.sin(angle), 0) for angle in (0.4, 2.5, 4.6)]
    return sum((post(0.02, foot, (0, 0, 0.45)) for foot in feet), with_a_head(mannequin(rng)))


def with_arms(rng):
    """A cast of a person down to the thighs, on a pole."""
    cast = stump(stump(random_person(rng), "left_hip", 0.3), "right_hip", 0.3)
    crotch = cast.vertices[load_model().landmarks["crotch"]]
    return trimesh.Trimesh(cast.vertices, cast.faces, process=False) + post(0.018, crotch * (1, 1, 0), crotch)


def column(rng):
    return post(rng.uniform(0.06, 0.18), (0, 0, 0), (0, 0, rng.uniform(1.4, 2))).apply_scale((0.8, 1, 1))


def dress_form(build):
    def stance(rng):
        return Scan(scanned(rng, build(rng))), {}

    return stance


LACKING = {
    "no_hand": lacking("elbow", 0.8),
    "no_forearm": lacking("elbow", 0.15),
    "no_arm": lacking("shoulder", 0.1),
    "no_arms": lacking("shoulder", 0.1, sides=2),
    "no_lower_leg": lacking("knee", 0.25),
    "no_leg": lacking("hip", 0.6),
}
THINGS = {
    "mannequin": dress_form(mannequin),
    "form_with_head": dress_form(lambda rng: with_a_head(mannequin(rng))),
    "form_on_pillar": dress_form(on_a_pillar),
    "form_on_tripod": dress_form(on_a_tripod),
    "form_with_arms": dress_form(with_arms),
    "column": dress_form(column),
}
