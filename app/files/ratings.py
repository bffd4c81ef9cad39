"""Reading a file of ratings."""

import csv
from collections.abc import Iterator
from pathlib import Path

from app.files.layout import Layout
from app.values import Rating, check_id, now, parse_time
from posterior.errors import InputError
from posterior.scale import Scale
from training.ratings import Columns, Ratings

CHUNK = 20_000


def read_ratings(path: Path, scale: Scale | None) -> Iterator[list[Rating]]:
    """Checked rows of a CSV file with a header and the columns user, item, rating[, timestamp]."""
    with path.open(newline="", encoding="utf-8-sig") as file:
        reader, chunk = csv.reader(file, strict=True), []
        try:
            next(reader, None)
            for row in filter(None, reader):
                chunk.append(_rating(row, scale))
                if len(chunk) == CHUNK:
                    yield chunk
                    chunk = []
        except (ValueError, csv.Error) as error:
            raise InputError(
                f"{path}, line {reader.line_num}: {error}. Nothing was stored."
            ) from None
        yield chunk


def _rating(row: list[str], scale: Scale | None) -> Rating:
    if len(row) not in (3, 4):
        raise InputError(f"expected 3 or 4 columns, found {len(row)}")
    rating = float(row[2])
    if scale and not scale.contains(rating):
        raise InputError(f"the rating {row[2]} is not on the scale {scale}")
    return (
        check_id(row[0]),
        check_id(row[1]),
        rating,
        parse_time(row[3]) if row[3:] > [""] else None,
    )


def load_ratings(path: Path, layout: Layout) -> Ratings:
    """A whole file in memory, for training without a database."""
    scale, moment = Scale.parse(layout.scale) if layout.scale else None, now()

    def columns(rows: list[Rating]) -> Columns:
        users, items, values, times = zip(*rows, strict=True)
        return users, items, values, [moment if time is None else time for time in times]

    return Ratings.from_columns(map(columns, filter(None, read_ratings(path, scale))), scale)
