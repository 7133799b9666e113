"""How far each value may be out, and why."""

from dataclasses import replace
from math import hypot, sqrt

import numpy as np

from bodyform.body.model import load_model
from bodyform.files.refusal import Refusal
from bodyform.measure.catalogue import Entry
from bodyform.measure.evidence import Evidence
from bodyform.measure.result import Measurement
from bodyform.measure.rules import Reading
from bodyform.measure.surface import combined

# Set so that 19 values in 20 lie within their uncertainty in benchmarks/accuracy.py and benchmarks/stances.py.
BARE_MISFIT = 0.0055  # the scan of a bare body lies, on the whole, this near the fit
PER_METRE_MISFIT = 12  # beyond that
REAL_MISFIT = 0.003  # how far a typical real person lies from the fit, at which the catalogue's errors hold
BLIND = 0.2  # of the usual density of points
NOISE_SHARE = 0.12
HOPELESS = 3  # times the limit of doubt: such a value is left out

UNSEEN = "the scan misses too much skin there; scan from all sides, with the arms out and the feet apart"
COVERED = "the scan is not shaped like bare skin there; tie hair up, wear close-fitting clothes, keep the hands clear"
VAGUE = "its landmarks cannot be placed within the limit of doubt; raise the limit, or use a tape"
NO_FLOOR = "the scan shows neither the floor nor the feet; scan the whole body"
ODD_FEET = "the feet seem cut off, shod, or on a low stand; scan the whole of bare feet on a floor or a wide platform"
NO_NAVEL = "the navel hardly shows, and the girth changes fast there; bare the navel, or use a tape"
NO_BUST = "the bust points hardly show, and the girth changes fast there; raise the limit of doubt, or use a tape"
NO_LIMB = "the scan lacks part of an arm or a leg; scan the whole body, or use a tape"
SKIRT = "a skirt, a dress or a coat hides the body there; wear close-fitting clothes"


def judged(entry: Entry, readings: list[Reading], evidence: Evidence, limit: float) -> Measurement:
    """The measurement with its uncertainty and standing. Raises Refusal with the reason to leave it out."""
    sides = np.array([evidence.skin.take(beside, axis=1) @ weights for beside, weights in map(_support, readings)])
    skirted, density, unseen, covered = (sides.sum(axis=0) / len(sides)).tolist()
    if skirted > 0.2:
        raise Refusal("unsupported", SKIRT)
    if entry.rule == "girth" and density < BLIND:  # a narrow gap, but all the way round
        raise Refusal("unsupported", UNSEEN)
    if _on_absent_limb(entry, readings, evidence.absent):
        raise Refusal("unsupported", NO_LIMB)
    # The limit is a length, so a value in another unit is judged as a tape half way round the body would be.
    gain = readings[0].gain if entry.unit == "m" else np.pi
    faults = {
        UNSEEN: gain * unseen,
        COVERED: gain * covered + PER_METRE_MISFIT * max(hypot(evidence.misfit, evidence.noise) - BARE_MISFIT, 0),
    }
    if entry.rule == "height" or "floor" in entry.at:
        faults |= {NO_FLOOR: evidence.floor, ODD_FEET: evidence.feet}
    if entry.rule == "girth" and entry.at in evidence.slips:
        slip = evidence.slips[entry.at]  # a hand both swells the tape and misleads its level, so those two add in full
        faults[NO_NAVEL if entry.at == "navel" else NO_BUST] = sqrt(slip * (slip + 2 * faults[COVERED]))
    if (entry.rule, entry.at) == ("girth", "waist"):
        faults[COVERED] = max(faults[COVERED], evidence.waist)
    if any(place in entry.at for place in ("neck", "nape", "notch")):
        faults[COVERED] = max(faults[COVERED], evidence.neck * (2 if entry.rule == "girth" else 1))
    fault = hypot(*faults.values())
    landmarks = entry.error_mm / 1000 * readings[0].slippery * sqrt(evidence.misfit / REAL_MISFIT)
    doubt = hypot(landmarks, fault, gain * NOISE_SHARE * evidence.noise)
    taken = replace(combined(readings), uncertainty=doubt * readings[0].gain / gain)
    if fault > limit / 2:  # a scan's faults have long tails, so they may use only half of the limit
        reason = max(faults, key=faults.__getitem__)
        if fault > HOPELESS * limit:
            raise Refusal("unsupported", reason)
        return replace(taken, standing="doubtful", reason=reason)
    return taken if doubt <= limit else replace(taken, standing="doubtful", reason=VAGUE)


def _on_absent_limb(entry: Entry, readings: list[Reading], absent: np.ndarray) -> bool:
    """On either side, as the mean of a limb and the model's guess at the other would pass for a measurement."""
    if not absent.any():
        return False
    return any(r.line is None or ("*" in entry.at and absent[r.line.beside].any()) for r in readings)


def _support(reading: Reading) -> tuple[np.ndarray, np.ndarray]:
    """The vertices that a reading rests on, and the share of each."""
    if reading.line is None:
        areas = load_model().areas
        return np.arange(len(areas)), areas / areas.sum()
    steps = np.abs(reading.line.points[1:] - reading.line.points[:-1]).sum(axis=1) + 1e-9
    return reading.line.beside, np.convolve(steps, (0.5, 0.5)) / steps.sum()
