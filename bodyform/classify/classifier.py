"""Gender and size from any subset of measurements."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from bodyform.body.model import gender_shapes
from bodyform.classify.methods import METHODS, Method
from bodyform.files.refusal import Refusal
from bodyform.files.versioned import read_json, write_json
from bodyform.measure.mixture import Mixture
from bodyform.measure.person import GENDERS, Person, Scanned
from bodyform.measure.result import Measurements
from bodyform.measure.statistics import population
from bodyform.measure.surveys import SURVEYS

SIZES = ("small", "medium", "large")
QUESTIONS = {"gender": GENDERS, "female size": SIZES, "male size": SIZES}
SHIPPED = Path(__file__).parent / "data" / "classifier.json"
FORMAT = ("classifier", 1)
# Studios, surveys and scanners read the same girth about this share apart. The gender model must not rest on less.
BLUR = 0.025
BLURS = {"stature": 0.0, "weight": 0.0, "hip_girth": 0.007, "navel_girth": 0.01, "bust_girth": 0.015}
# Whom to expect: the survey that they are like, whether their waist is taped at the navel, and their share.
CUSTOMERS = (("ansur1", False, 0.15), ("ansur2", False, 0.1), ("nhanes", False, 0.25), ("nhanes", True, 0.5))
# On the axis from the body model's women (-1) to its men (1), averages of real scans lie at -0.8 and 0.1. The slope
# allows real people a spread of 0.3 about those, which is over twice that of the model's own.
SHAPE_MIDDLE, SHAPE_SLOPE = -0.35, 10.0
DRAWS = 32  # of the missing values, from each of the population's Gaussians

Classifier = Mapping[str, Mapping[str, Method]]  # by question, then by method


@dataclass(frozen=True)
class Classification:
    """Each confidence is the chance of being right. A gender that was given has confidence 1."""

    gender: str
    size: str
    gender_confidence: float
    size_confidence: float

    @property
    def confidence(self) -> float:
        return self.gender_confidence * self.size_confidence


def classify(
    measurements: Measurements,
    gender: str | None = None,
    method: str = "svm",
    model: Classifier | None = None,
    shape: np.ndarray | None = None,
) -> Classification:
    """Classify by the sound values. A given `gender` always wins. `model` is the shipped one unless given.

    `shape`, the coefficients of the body fitted to a scan, has a say in the SVM's gender.
    """
    if method not in METHODS:
        raise Refusal("unknown_method", f"{method!r} is no classifier. Choose one of {', '.join(METHODS)}.")
    values, model, sure = measurements.sound, model or load_classifier(), 1.0
    if values.keys().isdisjoint(population(gender or None).names):
        why = next((m.reason for name, m in measurements.values.items() if m.reason and "girth" in name), "scan again")
        raise Refusal("no_measurements", f"No girth, height or length is sound: {why}. Or type one.")
    if not gender:
        genders = chances(model["gender"][method], values, customers())
        if shape is not None and len(shape) and method == "svm":
            genders = np.maximum(genders, 1e-9) * (1, np.exp(_male_odds(np.asarray(shape))))
            genders /= genders.sum()
        gender, sure = GENDERS[genders.argmax()], float(genders.max())
    sizes = chances(model[f"{gender} size"][method], values, population(gender))
    return Classification(gender, SIZES[sizes.argmax()], sure, float(sizes.max()))


def classify_person(person: Person, method: str = "svm", model: Classifier | None = None) -> Classification:
    """By their values, their gender if it was given, and their shape if they were scanned."""
    shape = np.array(person.shape) if isinstance(person, Scanned) else None
    return classify(person.measurements, person.gender, method, model, shape)


def gender_of(person: Person) -> str:
    """The given gender, or else the classifier's."""
    return person.gender or classify_person(person).gender


