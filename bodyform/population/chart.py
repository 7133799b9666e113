"""Size charts, and the size that one gives a customer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bodyform.classify.figure import LETTER_CODES
from bodyform.measure.result import Measurements
from bodyform.population.cover import FITS

TOLERANCE = 0.04
USUAL_GIRTHS = ("bust_girth", "waist_girth", "hip_girth")


@dataclass(frozen=True)
class Chart:
    """Sizes (k, d) of the body measurements `names`. A size fits whoever is within its `reach` (k, d) on each.

    A size whose gender is empty is for anyone.
    """

    labels: tuple[str, ...]
    genders: tuple[str, ...]
    names: tuple[str, ...]
    sizes: np.ndarray
    reach: np.ndarray

    def part(self, gender: str | None, names: Sequence[str]) -> "Chart":
        """The sizes for a gender, or all when it is unknown, on some of the measurements."""
        rows = [row for row, own in enumerate(self.genders) if not gender or own in ("", gender)]
        cells = np.ix_(rows, [self.names.index(name) for name in names])
        labels, genders = (tuple(each[row] for row in rows) for each in (self.labels, self.genders))
        return Chart(labels, genders, tuple(names), self.sizes[cells], self.reach[cells])

    def nearest(self, people: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For people (n, d): each one's size (n,), and by how many reaches they exceed it on each measurement (n, d).

        That is the size whose worst measurement is least off. Of two as good, it is the larger.
        """
        order = np.argsort(-self.sizes.sum(axis=1))
        worst = np.array([np.abs((people - self.sizes[row]) / self.reach[row]).max(axis=1) for row in order])
        rows = order[worst.round(9).argmin(axis=0)]
        return rows, (people - self.sizes[rows]) / self.reach[rows]


@dataclass(frozen=True)
class Recommendation:
    """`ease` is the size's measurement less the customer's, in metres: below zero, it is tight there."""

    label: str
    ease: dict[str, float]
    fits: bool


def letter_chart() -> Chart:
    """The letter codes of EN 13402-3."""
    rows = [(letter, gender, span) for gender, codes in LETTER_CODES.items() for letter, span in codes.items()]
    labels, genders, spans = zip(*rows, strict=True)
    low, high = np.array(spans).T[:, :, None]
    return Chart(labels, genders, ("bust_girth",), (low + high) / 2, (high - low) / 2)


def recommend(chart: Chart | None, measurements: Measurements, gender: str | None) -> Recommendation | None:
    """The nearest size of a chart, or with none the letter code, on the customer's sound measurements.

    None when the chart has no size for the gender, or the customer none of its measurements.
    """
    chart, values = chart or letter_chart(), measurements.sound
    chart = chart.part(gender, [name for name in chart.names if name in values])
    if not chart.sizes.size:
        return None
    body = np.array([values[name] for name in chart.names])
    (row,), excess = chart.nearest(body[None])
    ease = dict(zip(chart.names, (chart.sizes[row] - body).tolist(), strict=True))
    return Recommendation(chart.labels[row], ease, bool(np.abs(excess).max() <= FITS))
