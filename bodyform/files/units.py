"""Numbers as people type them: decimal commas, thousands marks, units, feet and fractions of an inch.

Inside the product every length is in metres.
"""

import math
import re
import unicodedata
from contextlib import suppress

from bodyform.files.refusal import Refusal

METRES_PER = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
SPELLINGS = {
    "m": "m|met(re|er)s?",
    "cm": "cms?|centimet(re|er)s?",
    "mm": "mm|millimet(re|er)s?",
    "in": "ins?|inch(es)?|\"|”|''|’’|′′|″",
    "kg": "kgs?|kilo(gram)?s?",
    "lb": "lbs?|pounds?",
    "st": "st|stones?",
    "m3": "m3",
    "l": "l|lit(re|er)s?",
    "rad": "rad(ians)?",
    "deg": "deg(rees)?|°",
}
_UNIT = re.compile("|".join(f"(?P<{unit}>{spellings})" for unit, spellings in SPELLINGS.items()))
_BLANK = re.compile(r"|[-–—?.]+|#?n\.?/?a\.?|nan|null|none|missing|unknown")
# A large unit and a small one, as in 5'6", 1m68 and 9 st 4: the pattern, the small one, and how many make the large.
_COMPOUNDS = (
    (re.compile(r"(\d)\s*(?:['’′]|ft\.?|f(?:ee|oo)t)[\s,-]*(\d.*)?"), "in", 12),
    (re.compile(r"(\d)\s*m\s*(\d\d(?:\s*cm)?)"), "cm", 100),
    (re.compile(r"(\d\d?)\s*(?:st|stones?)\s*(\d.*)"), "lb", 14),
)
_QUANTITY = re.compile(r"([-+]?[.,]?\d(?:[\d.,]|[ '’]\d{3})*(?:e[-+]?\d+)?)(?:[ -]+(\d+)[/⁄]([1-9]\d?))?\s*(.*)")


def unit_named(text: str) -> str | None:
    """The unit that `text` spells, such as `in` for `(Inches)`."""
    match = _UNIT.fullmatch(text.lower().strip("()[]. "))
    return match.lastgroup if match else None


def parse_quantity(text: str) -> tuple[float, str | None]:
    """A cell's number, and the unit beside it. An empty cell, or one that says so, is NaN. Else raises ValueError.

    A lone point or comma is the decimal mark; `quantities` knows when it parts thousands.
    """
    text = unicodedata.normalize("NFKC", re.sub("(?=[¼-¾⅛-⅞])", " ", text)).lower().strip()
    if _BLANK.fullmatch(text):
        return math.nan, None
    for pattern, small, many in _COMPOUNDS:
        if parts := pattern.fullmatch(text):
            rest, unit = _simple(parts[2] or "0")
            if rest < many and unit in (small, None):
                return many * int(parts[1]) + rest, small
    return _simple(text)


def _simple(text: str) -> tuple[float, str | None]:
    match = _QUANTITY.fullmatch(text)
    if not match or (match[4] and not unit_named(match[4])):
        raise ValueError(text)
    digits = re.sub(r"[ '’]|(?<=\d)(,(?=\d{3}\.)|\.(?=\d{3},))", "", match[1]).replace(",", ".")
    return float(digits) + (int(match[2]) / int(match[3]) if match[2] else 0), unit_named(match[4])


def parse_length(text: str) -> float:
    """Metres in a length such as `4cm`, `1,72 m` or `5'8"`. A bare number is refused."""
    with suppress(ValueError):
        number, unit = parse_quantity(text)
        if unit in METRES_PER and 0 <= number < math.inf:
            return number * METRES_PER[unit]
    raise Refusal("bad_length", f"{text!r} is not a length. Write a number and one of {', '.join(METRES_PER)}.")
