"""Fitting the exposure model (`posterior/exposure.py`) by alternating least squares."""

from typing import NamedTuple

import numpy as np

from posterior.arrays import Doubles, Floats
from posterior.conditional import Precisions, padded
from posterior.exposure import WIDTH, Exposure, embed
from training.ratings import Ratings
from training.workers import Block, Placed, Workers, cut_into_blocks

UNRATED_WEIGHT = 0.5  # α


class Embeddings(NamedTuple):
    users: Floats
    items: Floats
    regularisation: float  # λ


class Als:
    """Who rated what, ready to be factorised."""

    def __init__(self, ratings: Ratings, workers: Workers) -> None:
        by_user, by_item = ratings.by_user(), ratings.by_item()
        self.user_counts, self.item_counts = by_user.counts, by_item.counts
        self.popularity = ((self.item_counts + 0.5) / len(self.user_counts)).astype(np.float32)
        self._users = workers.place(cut_into_blocks(by_user))
        self._items = workers.place(cut_into_blocks(by_item))

    def random_items(self, seed: int) -> Floats:
        noise = np.random.default_rng(seed).standard_normal((len(self.item_counts), WIDTH - 1), "f")
        return padded(0.1 * noise, WIDTH)

    def fit(self, items: Floats, regularisation: float, rounds: int) -> Embeddings:
        """Go on from these item embeddings. Users come last, so serving finds the same ones."""
        users = _solve(self._users, items, regularisation)
        for _ in range(rounds):
            items = _solve(self._items, users, regularisation)
            users = _solve(self._users, items, regularisation)
        return Embeddings(users, items, regularisation)

    def exposure(self, embeddings: Embeddings, popularity_weight: float, power: float) -> Exposure:
        precision = _precision(embeddings.items, embeddings.regularisation)
        return Exposure(embeddings.items, precision, self.popularity, popularity_weight, power)


def _precision(other: Floats, regularisation: float) -> Doubles:
    gram = (other.T @ other)[:-1, :-1].astype(float)
    precision: Doubles = regularisation * np.eye(len(gram)) + UNRATED_WEIGHT * gram
    return precision


def _solve(rows: Placed, other: Floats, regularisation: float) -> Floats:
    step = (other, Precisions.shared(_precision(other, regularisation)), np.ones(len(other), "f"))
    solved = rows.map(_embed_block, step)
    return padded(np.concatenate(solved), other.shape[1])


def _embed_block(block: Block, step: tuple[Floats, Precisions, Floats]) -> Floats:
    return embed(block.ratings, *step)
