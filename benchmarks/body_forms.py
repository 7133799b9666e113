"""Are planted body forms recovered from simulated scans, and do ten women and ten men fall apart?

Run `python benchmarks/body_forms.py traits skin line pretest`.
Each body is posed at random, scanned in the simulated booth and measured.
"""

import argparse
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics import adjusted_rand_score

from bodyform.body.model import load_model
from bodyform.files.refusal import Refusal
from bodyform.measure.person import GENDERS, Refused, Scanned
from bodyform.measure.scan import measure_scan
from bodyform.measure.surface import measure_surface
from bodyform.population.forms import FormOptions, study_forms
from bodyform.scan.cloud import Scan
from bodyform.sim.booth import Booth, scan_mesh
from bodyform.sim.people import random_figure, random_pose, standing

TRAITS = ("navel_girth", "hip_girth", "bust_girth", "inside_leg_height", "thigh_girth", "cross_shoulder")
# Whether each of four forms is high or low on each trait. Any two differ on four.
SIGNS = np.array([[1, 1, 1, 1, 1, 1], [1, -1, -1, 1, -1, -1], [-1, 1, -1, -1, 1, -1], [-1, -1, 1, -1, -1, 1]])
WITHIN = 0.4  # a form's spread, as a share of all women's
APART = 3.0
PRETEST = {
    "average linkage on height and weight": FormOptions("size", linkage="average", clusters=2),
    "average linkage on form": FormOptions("form", linkage="average", clusters=2),
    "average linkage on both (the dissertation's)": FormOptions("both", linkage="average", clusters=2),
    "the defaults, with two clusters": FormOptions(clusters=2),
}


def scanned(figure, rng):
    person = standing(figure, random_pose(rng, figure))
    try:
        measured = measure_scan(Scan(scan_mesh(person.vertices, person.faces, rng, Booth(points=60_000))))
    except Refusal as refusal:
        return Refused("scan", refusal.code, refusal.message)
    return Scanned("scan", measured.measurements, shape=tuple(measured.avatar.shape))


def trait_steps(rng):
    """Women's mean shape, a form's covariance, and the change of shape that is one standard deviation of each trait.

    Each trait is taken at the same stature, and at the same values of the traits before it.
    """
    model = load_model()
    shapes = np.array([random_figure(rng, "female").shape for _ in range(400)])
    taped = [measure_surface(model.surface(shape)).sound for shape in shapes]
    values = np.array([[each[name] for name in ("stature", *TRAITS)] for each in taped])
    traits, signs = np.linalg.qr(values - values.mean(axis=0))
    steps = (traits * np.sign(signs.diagonal())).T[1:] @ shapes / np.sqrt(len(shapes))
    return shapes.mean(axis=0), WITHIN**2 * np.cov(shapes.T), WITHIN * steps


def form_offsets(reading, covariance, steps):
    """The four forms' mean shapes, under one reading of "three standard deviations apart"."""
    offsets = APART / 2 * SIGNS @ steps
    if reading == "traits":  # on each trait in which two forms differ
        return offsets
    if reading == "line":  # on the line between two forms' centres
        return offsets / 2
    # "skin": the distance between two mean bodies, over that from a member to its form's mean
    skin = (load_model().components * np.sqrt(load_model().areas)[:, None]).reshape(len(covariance), -1)
    metric = np.linalg.qr(skin.T, mode="r").T
    return offsets * APART * np.sqrt(np.trace(metric.T @ covariance @ metric)) / pdist(offsets @ metric).min()


def planted(reading, seeds):
    mean, covariance, steps = trait_steps(np.random.default_rng(0))
    offsets = form_offsets(reading, covariance, steps)
    found, ceilings = [], []
    for seed in seeds:
        rng = np.random.default_rng(seed)
        truth = rng.permutation(np.arange(120) % 4)
        figures = [random_figure(rng, "female") for _ in truth]
        shapes = offsets[truth] + WITHIN * (np.array([figure.shape for figure in figures]) - mean)
        people = [
            scanned(replace(figure, shape=mean + shape, detail=WITHIN * figure.detail), rng)
            for figure, shape in zip(figures, shapes, strict=True)
        ]
        study = study_forms(people, FormOptions())
        found.append(adjusted_rand_score(truth, [-1 if label is None else label for label in study.labels]))
        oracle = cdist(shapes, offsets, "mahalanobis", VI=np.linalg.pinv(covariance)).argmin(axis=1)
        ceilings.append(adjusted_rand_score(truth, oracle))
        print(f"  seed {seed}: {len(study.forms)} forms, index {found[-1]:.2f}, {len(study.left_out)} refused")
    print(f"{reading}: median index {np.median(found):.2f}; knowing the true forms, {np.median(ceilings):.2f}")


def pretest(draws, pool):
    rng = np.random.default_rng(0)
    people = [[scanned(random_figure(rng, gender), rng) for _ in range(pool)] for gender in GENDERS]
    people = [[person for person in each if isinstance(person, Scanned)] for each in people]
    twenties = [[each[i] for each in people for i in rng.permutation(len(each))[:10]] for _ in range(draws)]
    for name, options in PRETEST.items():
        agree = np.array([sum(study_forms(twenty, options).labels == np.arange(20) // 10) for twenty in twenties])
        right = np.maximum(agree, 20 - agree)
        print(f"{name}: median {np.median(right):g} of 20, quartiles {np.percentile(right, [25, 75])}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tests", nargs="+", choices=["traits", "skin", "line", "pretest"])
    parser.add_argument("--seeds", type=int, nargs="+", default=range(1, 6))
    args = parser.parse_args()
    for test in args.tests:
        pretest(100, 150) if test == "pretest" else planted(test, args.seeds)
