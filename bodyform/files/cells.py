"""The rows of a CSV or xlsx file as stripped text, before anything is known of the table in them."""

import csv
import io
import math
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from bodyform.files.refusal import Refusal

MAX_BYTES = 300_000_000  # of text, or of a workbook once unpacked
MAX_COLUMNS = 1000
ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]  # in order of preference
UNPARSED: list[str] = []
UNCALCULATED = "a formula with no saved result"
# openpyxl tells of neither while it streams a sheet. A formula whose result is empty text has the type "str".
_MERGED = re.compile(rb'<mergeCell ref="([A-Z]+\d+):[A-Z]+(\d+)"')
_UNCALCULATED = re.compile(rb'<c r="([A-Z]+\d+)"(?![^<>]*"str")[^<>]*><f[^<>]*>(?:[^<]*</f>)?(?:<v ?/>|<v></v>)?</c>')

Rows = Iterator[tuple[int, list[str]]]  # each with its line number


def key(text: str) -> str:
    """A column's name or a keyword in lower_snake_case: `Bust girth (in)` gives `bust_girth_in`."""
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))


def has_number(cells: Iterable[str]) -> bool:
    return any(cell[:1].isdigit() for cell in cells)


def check_size(path: Path, size: int) -> None:
    if not size:
        raise Refusal("empty_table", f"{path} is empty. Export it again.")
    if size > MAX_BYTES:
        raise Refusal("too_large", f"{path} holds more than {MAX_BYTES // 10**6} MB. Split it, or drop some columns.")


def dialects(path: Path) -> Iterable[Rows]:
    """A text file's rows under each separator. One that cannot be parsed is `UNPARSED`."""
    from charset_normalizer import from_bytes

    readings = from_bytes(path.read_bytes(), threshold=math.inf, cp_isolation=ENCODINGS)
    content = str(min(readings, key=lambda each: ENCODINGS.index(each.encoding))).replace("\0", "").encode()
    return (_records(io.TextIOWrapper(io.BytesIO(content), "utf-8", newline=""), separator) for separator in ",;\t|")


def _records(lines: Iterable[str], separator: str) -> Rows:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            yield line, [cell.strip() for cell in next(reader)]
        except csv.Error:  # no fault of the file's until this separator is known to be the right one
            yield line, UNPARSED
        except StopIteration:
            return


def sheet_count(path: Path) -> int:
    """How many sheets a workbook has, hidden ones included. Any other file has none."""
    from openpyxl import load_workbook

    content = io.BytesIO(path.read_bytes())
    return len(load_workbook(content, read_only=True).sheetnames) if zipfile.is_zipfile(content) else 0


def sheets(path: Path) -> Iterable[Rows]:
    """The rows of each visible sheet of a workbook."""
    from openpyxl import load_workbook

    def rows(sheet: Any) -> Rows:
        try:
            yield from _sheet_rows(sheet, archive.read(sheet._worksheet_path))
        except faults as error:
            raise damaged from error

    faults = (zipfile.BadZipFile, KeyError, ValueError, TypeError, SyntaxError)
    damaged = Refusal(
        "damaged", f"{path} is not a whole xlsx workbook. Save it again as xlsx or CSV, with no password."
    )
    content = path.read_bytes()
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        check_size(path, sum(member.file_size for member in archive.infolist()))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which are not read
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        return [rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"]
    except faults as error:
        raise damaged from error


def _sheet_rows(sheet: Any, xml: bytes) -> Rows:
    """Text that is merged downward, such as a gender, counts in each of its rows that has a number of its own."""
    from openpyxl.utils.cell import coordinate_to_tuple

    ends = {coordinate_to_tuple(start.decode()): int(end) for start, end in _MERGED.findall(xml)}
    uncalculated = {coordinate_to_tuple(place.decode()) for place in _UNCALCULATED.findall(xml)}
    above: dict[int, tuple[int, str]] = {}
    sheet.reset_dimensions()
    for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
        row = ["" if value is None else str(value).strip() for value in values[:MAX_COLUMNS]]
        if ends or uncalculated:
            row = [UNCALCULATED if (line, column) in uncalculated else cell for column, cell in enumerate(row, 1)]
            above = {index: held for index, held in above.items() if held[0] >= line}
            if above and has_number(row):
                row += [""] * (max(above) + 1 - len(row))
                row = [above[index][1] if index in above else cell for index, cell in enumerate(row)]
            above |= {
                index: (ends[line, index + 1], cell)
                for index, cell in enumerate(row)
                if (line, index + 1) in ends and not has_number([cell])
            }
        yield line, row
