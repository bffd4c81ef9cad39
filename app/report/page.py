"""The whole page."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from app.report.figures import figures
from app.report.markup import tag
from app.report.table import EXPLANATION, HEADER, ranked, row
from training.comparison.contest import Entry
from training.comparison.entrants import ENTRANTS

STYLE = Path(__file__).with_name("report.css")


def page(subject: str, notes: Sequence[str], entries: Sequence[Entry]) -> str:
    title = f"Models compared on {subject}"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", content="width=device-width, initial-scale=1", name="viewport"),
        tag("title", title),
        tag("style", STYLE.read_text("utf-8")),
    )
    body = tag(
        "body",
        tag("header", tag("h1", title), *(tag("p", note) for note in notes)),
        tag("section", _table(ranked(entries)), tag("p", EXPLANATION)),
        tag("div", *figures(entries), class_="figures"),
    )
    document = tag("html", head, body, lang="en")
    return "<!doctype html>" + tostring(document, "unicode", method="html")


def _table(entries: Sequence[Entry]) -> Element:
    rows = [
        tag(
            "tr",
            tag("th", tag("b", name, class_=name), tag("small", ENTRANTS[name]), scope="row"),
            *(tag("td", cell) for cell in cells),
        )
        for name, *cells in map(row, entries)
    ]
    header = tag("tr", *(tag("th", label, scope="col") for label in HEADER))
    return tag("div", tag("table", tag("thead", header), tag("tbody", *rows)), class_="scrolls")
