"""What a recommender says of some test cases, through the code that serves it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from posterior.arrays import Indices
from posterior.predictive import Predictions
from posterior.recommender import Recommender
from posterior.refresh import UserPosterior, refresh
from training.metrics import LIST_LENGTH
from training.splits import Case


class Answers(NamedTuple):
    predictions: Predictions  # of every case's asked items, end to end
    lists: list[Indices]  # one for each case


def served_answers(
    recommender: Recommender, cases: Sequence[Case], users: Iterable[UserPosterior] | None = None
) -> Answers:
    """`users` saves the refresh where the cases' posteriors are at hand."""
    if users is None:
        users = (refresh(recommender.snapshot, case.rated, case.ratings) for case in cases)
    predictions, lists = [], []
    for case, user in zip(cases, users, strict=True):
        predictions.append(recommender.predict(user, case.asked))
        items = recommender.unrated(user)
        lists.append(items[recommender.rank(user, items, LIST_LENGTH)[0]])
    return Answers(Predictions(*map(np.concatenate, zip(*predictions, strict=True))), lists)
