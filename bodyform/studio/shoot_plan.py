"""Which shapes a garment is photographed in, and in what order."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from bodyform.classify.classifier import classify, gender_of
from bodyform.files.refusal import Refusal
from bodyform.mannequin.choose import shape_for
from bodyform.mannequin.fleet import Fleet
from bodyform.mannequin.interpolate import Shape
from bodyform.mannequin.store import Dictionaries
from bodyform.mannequin.torso import MATCHED
from bodyform.measure.person import GENDERS, Person
from bodyform.measure.result import Measurement, Measurements
from bodyform.measure.statistics import impossible, likely_values
from bodyform.measure.wording import amount
from bodyform.population.chart import USUAL_GIRTHS
from bodyform.population.cover import fewest, nearest
from bodyform.studio.photos import Brief, Catalogue, Shot

TOLERANCES = (0.005, 0.3)  # metres; a mannequin is no truer than the first
LONGEST_NAME = 60
MOST_PEOPLE = 5000  # an even sample of this many gives a share to within a point
MOST_SHAPES = 500  # for each gender: about an hour of shooting
TRIED_AT_THE_EDGE = 200  # missed people for whom a shape of their own is tried
ROUNDING = 0.0005  # metres by which a shape may pass the garment's largest girth


@dataclass(frozen=True)
class Request:
    """A shoot as it is asked for. `gender` is whom the garment is for, and empty for everyone."""

    garment: str
    size: str
    gender: str
    girths: Sequence[str]
    tolerance: float
    share: float
    largest: Mapping[str, float]


def plan_shoot(request: Request, people: Sequence[Person], fleet: Fleet, dictionaries: Dictionaries) -> Catalogue:
    """The fewest shapes found that bring the asked share of those whom the garment can hold within the tolerance."""
    girths = _checked_girths(request)
    groups = _by_gender(people, request.gender, girths)
    everyone = sum(map(len, groups.values()))
    brief = Brief(
        request.garment,
        request.size,
        hashlib.sha256(repr({gender: rows.round(4).tolist() for gender, rows in groups.items()}).encode()).hexdigest(),
        girths,
        request.tolerance,
        request.share,
        dict(request.largest),
        any(map(fleet.simulated, fleet.mannequins)),
    )
    shots: list[Shot] = []
    skipped: list[str] = []
    for gender, rows in groups.items():
        planner = _Planner(brief, gender, fleet, dictionaries)
        shapes = _in_shooting_order(planner.cover(rows[planner.holds(rows)]))
        index, fits = planner.nearest(rows, shapes)
        served = np.bincount(index[fits], minlength=len(shapes)) / everyone
        shots += [Shot(s.mannequin, gender, s.predicted, float(n)) for s, n in zip(shapes, served, strict=True)]
        skipped += planner.beyond(rows[~fits & ~planner.holds(rows)])
    if not shots:
        raise Refusal(
            "nothing_to_shoot",
            f"No one in the population is within both the largest girths of {brief.garment} {brief.size} and the "
            "mannequins' reach. Check those girths and the table.",
        )
    return Catalogue(brief, tuple(shots), tuple(skipped), everyone, sum(shot.share for shot in shots))


@dataclass(frozen=True)
class _Planner:
    """For one gender. `rows` are people (n, len(girths))."""

    brief: Brief
    gender: str
    fleet: Fleet
    dictionaries: Dictionaries

    def holds(self, rows: np.ndarray) -> np.ndarray:
        return np.all(rows <= [self.brief.largest.get(name, np.inf) + ROUNDING for name in self.brief.girths], axis=1)

    def cover(self, rows: np.ndarray) -> list[Shape]:
        """Shapes that the fleet can take. Where it falls short of one, some of those missed get their own."""
        if not len(rows):
            return []
        shapes = self._reachable(fewest(rows, self.brief.tolerance, self.brief.share, MOST_SHAPES))
        wanted, fits = self.brief.share * len(rows), self.nearest(rows, shapes)[1]
        if fits.sum() < wanted:
            missed = rows[~fits]
            shapes += self._reachable(missed[:: len(missed) // TRIED_AT_THE_EDGE + 1])
        fitted = {index: self.nearest(rows, [shape])[1] for index, shape in enumerate(shapes)}
        holders = np.sum([*fitted.values(), np.zeros(len(rows))], axis=0)
        while fitted:
            alone = {index: np.count_nonzero(mine & (holders == 1)) for index, mine in fitted.items()}
            idlest = min(reversed(alone), key=alone.__getitem__)
            if alone[idlest] and np.count_nonzero(holders) - alone[idlest] < wanted:
                break
            holders -= fitted.pop(idlest)
        return [shapes[index] for index in fitted][:MOST_SHAPES]

    def nearest(self, rows: np.ndarray, shapes: list[Shape]) -> tuple[np.ndarray, np.ndarray]:
        if not shapes:
            return np.zeros(len(rows), int), np.zeros(len(rows), bool)
        return nearest(rows, np.array([self._row(shape) for shape in shapes]), self.brief.tolerance)

    def beyond(self, rows: np.ndarray) -> Iterator[str]:
        """A sentence for each shape that the people who are too large for the garment would have needed."""
        for row in (
            sorted(fewest(rows, self.brief.tolerance, self.brief.share, MOST_SHAPES).tolist()) if len(rows) else ()
        ):
            parts = (
                f"{name} {amount(value)}"
                + (f" (over {amount(largest)})" if value > (largest := self.brief.largest.get(name, np.inf)) else "")
                for name, value in zip(self.brief.girths, row, strict=True)
            )
            yield f"{self.gender}: {', '.join(parts)}"

    def _reachable(self, rows: np.ndarray) -> list[Shape]:
        """The fleet's nearest shape to each row, unless that would overstretch the garment."""
        shapes = []
        for row in rows.tolist():
            body = Measurements(
                {n: Measurement(v, standing="typed") for n, v in zip(self.brief.girths, row, strict=True)}
            )
            shapes.append(shape_for(self.fleet, self.dictionaries, body, self.gender, classify(body, self.gender).size))
        return [shape for shape in shapes if self.holds(np.array([self._row(shape)]))[0]]

    def _row(self, shape: Shape) -> list[float]:
        if unknown := set(self.brief.girths) - shape.predicted.keys():
            raise Refusal("bad_goal", f"{shape.mannequin}'s dictionary has no {min(unknown)}. Match other girths.")
        return [shape.predicted[name] for name in self.brief.girths]


