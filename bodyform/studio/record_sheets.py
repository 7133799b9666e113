"""Records on paper: a table of many, and the one-page sheet of one fitting."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np

from bodyform.files.cells import sheet_count
from bodyform.files.quantities import UNITS
from bodyform.files.refusal import Refusal
from bodyform.files.sheets import write_table
from bodyform.files.tables import read_table
from bodyform.measure.catalogue import CATALOGUE
from bodyform.measure.wording import amount, label
from bodyform.studio.records import Record, when

FACTS = ("id", "customer", "gender", "gender_given", "age", "mannequin", "simulated", "code")
EXPORTED_IN = {"m": "cm", "kg": "kg", "m3": "l", "rad": "deg"}
DRAWN_TAPES = ("neck_girth", "bust_girth", "underbust_girth", "waist_girth", "hip_girth", "thigh_girth")


def export_records(path: Path, records: Iterable[Record]) -> None:
    """A row a fitting, with its sound values, as `bodyform train`, `sizes` and `cluster` read them."""
    units = {name: EXPORTED_IN[entry.unit] for name, entry in CATALOGUE.items()}

    def row(record: Record) -> list[object]:
        sound = record.person().measurements.sound
        facts = [str(fact).lower() if isinstance(fact, bool) else fact for fact in map(vars(record).get, FACTS)]
        values = [round(sound.get(name, np.nan) / UNITS[CATALOGUE[name].unit][unit], 2) for name, unit in units.items()]
        return [*facts, when(record), record.size, record.size_label, *values]

    header = [*FACTS, "time", "classified_as", "size", *(f"{name}_{unit}" for name, unit in units.items())]
    if path.is_file() and not _is_export(path, header):
        raise Refusal(
            "exists", f"{path} holds something other than an earlier export. Name another file, or delete it."
        )
    write_table(path, header, map(row, records), private=True)


def _is_export(path: Path, header: list[str]) -> bool:
    """One to which someone has added a column or a sheet is their work now."""
    try:
        theirs = read_table(path, "gender_given".__eq__).header
        ours = theirs[: len(FACTS)] == list(FACTS) and set(theirs) <= set(header)
    except Refusal as refusal:
        ours = refusal.code == "empty_table"
    return ours and sheet_count(path) <= 1


def write_fitting_sheet(path: Path, record: Record, *, inches: bool = False) -> None:
    from bodyform.report.page import write_page

    write_page(
        path,
        "fitting_sheet.html",
        record=record,
        when=when(record),
        picture=_picture(record.shape) if record.shape else "",
        amount=partial(amount, inches=inches),
        label=label,
    )


def _picture(shape: tuple[float, ...]) -> str:
    """The avatar from the front and the side."""
    from matplotlib.figure import Figure

    from bodyform.body.model import load_model
    from bodyform.draw.body import draw_body
    from bodyform.draw.shading import Camera
    from bodyform.measure.surface import measure_surface
    from bodyform.report.page import figure_uri

    model = load_model()
    body = model.surface(np.array(shape))
    tapes = [tape for taped in measure_surface(body, DRAWN_TAPES).values.values() for tape in taped.tapes]
    figure = Figure(figsize=(3.4, 3.2), dpi=180)
    views = figure.subplots(
        1, 2, sharey=True, gridspec_kw={"left": 0, "right": 1, "top": 1, "bottom": 0}, width_ratios=(5, 3)
    )
    for axes, camera in zip(views, (Camera(0), Camera(90)), strict=True):
        draw_body(axes, body, model.faces, camera, tapes=tapes)
    return figure_uri(figure)
