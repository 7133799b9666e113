"""The fleet file: every mannequin of a studio, and how it is wired."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import yaml
from platformdirs import user_data_path
from pydantic import Field, ValidationError, model_validator

from bodyform.files.refusal import Refusal, reading
from bodyform.files.versioned import checked
from bodyform.hardware import wiring
from bodyform.hardware.wiring import Name, Port, Section, require_distinct
from bodyform.mannequin.geometry import BelowTop, Cover, Levels, Pad, require_room_for_shoulders

SHIPPED_FLEET = Path(__file__).parent / "data" / "fleet.yaml"
LARGEST_FILE = 1_000_000  # bytes: about 400 mannequins of 24 actuators, written out in full
MISTAKES_SHOWN = 5


class Actuator(wiring.Actuator):
    """An actuator, the group with which it moves, and on a simulated port where it pushes."""

    group: Name
    pad: Pad | None = None


class Mannequin(wiring.Board):
    """A mannequin. Positions are metres of stroke, in the order of `actuators`."""

    gender: Literal["female", "male"]
    size: Name
    levels: Levels
    below_top: BelowTop = BelowTop()
    cover: Cover | None = None
    actuators: Annotated[tuple[Actuator, ...], Field(min_length=1, max_length=24)]

    @property
    def strokes(self) -> np.ndarray:
        return np.array([actuator.stroke for actuator in self.actuators])

    @property
    def groups(self) -> list[str]:
        return list(dict.fromkeys(actuator.group for actuator in self.actuators))

    @model_validator(mode="after")
    def _can_be_built(self) -> "Mannequin":
        if self.cover:
            require_room_for_shoulders(self.levels, self.below_top, self.cover, self._spine_stroke())
        return self

    def _spine_stroke(self) -> float:
        return sum(actuator.stroke for actuator in self.actuators if actuator.pad and actuator.pad.at == "spine")


class Fleet(Section):
    """Ports by name, mannequins by id, and the folder of their size dictionaries."""

    ports: dict[Name, Port]
    mannequins: Annotated[dict[Name, Mannequin], Field(min_length=1)]
    dictionaries: Path = Path("dictionaries")

    def mannequin(self, name: str) -> Mannequin:
        """The mannequin of this id. An unknown id is refused."""
        if name not in self.mannequins:
            raise Refusal(
                "unknown_mannequin", f"There is no mannequin {name!r}. Name one of {', '.join(self.mannequins)}."
            )
        return self.mannequins[name]

    def simulated(self, name: str) -> bool:
        """Whether this mannequin is on a simulated port."""
        return self.ports[self.mannequin(name).port].simulated

    def on_port(self, port: str) -> dict[str, Mannequin]:
        return {name: mannequin for name, mannequin in self.mannequins.items() if mannequin.port == port}

    @model_validator(mode="after")
    def _each_board_can_be_told_apart(self) -> "Fleet":
        for name, mannequin in self.mannequins.items():
            if mannequin.port not in self.ports:
                raise ValueError(f"mannequins.{name}.port: {mannequin.port} is not listed under ports")
            if (mannequin.switch is None) != (self.ports[mannequin.port].selector is None):
                raise ValueError(f"mannequins.{name}.switch: give it if, and only if, its port has a selector")
            if self.simulated(name) and not (mannequin.cover and all(a.pad for a in mannequin.actuators)):
                raise ValueError(f"mannequins.{name}: on a simulated port it needs a cover, and each actuator a pad")
        require_distinct("ports: the path", (os.path.realpath(p.path) for p in self.ports.values() if not p.simulated))
        for name, port in self.ports.items():
            boards = self.on_port(name).values()
            selector = [port.selector.device] if port.selector else []
            require_distinct(f"ports.{name}: device", [board.device for board in boards] + selector)
            require_distinct(f"ports.{name}: switch", (board.switch for board in boards if port.selector))
        return self


def load_fleet(path: Path | None = None) -> Fleet:
    """The fleet that a YAML file describes, or the shipped, simulated one. A mistake is refused by key and cause."""
    home = path.absolute().parent if path else user_data_path("bodyform")  # calibration never writes in the package
    path = path or SHIPPED_FLEET
    try:
        with reading(path), open(path, "rb") as file:
            text = file.read(LARGEST_FILE + 1)
        if len(text) > LARGEST_FILE:
            raise Refusal("bad_fleet", f"{path} is over {LARGEST_FILE:,} bytes. Name a fleet file.")
        fleet = Fleet.model_validate(checked(yaml.load(text, _Loader), path, "fleet", 1))
        return fleet.model_copy(update={"dictionaries": home / fleet.dictionaries})
    except ValidationError as error:
        mistakes = "; ".join(_mistake(found) for found in error.errors()[:MISTAKES_SHOWN])
        raise Refusal("bad_fleet", f"{path}: {mistakes}. Correct the fleet file.") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise Refusal("bad_fleet", f"{path} is not valid YAML: {error}\nCorrect the fleet file.") from None


def _mistake(found: Any) -> str:
    key = ".".join(str(step) for step in found["loc"] if step != "[key]")
    cause = {
        "missing": "this key is missing",
        "extra_forbidden": "there is no such key",
        "string_pattern_mismatch": "write `simulated`, or a device such as /dev/serial/by-id/usb-Pololu…"
        if found["loc"][-1:] == ("path",)
        else "a name starts with a letter, and has only letters, digits and single underscores",
    }.get(found["type"], found["msg"].removeprefix("Value error, "))
    return f"{key}: {cause}" if key else cause


class _Loader(yaml.composer.Composer, yaml.CSafeLoader):
    """Refuses a key that is written twice, of which PyYAML would keep the last in silence, and 010 for 8.

    libyaml parses, for speed, and Python composes, as deep nesting would overflow the stack in C.
    """

    def __init__(self, text: bytes) -> None:
        yaml.CSafeLoader.__init__(self, text)
        yaml.composer.Composer.__init__(self)

    def compose_scalar_node(self, anchor: Any) -> yaml.ScalarNode:
        node = super().compose_scalar_node(anchor)
        if node.tag.endswith(":int") and re.fullmatch(r"0+[1-9]\d+", node.value):
            raise ValueError(f"{node.value} at line {node.start_mark.line + 1} would be read as octal. Drop the zero.")
        return node

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        keys = (key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode))
        require_distinct(f"in the mapping at line {node.start_mark.line + 1}, the key", keys)
        return node