def _checked_girths(request: Request) -> tuple[str, ...]:
    """The measurements to match, which include every one that the garment limits."""
    named = {*(request.girths or USUAL_GIRTHS), *request.largest}
    low, high = TOLERANCES
    faults = {
        f"Name the garment and its size, each in 1 to {LONGEST_NAME} characters.": not all(
            name.strip() and len(name) <= LONGEST_NAME for name in (request.garment, request.size)
        ),
        f"The gender is {request.gender!r}. Give female or male, or none.": request.gender not in ("", *GENDERS),
        f"A mannequin cannot match {', '.join(sorted(named - set(MATCHED)))}. Choose from {', '.join(MATCHED)}.": (
            not named <= set(MATCHED)
        ),
        f"The tolerance is {amount(request.tolerance)}. Give one from {amount(low)} to {amount(high)}.": (
            not low <= request.tolerance <= high
        ),
        f"The share is {request.share:g}. Give one above 0, up to 1.": not 0 < request.share <= 1,
    }
    for message, found in faults.items():
        if found:
            raise Refusal("bad_goal", message)
    for name, value in request.largest.items():
        if fault := impossible([name], np.nan_to_num([[value]])):
            raise Refusal("bad_goal", f"The garment's largest {fault[0]}")
    return tuple(name for name in MATCHED if name in named)


def _by_gender(people: Sequence[Person], wanted: str, girths: tuple[str, ...]) -> dict[str, np.ndarray]:
    """Each gender's people (n, len(girths)). A missing value is inferred, and a missing gender classified."""
    people = [person for person in people if not wanted or person.gender in (None, wanted)]
    groups: dict[str, list[list[float]]] = {}
    for person in people[:: len(people) // (MOST_PEOPLE + 1) + 1]:
        gender, values = wanted or gender_of(person), person.measurements.sound
        if not values.keys() >= set(girths):
            values = likely_values(values, gender)
        groups.setdefault(gender, []).append([values[name] for name in girths])
    if not groups:
        raise Refusal("too_few_people", "The population has no usable row of the garment's gender. Check the table.")
    return {gender: np.array(groups[gender]) for gender in sorted(groups)}


def _in_shooting_order(shapes: list[Shape]) -> list[Shape]:
    """One mannequin after another, so that each is dressed once."""
    ordered = []
    for mannequin in sorted({shape.mannequin for shape in shapes}):
        own = [shape for shape in shapes if shape.mannequin == mannequin]
        ordered += [own[index] for index in short_tour(np.array([shape.positions for shape in own]))]
    return ordered


def short_tour(positions: np.ndarray) -> list[int]:
    """An order of positions (n, actuators) with little travel, from the parked mannequin and back to it.

    Any stretch of the tour whose reversal shortens it is reversed (2-opt).
    """
    stops = np.vstack([np.zeros(positions.shape[1]), positions])
    travel = cdist(stops, stops, "cityblock")
    tour = np.r_[np.argsort(travel[0], kind="stable"), 0]
    while True:
        starts, ends = tour[:-1], tour[1:]
        legs = travel[starts, ends]
        saved = np.triu(legs[:, None] + legs - travel[np.ix_(starts, starts)] - travel[np.ix_(ends, ends)], 2)
        first, last = np.unravel_index(saved.argmax(), saved.shape)
        if saved[first, last] < 1e-9:
            return list(tour[1:-1] - 1)
        tour[first + 1 : last + 1] = tour[last:first:-1].copy()
