"""What is wired to what: the part of the fleet file that the driver needs. Strokes are in metres unless named."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

SIMULATED = "simulated"
QUARTERS_PER_MICROSECOND = 4
SPEED_TICK = 0.01  # seconds: a Maestro's speed is in quarter-microseconds per tick


def _no_yes_or_no(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("it should be a number")
    return value


Number = Annotated[float, BeforeValidator(_no_yes_or_no)]
Whole = Annotated[int, BeforeValidator(_no_yes_or_no)]
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*$", max_length=64)]
Channel = Annotated[Whole, Field(ge=0, le=23)]
Device = Annotated[Whole, Field(ge=0, le=127)]
Pulse = Annotated[Number, Field(ge=64, le=4080)]
Count = Annotated[Whole, Field(ge=0, le=1023)]


class Section(BaseModel):
    """A mapping of the fleet file. An unknown key is a mistake."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def require_distinct(what: str, values: Iterable[Hashable]) -> None:
    for value, uses in Counter(values).items():
        if uses > 1:
            raise ValueError(f"{what} {value} is used {uses} times, and each needs its own")


class Feedback(Section):
    """A potentiometer on one of the board's analogue inputs, and its readings at no stroke and at full stroke."""

    channel: Annotated[Whole, Field(ge=0, le=11)]
    counts: tuple[Count, Count] = (0, 1023)
    tolerance_mm: Annotated[Number, Field(gt=0)] = 1.0

    @model_validator(mode="after")
    def _spans(self) -> "Feedback":
        require_distinct("the reading", self.counts)
        return self


class Actuator(Section):
    """A servo. `pulse_us` holds its pulse widths at no stroke and at full stroke, in that order."""

    name: Name
    channel: Channel
    stroke_mm: Annotated[Number, Field(ge=1, le=1000)]
    pulse_us: tuple[Pulse, Pulse] = (1000.0, 2000.0)
    speed_mm_s: Annotated[Number, Field(gt=0, le=1000)] = 20.0
    feedback: Feedback | None = None

    @property
    def stroke(self) -> float:
        return self.stroke_mm / 1000

    @property
    def quarters(self) -> tuple[int, int]:
        """`pulse_us` in the board's unit."""
        retracted, extended = self.pulse_us
        return round(retracted * QUARTERS_PER_MICROSECOND), round(extended * QUARTERS_PER_MICROSECOND)

    @property
    def top_speed(self) -> int:
        """`speed_mm_s` in the board's unit, rounded down."""
        retracted, extended = self.quarters
        return min(int(abs(extended - retracted) * self.speed_mm_s / self.stroke_mm * SPEED_TICK), 0x3FFF)

    def pulse(self, position: float) -> int:
        """The quarter-microseconds that ask for `position`."""
        retracted, extended = self.quarters
        return round(retracted + (extended - retracted) * position / self.stroke)

    def position(self, pulse: float) -> float:
        retracted, extended = self.quarters
        return abs(pulse - retracted) / abs(extended - retracted) * self.stroke

    def spans(self, pulse: int) -> bool:
        """Whether `pulse` lies within the stroke. A channel that is off reads 0, which does not."""
        return min(self.quarters) <= pulse <= max(self.quarters)

    @model_validator(mode="after")
    def _can_be_limited(self) -> "Actuator":
        require_distinct("the pulse width", self.pulse_us)
        if self.top_speed < 1:
            raise ValueError("speed_mm_s is below the slowest that a board can hold, 25 µs of pulse width a second")
        return self


class Selector(Section):
    """The Maestro whose digital outputs work the switches. Address lines go lowest bit first."""

    device: Device
    address_channels: tuple[Channel, Channel, Channel] = (0, 1, 2)
    inhibit_channel: Channel = 3

    @model_validator(mode="after")
    def _has_four_lines(self) -> "Selector":
        require_distinct("channel", [*self.address_channels, self.inhibit_channel])
        return self


class Port(Section):
    """A serial line: switched if it has a selector, and otherwise addressed."""

    path: Annotated[str, StringConstraints(pattern=rf"^({SIMULATED}|/[^\x00]+)$")]
    baud: Annotated[Whole, Field(ge=9600, le=200_000)] = 115_200
    crc: bool = True
    selector: Selector | None = None

    @property
    def simulated(self) -> bool:
        return self.path == SIMULATED


class Board(Section):
    """One mannequin's Mini Maestro. `switch` is the output of the port's switches that leads to it."""

    port: Name
    device: Device
    channels: Literal[12, 18, 24] = 24
    switch: Annotated[Whole, Field(ge=0, le=7)] | None = None
    actuators: Annotated[tuple[Actuator, ...], Field(min_length=1, max_length=24)]

    @model_validator(mode="after")
    def _fits_the_board(self) -> "Board":
        used = [a.channel for a in self.actuators] + [a.feedback.channel for a in self.actuators if a.feedback]
        require_distinct("the actuator name", (a.name for a in self.actuators))
        require_distinct("channel", used)
        if max(used) >= self.channels:
            raise ValueError(f"channel {max(used)} is not on a board of {self.channels} channels, which start at 0")
        return self
