"""Refit the shipped classifiers: `python -m bodyform.classify.fit_shipped DATA`, with DATA as for the statistics.

The SVMs are linear, so the file holds no row of any survey.
"""

import sys
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from bodyform.classify.classifier import BLUR, BLURS, CUSTOMERS, SHIPPED, Classifier, save_classifier
from bodyform.classify.fitting import LINEAR, fit_likelihood, fit_rule, fit_svm
from bodyform.classify.methods import Method
from bodyform.classify.training import GENDER_PAIR, SIZE_PAIRS
from bodyform.measure.fit_statistics import NAMES, read_surveys
from bodyform.measure.mixture import fill
from bodyform.measure.person import GENDERS
from bodyform.measure.statistics import draw_people
from bodyform.measure.surveys import CREDIT

ROWS = 10_000  # of each gender
# What tapes, surveys and scanners define alike.
GENDER_NAMES = (
    "stature",
    "weight",
    *(f"{part}_girth" for part in ("bust", "underbust", "waist", "navel", "hip", "neck", "thigh", "calf")),
    *(f"{part}_girth" for part in ("upper_arm", "forearm", "wrist")),
    "cross_shoulder",
)
SIZE_NAMES = ("bust_girth", "waist_girth", "hip_girth")
# The labels are rule-made: the mean of those girths, cut where the next mannequin of the shipped fleet fits better.
SIZE_BOUNDS = {"female": (0.88, 1.01), "male": (0.95, 1.07)}


def fit_shipped(surveys: Mapping[tuple[str, str], np.ndarray]) -> Classifier:
    rng = np.random.default_rng(0)
    model, taped = {}, []
    for gender in GENDERS:
        groups = [_sample(surveys[survey, gender], gender, survey, share, rng) for survey, _, share in CUSTOMERS]
        logs = np.vstack(groups)
        sizes = np.digitize(np.exp(_columns(logs, SIZE_NAMES)).mean(axis=1), SIZE_BOUNDS[gender])
        model[f"{gender} size"] = _fit(logs, sizes, SIZE_NAMES, SIZE_PAIRS["bust"])
        low_waist = np.repeat([low for _, low, _ in CUSTOMERS], list(map(len, groups)))
        logs[low_waist, NAMES.index("waist_girth")] = logs[low_waist, NAMES.index("navel_girth")]
        taped.append(rng.normal(logs, [BLURS.get(name, BLUR) for name in NAMES]))
    genders = np.repeat([0, 1], list(map(len, taped)))
    return {"gender": _fit(np.vstack(taped), genders, GENDER_NAMES, GENDER_PAIR), **model}


def _sample(rows: np.ndarray, gender: str, survey: str, share: float, rng: np.random.Generator) -> np.ndarray:
    """A survey's people, with what it did not measure drawn from the statistics."""
    rows = np.resize(rng.permutation(rows), (round(ROWS * share), len(NAMES)))
    # Each is a simulated person, moved by regression until they have the row's values.
    twins = np.log(list(draw_people(gender, len(rows), rng, survey).values())).T
    return twins + fill(rows - twins, np.zeros(len(NAMES)), np.cov(twins.T))[0]


def _fit(logs: np.ndarray, classes: np.ndarray, names: tuple[str, ...], pair: tuple[str, ...]) -> dict[str, Method]:
    return {
        "svm": fit_svm(names, _columns(logs, names), classes, LINEAR)[0],
        "rule": fit_rule(pair, _columns(logs, pair), classes)[0],
        "likelihood": fit_likelihood(names, _columns(logs, names), classes)[0],
    }


def _columns(logs: np.ndarray, names: tuple[str, ...]) -> np.ndarray:
    return logs[:, [NAMES.index(name) for name in names]]


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1]).is_dir():
        sys.exit(__doc__)
    save_classifier(SHIPPED, fit_shipped(read_surveys(Path(sys.argv[1]))), private=False, credit=CREDIT)
