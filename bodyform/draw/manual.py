"""Write the catalogue into the manual's page of measurements: python -m bodyform.draw.manual docs"""

import sys
from pathlib import Path

from bodyform.body.model import load_model
from bodyform.draw.plates import write_plates
from bodyform.measure.catalogue import CATALOGUE
from bodyform.measure.surface import measure_surface

START, END = "<!-- catalogue -->", "<!-- /catalogue -->"
PICTURE = "images/measurements.png"


def catalogue_text() -> str:
    """The picture and the table, with the marks between which they stand in the page."""
    rows = (f"| `{name}` | {entry.where} | {entry.unit} |" for name, entry in CATALOGUE.items())
    picture = f"![Where each tape lies, on four views of a body]({PICTURE})"
    return "\n".join([START, picture, "", "| Name | Where | Unit |", "|---|---|---|", *rows, END])


def main(docs: Path) -> None:
    model = load_model()
    body = model.surface(model.gender_means[0])
    write_plates(docs / PICTURE, body, measure_surface(body))
    page = docs / "measurements.md"
    text = page.read_text("utf-8")
    page.write_text(text[: text.index(START)] + catalogue_text() + text[text.index(END) + len(END) :], "utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1]).is_dir():
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