def chances(method: Method, values: Mapping[str, float], people: Mixture) -> np.ndarray:
    """Each class's chance (k,), averaged over what the values that `method` lacks are likely to be among `people`."""
    if all(name in values for name in method.names):
        return method.chances(np.log([[values[name] for name in method.names]]))[0]
    likely = people.given(values)
    columns, scatter = _scatter(method.names, people, frozenset(values))
    drawn = (likely.means[:, None, columns] + scatter).reshape(-1, len(columns))
    return likely.shares.repeat(DRAWS) @ method.chances(drawn) / DRAWS


@cache
def customers() -> Mixture:
    """Both genders as any studio might tape them: for each, a Gaussian for each of `CUSTOMERS`."""
    adults = population()
    own = np.arange(len(adults.names))
    low_waist = np.where(np.equal(adults.names, "waist_girth"), adults.names.index("navel_girth"), own)
    groups = [
        (share / 2, first + list(SURVEYS).index(survey), low_waist if low else own)
        for first in (0, len(SURVEYS))
        for survey, low, share in CUSTOMERS
    ]
    blur = np.diag([BLURS.get(name, BLUR) ** 2 for name in adults.names])
    return Mixture(
        adults.names,
        np.array([share for share, _, _ in groups]),
        np.array([adults.means[k, order] for _, k, order in groups]),
        np.array([adults.covariances[k][np.ix_(order, order)] + blur for _, k, order in groups]),
    )


def load_classifier(path: Path | None = None) -> Classifier:
    """The model that `bodyform train` wrote to `path`, or the shipped one."""
    if path is None:
        return _shipped()
    stored = read_json(path, *FORMAT)
    try:
        model = {q: {name: _restore(kind, stored[q][name]) for name, kind in METHODS.items()} for q in QUESTIONS}
        for question, labels in QUESTIONS.items():
            for method in model[question].values():
                if not np.isfinite(chances(method, {}, population()).reshape(len(labels))).all():
                    raise ValueError("a figure is not finite")
    except (KeyError, TypeError, ValueError, IndexError) as error:
        raise Refusal(
            "damaged", f"{path} is not a whole classifier ({error!r}). Run `bodyform train` again."
        ) from error
    return model


def save_classifier(path: Path, model: Classifier, *, private: bool = True, credit: str = "") -> None:
    stored = {
        question: {name: {k: np.asarray(v).tolist() for k, v in vars(m).items()} for name, m in methods.items()}
        for question, methods in model.items()
    }
    write_json(path, *FORMAT, {"credit": credit, **stored}, private=private)


@cache
def _shipped() -> Classifier:
    return load_classifier(SHIPPED)


def _male_odds(shape: np.ndarray) -> float:
    """The log odds that a fitted shape adds."""
    (women, men), covariances = gender_shapes()
    axis = np.linalg.solve(covariances.mean(axis=0) + 0.1 * np.eye(len(men)), men - women)
    place = (2 * shape - women - men) @ axis / ((men - women) @ axis)
    return float(SHAPE_SLOPE * (place - SHAPE_MIDDLE))


def _restore(kind: type[Method], stored: Mapping[str, Any]) -> Method:
    fields: dict[str, Any] = {k: tuple(v) if k == "names" else np.array(v, float)[()] for k, v in dict(stored).items()}
    return kind(**fields)


@lru_cache(maxsize=256)
def _scatter(names: tuple[str, ...], people: Mixture, known: frozenset[str]) -> tuple[list[int], np.ndarray]:
    """Where `names` lie in the population, and fixed draws (k, DRAWS, len(names)) about their expected logarithms."""
    columns = [people.names.index(name) for name in names]
    variances, axes = np.linalg.eigh(people.given(dict.fromkeys(known, 1.0)).covariances[:, columns][:, :, columns])
    half = np.random.default_rng(0).standard_normal((DRAWS // 2, len(names)))
    roots = axes * np.sqrt(variances.clip(0))[:, None] @ axes.transpose(0, 2, 1)
    return columns, np.vstack([half, -half]) / half.std(axis=0) @ roots
