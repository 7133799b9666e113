"""Build bodies from five tape values of ANSUR I people, and measure them again.

python benchmarks/typed_bodies.py DATA, where DATA holds the surveys' files.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

from bodyform.body.mesh import write_obj
from bodyform.body.model import load_model
from bodyform.measure.batch import measure_file
from bodyform.measure.people import read_people
from bodyform.measure.statistics import typed
from bodyform.measure.surface import measure_surface
from bodyform.measure.surveys import FILES
from bodyform.measure.typed import body_from_measurements

GIVEN = ["stature", "bust_girth", "waist_girth", "hip_girth", "inside_leg_height"]
WITHHELD = ["underbust_girth", "thigh_girth", "neck_girth", "calf_girth"]
NAMES = GIVEN + WITHHELD


def row(values):
    return [values.get(name, np.nan) for name in NAMES]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)
    errors, seconds = {"taped": [], "scanned": [], "regression": []}, []
    for gender, file in FILES["ansur1"].items():
        people = np.array([row(person.measurements.sound) for person in read_people(args.data / file)])
        tested, rest = np.split(rng.permutation(people[np.isfinite(people).all(axis=1)]), [args.count // 2])
        weights = np.linalg.lstsq(np.c_[rest[:, : len(GIVEN)], np.ones(len(rest))], rest, rcond=None)[0]
        for true in tested:
            start = time.process_time()
            body = body_from_measurements(typed(dict(zip(GIVEN, true, strict=False))), gender)
            seconds.append(time.process_time() - start)
            with tempfile.TemporaryDirectory() as folder:
                write_obj(Path(folder, "body.obj"), body.vertices, load_model().faces)
                errors["scanned"].append(row(measure_file(Path(folder, "body.obj")).measurements.sound) - true)
            errors["taped"].append(row(measure_surface(body.vertices, NAMES).sound) - true)
            errors["regression"].append(np.r_[true[: len(GIVEN)], 1] @ weights - true)
    print(f"{'mean (bias, worst), mm':22}" + "".join(f"{way:>24}" for way in errors))
    for column, name in enumerate(NAMES):
        by_way = [1000 * np.array(rows)[:, column] for rows in errors.values()]
        cells = [f"{np.nanmean(abs(e)):.2f} ({np.nanmean(e):+.1f}, {np.nanmax(abs(e)):.0f})" for e in by_way]
        print(f"{name:22}" + "".join(f"{cell:>24}" for cell in cells))
    behind = 1000 * (np.abs(errors["taped"]) - np.abs(errors["regression"]))
    for name, each in zip(WITHHELD, behind.T[len(GIVEN) :], strict=True):
        print(f"{name}: {each.mean():+.2f} mm on the regression's; standard error {each.std() / len(each) ** 0.5:.2f}")
    print(f"{np.isnan(errors['scanned']).sum()} scanned values were not sound.")
    print(f"CPU seconds a body: {np.mean(seconds):.3f} on average, {max(seconds):.3f} at most.")


if __name__ == "__main__":
    main()
