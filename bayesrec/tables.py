"""Ratings from a data frame or from arrays."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.files.columns import find_columns
from app.files.layout import Layout
from app.files.ratings_file import RATINGS
from app.files.strays import Tally
from app.files.times import Times
from app.values import check_id
from bayesrec.ids import as_text
from posterior.arrays import Doubles
from posterior.errors import InputError
from posterior.scale import Scale
from training.ratings import Ratings

CHUNK = 100_000


def as_ratings(data: Sequence[Any], scale: Scale | None) -> Ratings:
    """`data` is one table, or the columns of users, items, ratings and perhaps times."""
    columns = [_array(column) for column in (_columns(data[0]) if len(data) == 1 else data)]
    if len(columns) not in (3, 4) or any(column.ndim != 1 for column in columns):
        raise InputError("Give a data frame, or arrays of users, items, ratings and perhaps times.")
    users, items, values, *times = columns
    values = _numbers(values)
    chunk = (_ids(users), _ids(items), values, _times(*times) if times else None)
    return Ratings.from_columns([chunk], scale or _scale_of(values))


def _columns(table: Any) -> list[Any]:
    """Found by their names, as in a file."""
    labels = table if isinstance(table, Mapping) else getattr(table, "columns", [])
    names = list(getattr(table, "column_names", labels))  # Arrow's `columns` are the data
    try:
        found = find_columns([list(map(str, names))], RATINGS, Layout(), typed=True).positions
    except InputError:
        raise InputError(
            f"Cannot tell the user, item and rating among the columns {names}. Pass each "
            "column as an argument of its own: users, items, ratings and perhaps times."
        ) from None
    return [table[names[found[role.name]]] for role in RATINGS.roles if role.name in found]


def _array(column: Any) -> NDArray[Any]:
    """A list stays objects: NumPy would turn a NaN among strings into the text "nan"."""
    return np.asarray(column, None if hasattr(column, "__array__") else object)


def _ids(column: NDArray[Any]) -> Iterator[str]:
    checked = lru_cache(None, typed=True)(lambda value: check_id(as_text(value)))
    for start in range(0, len(column), CHUNK):
        yield from map(checked, column[start : start + CHUNK].tolist())


def _numbers(column: NDArray[Any]) -> Doubles:
    try:
        return np.asarray_chkfinite(column, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"A rating is missing or is not a number: {error}") from None


def _scale_of(ratings: Doubles) -> Scale:
    """As for a file: a few stray values, such as -1 for "none", do not stretch it."""
    tally = Tally()
    for start in range(0, len(ratings), CHUNK):
        part = ratings[start : start + CHUNK].tolist()
        tally.add(range(start, start + len(part)), part)
    try:
        return tally.scale()
    except InputError as error:
        error.add_note("Here a line is a row, counted from 0, and --scale is the argument `scale`.")
        raise


def _times(column: NDArray[Any]) -> Doubles:
    """In any one unit. A missing time counts as the latest, as in the service."""
    if column.dtype.kind not in "iufM":
        cells = [str(value).replace("<NA>", "") for value in column]
        column = np.array(Times(None, lambda: filter(None, cells))(cells), np.float64)
    times, missing = column.astype(np.float64), np.isnan(column)
    times[missing] = np.nextafter(times[~missing].max(initial=0), np.inf)
    return times
