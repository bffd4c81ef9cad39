"""A set of ratings in memory."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from posterior.arrays import Doubles, Floats, Indices, Longs, Mask, SparseRows
from posterior.errors import InputError
from posterior.scale import Scale, infer_scale

# User ids, item ids, ratings and, if there are any, times in any one unit.
type Columns = tuple[Iterable[str], Iterable[str], ArrayLike, ArrayLike | None]


@dataclass(frozen=True)
class Ratings:
    """One rating for each user and item, sorted by user and then item.

    Ids are numbered in their sorted order, so the order of the input does not affect a model.
    """

    user_ids: Sequence[str]
    item_ids: Sequence[str]
    users: Indices
    items: Indices
    values: Floats
    times: Doubles | None
    scale: Scale

    @classmethod
    def from_columns(cls, chunks: Iterable[Columns], scale: Scale | None = None) -> Ratings:
        """Gather chunks of columns. Of a repeated pair the latest wins, then the later row."""
        user_numbers: dict[str, int] = defaultdict(count().__next__)
        item_numbers: dict[str, int] = defaultdict(count().__next__)
        users, items, values, times = array("i"), array("i"), array("f"), array("d")
        distinct: set[float] = set()
        for user_ids, item_ids, ratings, rated_at in chunks:
            users.extend(map(user_numbers.__getitem__, user_ids))
            items.extend(map(item_numbers.__getitem__, item_ids))
            ratings = np.asarray(ratings, np.float64)
            distinct.update(np.unique(ratings).tolist())
            values.frombytes(ratings.astype(np.float32).tobytes())
            if rated_at is not None:
                times.frombytes(np.asarray(rated_at, np.float64).tobytes())
        if not values:
            raise InputError("There are no ratings.")
        if not len(users) == len(items) == len(values) == (len(times) or len(values)):
            raise InputError("The columns of users, items, ratings and times differ in length.")
        if not np.isfinite(list(distinct)).all():
            raise InputError("A rating is missing or is not a finite number.")
        scale = scale or infer_scale(distinct)
        if stray := [rating for rating in distinct if not scale.contains(rating)]:
            raise InputError(f"The rating {min(stray):g} is not on the scale {scale}.")

        sorted_users, user_rows = _renumber(user_numbers, np.asarray(users))
        sorted_items, item_rows = _renumber(item_numbers, np.asarray(items))
        del users, items
        when = np.asarray(times) if times else None
        pairs = user_rows.astype(np.int64) * len(sorted_items) + item_rows
        whole = cls(
            sorted_users, sorted_items, user_rows, item_rows, np.asarray(values), when, scale
        )
        return whole.select(_latest_of_each(pairs, when))

    def __len__(self) -> int:
        return len(self.values)

    def select(self, keep: Mask | Longs) -> Ratings:
        """Some of the ratings. Users and items keep their numbers."""
        times = None if self.times is None else self.times[keep]
        users, items, values = self.users[keep], self.items[keep], self.values[keep]
        return replace(self, users=users, items=items, values=values, times=times)

    def compact(self) -> Ratings:
        """Renumbered, without the users and items that have no rating here."""
        users, user_rows = np.unique(self.users, return_inverse=True)
        items, item_rows = np.unique(self.items, return_inverse=True)
        return replace(
            self,
            user_ids=[self.user_ids[user] for user in users],
            item_ids=[self.item_ids[item] for item in items],
            users=user_rows.astype(np.int32),
            items=item_rows.astype(np.int32),
        )

    def by_user(self) -> SparseRows:
        starts = np.searchsorted(self.users, np.arange(len(self.user_ids) + 1, dtype=np.int32))
        return SparseRows(starts, self.items, self.values)

    def by_item(self) -> SparseRows:
        """With one more row, left empty, for the item that nobody has rated."""
        starts = self.by_user().starts.astype(np.int32 if len(self) < 2**31 else np.int64)
        shape = (len(self.user_ids), len(self.item_ids) + 1)
        matrix = csr_array((self.values, self.items, starts), shape=shape).tocsc()
        columns = matrix.indices.astype(np.int32, copy=False)
        return SparseRows(matrix.indptr.astype(np.int64), columns, matrix.data)


def _renumber(numbers: dict[str, int], column: Indices) -> tuple[list[str], Indices]:
    ids = sorted(numbers)
    new_numbers = np.empty(len(ids), np.int32)
    new_numbers[[numbers[name] for name in ids]] = np.arange(len(ids))
    return ids, new_numbers[column]


def _latest_of_each(pairs: Longs, times: Doubles | None) -> Longs:
    """The position of each pair's winning row, in the order of the pairs."""
    order = pairs.argsort()
    ordered = pairs[order]
    last = np.r_[ordered[1:] != ordered[:-1], True]
    if last.all():
        return order
    return np.lexsort((pairs,) if times is None else (times, pairs))[last]
