"""Reading a file of ratings."""

import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from app.files import cells
from app.files.columns import Kind, Role, compounds
from app.files.formats import Progress
from app.files.layout import Layout
from app.files.strays import Tally
from app.files.table import Parser, Table
from app.files.times import Times
from app.values import RatingColumns, now
from posterior.errors import InputError
from posterior.scale import Scale

_PEOPLE = "user customer reviewer member reader client rater account visitor buyer profile person"
_EVENTS = "rated rating review reviewed created creation submitted submission posted event"
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.I)
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")


def _check_order(rows: list[list[str]]) -> None:
    """With no header, the columns are the user, the item, the rating and perhaps the time."""
    too_wide = 2 * sum(len(row) > 4 for row in rows) > len(rows)
    fourth = [row[3] for row in rows if len(row) > 3]
    if too_wide or (fourth and all(re.fullmatch(r"(10|\d)([.,]\d+)?", cell) for cell in fourth)):
        raise InputError(
            "It has no header, and its columns do not look like user, item, rating and time. "
            "Give numbers to --user-column, --item-column, --rating-column and --timestamp-column."
        )


RATINGS = Kind(
    "ratings",
    (
        Role(
            "user",
            (
                "userid",
                compounds(_PEOPLE, "id") + " uid",
                _PEOPLE + " users authorid",
                compounds(_PEOPLE, "name email number no") + " email author",
            ),
        ),
        Role(
            "item",
            (
                "itemid",
                cells.THING_IDS,
                cells.THING_CODES,
                cells.THINGS + " items parentasin",
                compounds(cells.THINGS, "name title") + " title",
            ),
        ),
        Role(
            "rating",
            (
                "rating",
                compounds("user my star review overall book movie product", "rating score")
                + " ratings ratingvalue stars star score overall",
                "rate value grade mark vote",
            ),
        ),
        Role(
            "timestamp",
            (
                "timestamp unixreviewtime",
                compounds(_EVENTS, "at on date time timestamp")
                + f" {compounds('date time', _EVENTS)} datetime unixtime unixtimestamp epoch ts",
                "date time created when",
                compounds("updated modified", "at on date") + " updated modified dateadded",
            ),
            required=False,
        ),
    ),
    is_data=lambda row: bool(_NUMBER.fullmatch(row.get("rating", ""))),
    check_order=_check_order,
    unnamed=4,
)


class RatingsFile:
    """With no `scale`, it is inferred once the file has been read."""

    def __init__(
        self, path: Path, layout: Layout, scale: Scale | None, progress: Progress = lambda _: None
    ) -> None:
        self.table = Table(path, RATINGS, layout, progress)
        self.moment = now()  # the time of the rows that have none
        self.good_rows, self._scale, self._tally = 0, scale, Tally()

    def read(self) -> Iterator[RatingColumns]:
        table = self.table
        parsers: dict[str, Parser] = {
            "user": cells.ids(table, "user"),
            "item": cells.ids(table, "item"),
            "rating": cells.each(self._rating),
            "timestamp": Times(table.layout.date_format, lambda: table.column("timestamp")),
        }
        for lines, values in table.read(parsers):
            self.good_rows += len(lines)
            if self._scale is None:
                self._tally.add(lines, values["rating"])
            times: Sequence[int] = values.get("timestamp") or [self.moment] * len(lines)
            if "timestamp" in values and None in values["timestamp"]:
                times = [self.moment if time is None else time for time in values["timestamp"]]
            yield RatingColumns(values["user"], values["item"], values["rating"], times)

    def scale(self) -> Scale:
        return self._scale or self._tally.scale()

    def _rating(self, cell: str) -> float:
        text, scale = cell.strip().replace("−", "-"), self._scale
        if not text:
            raise InputError("the rating is missing")
        if not _NUMBER.fullmatch(text) or math.isinf(rating := float(text.replace(",", "."))):
            raise InputError(f"the rating {cell!r:.60} is not a number")
        if scale and _THOUSANDS.fullmatch(text) and scale.contains(float(text.replace(",", ""))):
            raise InputError(f"the comma in {text} may mark decimals or thousands")
        if scale and not scale.contains(rating):
            raise InputError(f"the rating {text:.60} is not on the scale {scale}")
        return rating
