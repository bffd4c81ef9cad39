"""Ratings from a data frame or from arrays."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.values import check_id, parse_time
from bayesrec.ids import as_text
from posterior.arrays import Doubles
from posterior.errors import InputError
from posterior.scale import Scale
from training.ratings import Ratings

NAMES = ("user_id", "item_id", "rating", "timestamp")
CHUNK = 100_000


def as_ratings(data: Sequence[Any], scale: Scale | None) -> Ratings:
    """`data` is one table, or the columns of users, items, ratings and perhaps times."""
    columns = [_array(column) for column in (_columns(data[0]) if len(data) == 1 else data)]
    if len(columns) not in (3, 4) or any(column.ndim != 1 for column in columns):
        raise InputError("Give a data frame, or arrays of users, items, ratings and perhaps times.")
    users, items, values, *times = columns
    chunk = (_ids(users), _ids(items), _numbers(values), _times(*times) if times else None)
    return Ratings.from_columns([chunk], scale)


def _columns(table: Any) -> list[Any]:
    names = list(getattr(table, "column_names", getattr(table, "columns", table)))
    if missing := [name for name in NAMES[:3] if name not in names]:
        raise InputError(f"There is no column {missing[0]}.")
    return [table[name] for name in NAMES if name in names]


def _array(column: Any) -> NDArray[Any]:
    """A list stays objects: NumPy would turn a NaN among strings into the text "nan"."""
    return np.asarray(column, None if hasattr(column, "__array__") else object)


def _ids(column: NDArray[Any]) -> Iterator[str]:
    checked = lru_cache(None, typed=True)(lambda value: check_id(as_text(value)))
    for start in range(0, len(column), CHUNK):
        yield from map(checked, column[start : start + CHUNK].tolist())


def _numbers(column: NDArray[Any]) -> Doubles:
    try:
        return column.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"A rating is missing or is not a number: {error}") from None


def _times(column: NDArray[Any]) -> Doubles:
    """In any one unit: they only settle which of a repeated pair's ratings is the latest."""
    if column.dtype.kind not in "iufM":
        return np.array([parse_time(str(value)) for value in column], np.float64)
    if np.isnan(column).any():
        raise InputError("A timestamp is missing.")
    return column.astype(np.float64)
