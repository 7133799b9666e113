"""Fitting the classifiers to a studio's own labelled customers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bodyform.classify.classifier import QUESTIONS, Classifier, load_classifier
from bodyform.classify.fitting import FOLDS, fit_likelihood, fit_rule, fit_svm
from bodyform.classify.methods import Method
from bodyform.files.cells import key
from bodyform.files.refusal import Refusal
from bodyform.measure.person import Person
from bodyform.measure.statistics import likely_values, population

GENDER_PAIR = ("bust_girth", "underbust_girth")
SIZE_PAIRS = {"bust": ("bust_girth", "hip_girth"), "shoulder": ("cross_shoulder", "hip_girth")}
SIZE_WORDS = {
    **dict.fromkeys(["small", "s", "xs", "xxs", "2xs", "x_small", "extra_small"], "small"),
    **dict.fromkeys(["medium", "m"], "medium"),
    **dict.fromkeys(["large", "l", "xl", "xxl", "2xl", "xxxl", "3xl", "x_large", "xx_large", "extra_large"], "large"),
    "": "",
}


@dataclass(frozen=True)
class Lesson:
    """What was learnt for one of `QUESTIONS`.

    `values` (n,) by name has its gaps inferred. `classes` (n,) indexes `labels`. `chances` (n, k), by method, come
    from fits that left the row out.
    """

    labels: tuple[str, ...]
    sources: list[str]
    values: dict[str, np.ndarray]
    classes: np.ndarray
    methods: dict[str, Method]
    chances: dict[str, np.ndarray]

    def confusion(self, method: str) -> np.ndarray:
        """Counts (k, k) by label, then by the method's answer."""
        counts = np.zeros((len(self.labels), len(self.labels)), int)
        np.add.at(counts, (self.classes, self.chances[method].argmax(axis=1)), 1)
        return counts

    def irregular(self) -> np.ndarray:
        """The rows that the SVM takes for another class, the least like their label first."""
        chances = self.chances["svm"]
        order = np.argsort(chances[np.arange(len(chances)), self.classes], kind="stable")
        return order[chances.argmax(axis=1)[order] != self.classes[order]]


@dataclass(frozen=True)
class Training:
    """`untaught` gives the reason for each question that keeps the shipped classifiers."""

    model: Classifier
    lessons: dict[str, Lesson]
    untaught: dict[str, str]


def size_label(person: Person) -> str:
    """The size that a row's `size` cell gives, or "". A row with no gender, or an unknown size, is refused."""
    if not person.gender:
        raise Refusal("no_label", "The row has no gender. Fill in a gender column, or give --gender.")
    word = person.cells.get("size", "")
    if key(word) not in SIZE_WORDS:
        raise Refusal("bad_size", f"The size is {word!r}. Write small, medium or large, or XS to 3XL.")
    return SIZE_WORDS[key(word)]


def train(labelled: Sequence[tuple[Person, str]], pair: str = "bust") -> Training:
    """Fit every method to people of known gender, each with their size or "". `pair` is one of `SIZE_PAIRS`."""
    lessons, untaught = {}, {}
    for question, labels in QUESTIONS.items():
        gender = None if question == "gender" else question.split()[0]
        rows = [
            (p, size if gender else p.gender) for p, size in labelled if not gender or (size and p.gender == gender)
        ]
        classes = np.array([labels.index(str(label)) for _, label in rows], int)
        counts = np.bincount(classes, minlength=len(labels))
        if counts.min() < FOLDS:
            untaught[question] = f"{counts.min()} rows are {labels[counts.argmin()]}, and each class needs {FOLDS}"
        else:
            rule_names = SIZE_PAIRS[pair] if gender else GENDER_PAIR
            lessons[question] = _teach([person for person, _ in rows], labels, classes, gender, rule_names)
    if not lessons:
        reasons = "; ".join(f"{question}: {reason}" for question, reason in untaught.items())
        raise Refusal("too_few", f"Too few rows are labelled to train on ({reasons}). Add labelled rows.")
    return Training({**load_classifier(), **{q: lesson.methods for q, lesson in lessons.items()}}, lessons, untaught)


def _teach(
    people: list[Person], labels: tuple[str, ...], classes: np.ndarray, gender: str | None, pair: tuple[str, str]
) -> Lesson:
    """Gaps are inferred from `gender`, never from the label being learnt."""
    sound = [person.measurements.sound for person in people]
    counts = {name: sum(name in row for row in sound) for name in population().names}
    names = tuple(name for name, count in counts.items() if count >= max(counts.values()) / 2)
    likely = [likely_values(row, gender) for row in sound]
    values = {name: np.array([row[name] for row in likely]) for name in counts}
    logs, pair_logs = (np.log([values[name] for name in chosen]).T for chosen in (names, pair))
    fits: dict[str, tuple[Method, np.ndarray]] = {
        "svm": fit_svm(names, logs, classes),
        "rule": fit_rule(pair, pair_logs, classes),
        "likelihood": fit_likelihood(names, logs, classes),
    }
    methods, chances = {name: fit[0] for name, fit in fits.items()}, {name: fit[1] for name, fit in fits.items()}
    return Lesson(labels, [person.source for person in people], values, classes, methods, chances)
