"""One input's outcome: a person, or the reason why there is none."""

from dataclasses import dataclass, field

from bodyform.files.refusal import Refusal
from bodyform.measure.result import Measurements

GENDERS = ("female", "male")
GENDER_WORDS = {
    **dict.fromkeys(["female", "f", "woman", "women", "w"], "female"),
    **dict.fromkeys(["male", "m", "man", "men"], "male"),
    **dict.fromkeys(["", "n_a", "na", "unknown", "other", "x", "non_binary", "nonbinary", "prefer_not_to_say"]),
}


@dataclass(frozen=True)
class Person:
    """`source` is a scan's path, or a table's path and line, such as `people.csv:12`.

    `cells` holds a row's other cells as text, under their column's name in lower_snake_case.
    """

    source: str
    measurements: Measurements
    gender: str | None = None
    age: float | None = None
    cells: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Scanned(Person):
    """A person whose body was fitted, with the body model's coefficients."""

    shape: tuple[float, ...] = ()


class Refused(Refusal):
    """The refusal of one input among many."""

    def __init__(self, source: str, code: str, message: str) -> None:
        super().__init__(code, message)
        self.source = source
        self.args = (source, code, message)

    @classmethod
    def of(cls, source: object, refusal: Refusal) -> "Refused":
        return cls(str(source), refusal.code, refusal.message)

    @property
    def named(self) -> str:
        """The message, led by the source unless it names that already."""
        return self.message if self.source in self.message else f"{self.source}: {self.message}"
