"""Learning a mannequin from scans of it, and correcting a shape by scanning it again."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter, ValidationError

from bodyform.files.refusal import Refusal
from bodyform.files.versioned import read_json, write_json
from bodyform.mannequin.dictionary import (
    Dictionary,
    Template,
    build_dictionary,
    require_enough,
    settings_of,
    to_positions,
    with_rescan,
)
from bodyform.mannequin.fleet import Fleet, Mannequin
from bodyform.mannequin.interpolate import Shape, shape_on
from bodyform.mannequin.store import Dictionaries

MOST_SCANS = 60  # half an hour on the paper's scanner
TOGETHER = 0.45  # of a stroke that all groups share: wholly independent ones make lumps that no body has
JOURNAL = ("calibration_journal", 1)
RUN_UP = 0.002  # m: a corrected actuator extends this far onto its mark, which takes up any backlash
LARGEST_DRIFT = 0.06  # a rescan that is further than this share from the dictionary shows something else


@dataclass(frozen=True)
class Rig:
    """A mannequin before a scanner. `move` returns on arrival; `scan` tapes a scan that was captured after that."""

    move: Callable[[np.ndarray], object]
    scan: Callable[[], dict[str, float]]


def planned_shapes(mannequin: Mannequin, count: int) -> np.ndarray:
    """Positions (count, actuators), always the same: small to large, with each group straying either side."""
    from scipy.stats.qmc import Sobol

    even = Sobol(len(mannequin.groups) + 1, seed=0).random(64)[:count]
    shares = (1 - np.cos(np.pi * even)) / 2  # more of them near the ends, which fix a curve best
    settings = TOGETHER * shares[:, -1:] + (1 - TOGETHER) * shares[:, :-1]
    return np.array([to_positions(mannequin, setting) for setting in settings]).round(6)


def calibrate(
    fleet: Fleet,
    name: str,
    rig: Rig,
    scans: int = MOST_SCANS,
    *,
    restart: bool = False,
    progress: Callable[[int], object] = lambda taken: None,
) -> Dictionary:
    """Scan the mannequin `name` in `scans` shapes, and save its dictionary.

    Each scan's template goes into a journal before the next move, and a later call carries on from it unless told to
    `restart`. `progress` hears how many are taken before each move.
    """
    mannequin = fleet.mannequin(name)
    require_enough(name, mannequin, scans)
    if scans > MOST_SCANS:
        raise Refusal("bad_templates", f"A calibration takes at most {MOST_SCANS} scans, not {scans}. Ask for fewer.")
    Dictionaries(fleet).require_replaceable(name)
    journal = fleet.dictionaries / f"{name}.unfinished.json"
    made_for = {"simulated": fleet.simulated(name), "settings": settings_of(mannequin)}
    templates = _resumed(journal, made_for) if not restart and journal.is_file() else []

    def keep() -> None:
        write_json(journal, *JOURNAL, {**made_for, "templates": [template.model_dump() for template in templates]})

    keep()  # a folder that cannot be written is found out before anything moves
    start = None
    for positions in planned_shapes(mannequin, scans)[len(templates) :]:
        progress(len(templates))
        rig.move(positions)
        approach = np.zeros_like(positions) if start is None else np.sign(positions - start)
        templates.append(_template(positions, approach, rig.scan()))
        keep()
        start = positions
    dictionary = build_dictionary(fleet, name, templates)
    Dictionaries(fleet).save(dictionary)
    journal.unlink()
    return dictionary


def correct(
    fleet: Fleet, name: str, rig: Rig, target: Mapping[str, float], positions: np.ndarray, rounds: int
) -> Shape:
    """Scan the mannequin `name` at `positions` and move it closer to `target`, `rounds` times (at least once).

    Each scan is added to its dictionary, so the next fitting starts from the cover as it now is.
    """
    mannequin, dictionaries = fleet.mannequin(name), Dictionaries(fleet)
    dictionaries.require_replaceable(name)
    dictionary = dictionaries.of(name)

    def run_up_to(mark: np.ndarray) -> None:
        rig.move((mark - RUN_UP).clip(0))
        rig.move(mark)

    run_up_to(positions)
    for _ in range(rounds):
        dictionary = with_rescan(
            mannequin, dictionary, _template(positions, np.where(positions > 0, 1, -1), rig.scan())
        )
        drift, measurement = max(zip(np.abs(np.array(dictionary.drift) - 1), dictionary.names, strict=True))
        if drift > LARGEST_DRIFT:
            raise Refusal(
                "wrong_torso",
                f"The scan's {measurement} is {drift:.0%} from what {name} had when it was calibrated. "
                f"Check that {name} stands undressed before the scanner, or calibrate it again.",
            )
        dictionaries.save(dictionary)
        shape = shape_on(mannequin, dictionary, target, start=np.zeros_like(positions))
        positions = shape.positions
        run_up_to(positions)
    return shape


def _template(positions: np.ndarray, approach: np.ndarray, values: Mapping[str, float]) -> Template:
    rounded = {name: round(value, 5) for name, value in values.items()}
    return Template(positions=positions.tolist(), approach=approach.astype(int).tolist(), values=rounded)


def _resumed(journal: Path, made_for: dict[str, object]) -> list[Template]:
    remedy = "Calibrate with --restart to begin again."
    content = read_json(journal, *JOURNAL)
    if any(content.get(key) != value for key, value in made_for.items()):
        raise Refusal("mismatched_dictionary", f"The fleet file has changed since the scans in {journal}. {remedy}")
    try:
        return TypeAdapter(list[Template]).validate_python(content.get("templates"))
    except ValidationError:
        raise Refusal("damaged", f"The scans in {journal} are damaged. {remedy}") from None
