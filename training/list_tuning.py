"""Choosing, on held-out ratings, the settings that lists depend on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, product
from typing import NamedTuple

import numpy as np

from posterior.arrays import Floats, Indices, Longs, Mask
from posterior.exposure import Exposure
from posterior.recommender import Recommender
from posterior.refresh import UserPosterior
from posterior.selection import largest
from training.exposure import Als, Embeddings
from training.ratings import Ratings
from training.splits import Case

DEFAULT_POPULARITY_WEIGHT, DEFAULT_POWER = 0.1, 1.5
POPULARITY_WEIGHTS, POWERS = (0.01, 0.1, 0.3, 1.0, 3.0, 10.0), (1.0, 1.5, 2.0)
STEP = 2**0.5  # between the values of λ that are tried
DEPTH = 20  # of the lists that are judged: twice the usual length halves the noise
MOST_SCORES = 8_000_000  # users × candidates, which bounds time and memory on any catalogue
SHORTLIST = 80


class Hits(NamedTuple):
    """The places in a (users, candidates) matrix of scores that ought to come first."""

    users: Longs
    columns: Longs

    def gain(self, scores: Floats) -> float:
        """Discounted cumulative gain, with each user's share bounded as in NDCG."""
        depth = min(DEPTH, scores.shape[1])
        top = np.partition(scores, -depth, axis=1)[:, -depth:]
        places = (top[self.users] >= scores[self][:, None]).sum(axis=1)
        ideal = np.cumsum(1 / np.log2(np.arange(depth) + 2))
        ideals = ideal[np.minimum(np.bincount(self.users)[self.users], depth) - 1]
        return float(np.sum((places < depth) / np.log2(np.maximum(places, 1) + 1) / ideals))


def default_embeddings(als: Als, seed: int) -> Embeddings:
    return als.fit(als.random_items(seed), _usual_regularisation(als), rounds=10)


def _usual_regularisation(als: Als) -> float:
    return float(als.user_counts.sum() ** 0.25 / 2)


def tune_embeddings(als: Als, kept: Ratings, held_out: Ratings, seed: int) -> Embeddings:
    """Raise λ until the held-out ratings are found less well, and settle at the peak.

    Each fit starts from the one before. It has to be upward: what a large λ has shrunk to zero is
    slow to come back.
    """
    users, rows = np.unique(held_out.users, return_inverse=True)
    candidates = np.argsort(-als.item_counts[:-1], kind="stable")[: MOST_SCORES // len(users)]
    places = _places(held_out.items, candidates, len(als.item_counts))
    hits = Hits(rows[places >= 0], places[places >= 0])
    theirs = kept.select(np.isin(kept.users, users, kind="table"))
    places = _places(theirs.items, candidates, len(als.item_counts))
    rated = (np.searchsorted(users, theirs.users[places >= 0]), places[places >= 0])
    popularity = als.popularity[candidates]

    def gain(embeddings: Embeddings) -> float:
        scores = np.maximum(embeddings.users[users] @ embeddings.items[candidates].T, 0)
        scores[rated] = -np.inf
        return max(hits.gain(scores + weight * popularity) for weight in (0.05, 1.0))

    gains: list[float] = []
    for embeddings in _ladder(als, seed):
        gains.append(gain(embeddings))
        if (peak := int(np.argmax(gains))) == len(gains) - 1:
            best = embeddings
        elif peak < len(gains) - 2 or gains[-1] < 0.97 * gains[peak]:
            break
    return als.fit(best.items, best.regularisation * STEP ** _vertex(gains, peak), rounds=4)


def _ladder(als: Als, seed: int) -> Iterator[Embeddings]:
    items, least = als.random_items(seed), _usual_regularisation(als) / 2
    for rung in count():
        embeddings = als.fit(items, least * STEP**rung, rounds=2 if rung else 4)
        items = embeddings.items
        yield embeddings


def _vertex(values: Sequence[float], peak: int) -> float:
    """How far from `peak` the parabola through it and its neighbours has its top."""
    if peak == 0:
        return 0
    before, top, after = values[peak - 1 : peak + 2]
    return (after - before) / (2 * (2 * top - before - after))


def _places(items: Indices, candidates: Longs, n_items: int) -> Longs:
    """Each item's position among the candidates, or -1."""
    positions = np.full(n_items, -1)
    positions[candidates] = np.arange(len(candidates))
    return positions[items]


def tune_mixture(
    recommender: Recommender, cases: Sequence[Case], users: Sequence[UserPosterior]
) -> Exposure:
    """The weight of popularity and the power of exposure that put liked items first."""
    exposure = recommender.snapshot.exposure
    personal, popularity, p_like = np.zeros((3, len(cases), SHORTLIST), np.float32)
    is_hit: Mask = np.zeros(p_like.shape, np.bool_)
    alone, mixed = (replace(exposure, popularity_weight=weight) for weight in (0.0, 0.5))
    for row, (case, user) in enumerate(zip(cases, users, strict=True)):
        if len(liked := case.asked[case.answers >= np.float32(recommender.liked_from)]):
            items = recommender.unrated(user)
            items = items[largest(mixed.of(user.embedding, items), SHORTLIST)]
            at = (row, slice(len(items)))
            personal[at] = alone.of(user.embedding, items)
            popularity[at] = exposure.popularity[items]
            p_like[at] = recommender.predict(user, items).p_like
            is_hit[at] = (items[:, None] == liked).any(axis=1)
    if not is_hit.any():
        return exposure
    hits = Hits(*is_hit.nonzero())
    weight, power = max(
        product(POPULARITY_WEIGHTS, POWERS),
        key=lambda pair: hits.gain((personal + pair[0] * popularity) ** pair[1] * p_like),
    )
    return replace(exposure, popularity_weight=weight, power=power)
