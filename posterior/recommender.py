"""A snapshot put to use. The service, the evaluation and notebooks all come through here."""

from collections.abc import Iterable, Mapping

import numpy as np

from posterior.arrays import Doubles, Indices, Longs
from posterior.predictive import Predictions, moments, summarise
from posterior.ranking import rank
from posterior.refresh import UserPosterior, refresh
from posterior.snapshot import Snapshot
from posterior.strategy import Strategy

DEFAULT_LEVEL = 0.9


class Recommender:
    """Items are named by their rows in the snapshot; `rows` finds them. Safe across threads."""

    def __init__(self, snapshot: Snapshot, liked_from: float | None = None) -> None:
        self.snapshot = snapshot
        self.liked_from = snapshot.scale.liked_from if liked_from is None else liked_from
        self._liked = snapshot.scale.share_from(self.liked_from)

    def rows(self, item_ids: Iterable[str]) -> Indices:
        """Ids that the model has not seen all get the row `snapshot.unseen_item`."""
        index, unseen = self.snapshot.item_index, self.snapshot.unseen_item
        return np.array([index.get(item_id, unseen) for item_id in item_ids], np.int32)

    def user(self, ratings: Mapping[str, float]) -> UserPosterior:
        """The posterior of someone with these ratings, by item id. Unseen items do not count."""
        items, values = self.rows(ratings), np.fromiter(ratings.values(), np.float32, len(ratings))
        known = items != self.snapshot.unseen_item
        return refresh(self.snapshot, items[known], values[known])

    def predict(
        self, user: UserPosterior, items: Indices, level: float = DEFAULT_LEVEL
    ) -> Predictions:
        scores = moments(self.snapshot.factors, user, items)
        distribution = self.snapshot.calibration.probabilities(scores, user.habits)
        return summarise(distribution, scores, self.snapshot.scale, self._liked, level)

    def unrated(self, user: UserPosterior) -> Indices:
        """The items that the user has not rated."""
        keep = np.ones(self.snapshot.unseen_item, np.bool_)
        keep[user.items] = False
        return keep.nonzero()[0].astype(np.int32)

    def rank(
        self,
        user: UserPosterior,
        items: Indices,
        n: int,
        strategy: Strategy = "best",
        seed: int | None = None,
    ) -> tuple[Longs, Doubles]:
        """The positions in `items` of the best `n`, in order, and their scores."""
        return rank(self.snapshot, user, items, n, self._liked, strategy, seed)
