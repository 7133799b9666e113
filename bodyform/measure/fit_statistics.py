"""Refit the shipped statistics: `python -m bodyform.measure.fit_statistics DATA`.

DATA holds the surveys' files under the names in `surveys.FILES`. Only means, covariances and rounded limits are kept.
"""

import sys
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from bodyform.files.cells import key
from bodyform.files.tables import read_table
from bodyform.files.versioned import write_npz
from bodyform.measure.catalogue import CATALOGUE
from bodyform.measure.columns import find_columns, read_column
from bodyform.measure.mixture import Mixture, fill
from bodyform.measure.person import GENDERS
from bodyform.measure.statistics import FORMAT, SHIPPED
from bodyform.measure.surveys import CREDIT, FILES, SURVEY_OF, SURVEYS

SHARES = {"ansur1": 0.75, "ansur2": 0.05, "nhanes": 0.2}  # ANSUR I leads, as it alone measured everything
MARGIN = 1.2  # beyond the surveys' extremes, a value is impossible

# What no survey measured, from what ANSUR I did. The ratios are those of averaged real scans.
DERIVED: dict[str, Callable[[Mapping[str, np.ndarray]], np.ndarray]] = {
    "high_hip_girth": lambda v: 0.72 * v["navel_girth"] + 0.28 * v["hip_girth"],
    "max_hip_girth": lambda v: 1.01 * v["hip_girth"],
    "underbust_height": lambda v: 0.682 / 0.715 * v["bust_height"],
    "waist_breadth": lambda v: 0.35 * v["waist_girth"],
    "waist_depth": lambda v: 0.278 * v["waist_girth"],
    "sleeve_length": lambda v: v["cross_shoulder"] / 2 + v["arm_length"],
    "outside_leg_length": lambda v: 1.01 * v["waist_height"],
    "rise": lambda v: v["waist_height"] - v["inside_leg_height"],
    "volume": lambda v: v["weight"] / 1010,
}
NAMES = tuple(name for name in CATALOGUE if name in DERIVED or name in (n for n, _, _ in SURVEYS["ansur1"]))

# How far another measurer's or a scanner's reading lies from a survey's: a standard deviation, as a share of the
# value, by a name or its last word. Judged, not fitted.
DOUBT = {"stature": 0.003, "girth": 0.007, "height": 0.012, "weight": 0.02, "volume": 0.03, "high_hip_girth": 0.03}
OTHER_DOUBT = 0.035


def read_survey(data: Path, survey: str, gender: str) -> np.ndarray:
    """Logarithms (n, len(NAMES)) of one survey's people of one gender, NaN where it did not measure."""
    table = read_table(data / FILES[survey][gender], lambda cell: key(cell) in SURVEY_OF)
    values = dict.fromkeys(NAMES, np.full(len(table.rows), np.nan))
    values |= {name: read_column(table, name, column)[0] for name, column in find_columns(table).items()}
    if survey == "ansur1":
        values |= {name: derive(values) for name, derive in DERIVED.items()}
    return np.log(np.column_stack([values[name] for name in NAMES]))


def fit_statistics(surveys: Mapping[tuple[str, str], np.ndarray]) -> dict[str, np.ndarray]:
    """The shipped file's arrays, from `read_survey`'s rows by survey and gender.

    ANSUR I has every measurement. ANSUR II's gaps are filled by regression on it, and NHANES's on both.
    """
    doubt = np.array([DOUBT.get(name, DOUBT.get(name.rpartition("_")[2], OTHER_DOUBT)) for name in NAMES])
    means: list[np.ndarray] = []
    covariances: list[np.ndarray] = []
    everyone = []
    for gender in GENDERS:
        first = len(means)
        for done, survey in enumerate(SURVEYS):
            rows = surveys[survey, gender]
            if done:
                before = Mixture(NAMES, np.full(done, 1 / done), np.array(means[first:]), np.array(covariances[first:]))
                rows, missed = fill(rows, before.mean, before.covariance + np.diag(doubt**2))
            else:
                rows, missed = rows[np.isfinite(rows).all(axis=1)], np.zeros(1)
            means.append(rows.mean(axis=0))
            covariances.append(np.cov(rows.T) + missed)
            everyone.append(rows)
    shares = np.array([SHARES[survey] / 2 for _ in GENDERS for survey in SURVEYS])
    both = Mixture(NAMES, shares, np.array(means), np.array(covariances) + np.diag(doubt**2))
    values, margin = np.exp(np.vstack(everyone)), MARGIN + 4 * doubt
    limits = np.column_stack([values.min(axis=0) / margin, values.max(axis=0) * margin]).round(2)
    return {**both.stored(), "limits": limits, "doubt": doubt}


def read_surveys(data: Path) -> dict[tuple[str, str], np.ndarray]:
    return {(survey, gender): read_survey(data, survey, gender) for survey in SURVEYS for gender in GENDERS}


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1]).is_dir():
        sys.exit(__doc__)
    write_npz(SHIPPED, *FORMAT, {**fit_statistics(read_surveys(Path(sys.argv[1]))), "credit": CREDIT})
