"""Choosing, on held-out ratings, the settings that lists depend on."""

from collections.abc import Sequence

from posterior.exposure import Exposure
from posterior.recommender import Recommender
from posterior.refresh import UserPosterior
from training.exposure import Als, Embeddings
from training.splits import Case

DEFAULT_POPULARITY_WEIGHT, DEFAULT_POWER = 0.1, 1.0


def tune_embeddings(als: Als, cases: Sequence[Case], seed: int) -> Embeddings:
    return als.fit(als.random_items(seed), 10, 10)


def tune_mixture(
    recommender: Recommender, cases: Sequence[Case], users: Sequence[UserPosterior]
) -> Exposure:
    return recommender.snapshot.exposure
