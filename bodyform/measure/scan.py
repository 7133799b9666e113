"""From a scan to measurements."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from bodyform.body.avatar import Avatar
from bodyform.body.match import thinned
from bodyform.files.refusal import Refusal
from bodyform.measure.catalogue import CATALOGUE
from bodyform.measure.doubt import judged
from bodyform.measure.evidence import Evidence, weigh
from bodyform.measure.find import find_person
from bodyform.measure.result import Measurements
from bodyform.measure.skin import Skin
from bodyform.measure.skirt import undressed
from bodyform.measure.surface import reader, readings
from bodyform.scan.cloud import Scan

DOUBT = 0.04


@dataclass(frozen=True)
class MeasuredScan:
    """`points` (n, 3) is a thinned cloud of the person alone. It, the avatar and the tapes are in the upright frame,
    which `placement` (4, 4) takes to the scan's own frame and unit.
    """

    measurements: Measurements
    avatar: Avatar
    points: np.ndarray
    placement: np.ndarray

    def in_scan_frame(self, points: np.ndarray) -> np.ndarray:
        return np.asarray(points @ self.placement[:3, :3].T + self.placement[:3, 3])


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _require_sound_stature(skin: Skin, evidence: Evidence) -> None:
    """Whatever it is out by, a scale taken from it puts into every girth."""
    entry = CATALOGUE["stature"]
    try:
        reason = judged(entry, readings(skin, entry), evidence, DOUBT).reason
    except Refusal as refusal:
        reason = refusal.message
    if reason:
        raise Refusal("unknown_scale", f"A stature cannot scale this scan, as {reason}. Or give --unit in its place.")


def measure_scan(
    scan: Scan, *, unit: str | None = None, stature: float | None = None, doubt: float = DOUBT
) -> MeasuredScan:
    """Every measurement that the scan supports. A value whose uncertainty exceeds `doubt` metres is doubtful.

    Raises Refusal unless the scan shows one standing adult.
    """
    with _thread_pools().limit(limits=1):  # the arrays are so small that threads only wait for each other
        found, clothed = undressed(find_person(scan, unit, stature))
        skin = Skin(found.avatar.vertices, found.navel.level)
        evidence = weigh(found, skin, clothed)
        if stature:
            _require_sound_stature(skin, evidence)
        values, omitted = {}, {}
        read = reader(skin, found.avatar.relaxed_vertices())
        for name, entry in CATALOGUE.items():
            try:
                values[name] = judged(entry, read(entry), evidence, doubt)
            except Refusal as refusal:
                omitted[name] = refusal.message
    return MeasuredScan(Measurements(values, omitted), found.avatar, thinned(found.points, 20_000), found.placement)
