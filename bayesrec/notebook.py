"""Training and asking a model in one process, with no service and no database."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from bayesrec.ids import Id, as_text
from bayesrec.shapes import Who
from bayesrec.tables import as_ratings
from posterior.errors import InputError
from posterior.recommender import DEFAULT_LEVEL, Recommender
from posterior.refresh import UserPosterior
from posterior.scale import Scale
from posterior.snapshot import Snapshot
from posterior.strategy import Strategy
from training.fit import fit as fit_snapshot
from training.options import Options
from training.ratings import Ratings

type Table = dict[str, NDArray[Any]]  # columns by name, as `pandas.DataFrame` takes them


def fit(
    *data: Any, scale: str | None = None, liked_from: float | None = None, **options: Any
) -> Model:
    """Train on a data frame, or on arrays of users, items, ratings and perhaps times.

    `scale` is such as "0.5:5:0.5", and is inferred if left out. `options` are those of
    `bayesrec train`: `model`, `rank`, `sweeps`, `seed`, `threads`.
    """
    chosen = Options(**options)
    ratings = as_ratings(data, Scale.parse(scale) if scale else None)
    return Model(fit_snapshot(ratings, chosen, liked_from=liked_from), ratings, liked_from)


def load(folder: str | Path, *data: Any, liked_from: float | None = None) -> Model:
    """Open a snapshot. It holds no users, so to ask about them give their ratings, as to `fit`."""
    snapshot = Snapshot.load(folder)
    snapshot.scale.check_liked_from(liked_from)
    return Model(snapshot, as_ratings(data, snapshot.scale) if data else None, liked_from)


class Model:
    """Gives the numbers that the service would give with this snapshot and these ratings."""

    def __init__(
        self, snapshot: Snapshot, ratings: Ratings | None, liked_from: float | None
    ) -> None:
        self._snapshot, self._recommender = snapshot, Recommender(snapshot, liked_from)
        self._ratings = ratings
        if ratings is not None:
            self._user_rows = {user_id: row for row, user_id in enumerate(ratings.user_ids)}
            self._starts = ratings.by_user().starts

    def __repr__(self) -> str:
        name, items = self.report["options"]["model"], len(self._snapshot.item_ids)
        return f"<bayesrec.Model {name}: {items:,} items, scale {self.scale}>"

    @property
    def scale(self) -> str:
        return str(self._snapshot.scale)

    @property
    def report(self) -> dict[str, Any]:
        """The options, counts, held-out `metrics` and `diagnostics` of its training."""
        return self._snapshot.report

    def save(self, folder: str | Path) -> None:
        """Write a snapshot, to a new or empty folder, for `load` or `bayesrec models add`."""
        self._snapshot.save(folder)

    def predict(
        self,
        who: Who | Iterable[Id],
        items: Id | Iterable[Id],
        *,
        level: float = DEFAULT_LEVEL,
        distribution: bool = False,
    ) -> Table:
        """A row for each item. `who` is a user, a user for each item, or `{item: rating}`."""
        item_ids = _texts(items)
        if isinstance(who, Mapping | str) or not isinstance(who, Iterable):
            return self._table(self._user(who), item_ids, level, distribution)
        user_ids = _texts(who)
        if len(user_ids) != len(item_ids):
            raise InputError(f"There are {len(user_ids):,} users for {len(item_ids):,} items.")
        asked: dict[str, list[int]] = defaultdict(list)
        for position, user_id in enumerate(user_ids):
            asked[user_id].append(position)
        layout = self._table(self._user({}), [], level, distribution)
        table = {name: np.empty(len(item_ids), column.dtype) for name, column in layout.items()}
        for user_id, positions in asked.items():
            theirs = [item_ids[position] for position in positions]
            part = self._table(self._user(user_id), theirs, level, distribution)
            for name, column in part.items():
                table[name][positions] = column
        return {"user_id": np.array(user_ids, object), **table}

    def recommend(
        self,
        who: Who,
        n: int = 10,
        *,
        strategy: Strategy = "best",
        seed: int | None = None,
        level: float = DEFAULT_LEVEL,
        distribution: bool = False,
    ) -> Table:
        """The best unrated items for a user, or for someone with the ratings `{item: rating}`."""
        if strategy not in get_args(Strategy):
            raise InputError(f"strategy must be one of {', '.join(get_args(Strategy))}.")
        if n < 1:
            raise InputError(f"n must be at least 1, not {n}.")
        user = self._user(who)
        rows = self._recommender.unrated(user)
        positions, scores = self._recommender.rank(user, rows, n, strategy, seed)
        item_ids = [self._snapshot.item_ids[row] for row in rows[positions]]
        return {**self._table(user, item_ids, level, distribution), "score": scores}

    def _user(self, who: object) -> UserPosterior:
        if not isinstance(who, Mapping):
            return self._recommender.user(self._ratings_of(as_text(who)))
        for rating in who.values():
            if not self._snapshot.scale.contains(rating):
                raise InputError(f"The rating {rating} is not on the scale {self.scale}.")
        return self._recommender.user({as_text(item): rating for item, rating in who.items()})

    def _ratings_of(self, user_id: str) -> dict[str, float]:
        if (ratings := self._ratings) is None:
            raise InputError(
                "A snapshot holds no users. Load it with their ratings, as in "
                "bayesrec.load(folder, ratings), or pass {item: rating} in place of a user."
            )
        if (row := self._user_rows.get(user_id)) is None:
            return {}
        theirs = slice(*self._starts[row : row + 2])
        item_ids = [ratings.item_ids[item] for item in ratings.items[theirs].tolist()]
        return dict(zip(item_ids, ratings.values[theirs].tolist(), strict=True))

    def _table(
        self, user: UserPosterior, item_ids: list[str], level: float, distribution: bool
    ) -> Table:
        if not 0 < level < 1:
            raise InputError(f"level must be between 0 and 1, not {level}.")
        rows = self._recommender.rows(item_ids)
        table = self._recommender.predict(user, rows, level)._asdict()
        chances = zip(self._snapshot.scale.levels, table.pop("distribution").T, strict=True)
        return {
            "item_id": np.array(item_ids, object),
            **table,
            "new_user": np.full(len(rows), len(user.items) == 0),
            "new_item": rows == self._snapshot.unseen_item,
            **({f"p_{rating:g}": column for rating, column in chances} if distribution else {}),
        }


def _texts(ids: Id | Iterable[Id]) -> list[str]:
    if isinstance(ids, str) or not isinstance(ids, Iterable):
        return [as_text(ids)]
    return [as_text(each) for each in ids]
