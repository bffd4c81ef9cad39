"""Generated ratings, for the demo, the tests and the benchmarks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from posterior.arrays import Doubles, Longs
from posterior.scale import Scale
from training.ratings import Ratings

FILM_SHARES = (0.06, 0.11, 0.26, 0.35, 0.22)  # of the marks 1 to 5
SHOP_SHARES = (0.07, 0.04, 0.06, 0.13, 0.70)


class Generated(NamedTuple):
    ratings: Ratings  # ids are the numbers from 1
    genres: Longs  # of each item, by its id less 1


def generate(
    n_users: int,
    n_items: int,
    per_user: float,
    *,
    shares: Sequence[float] = FILM_SHARES,
    n_genres: int = 8,
    seed: int = 0,
) -> Generated:
    """People have a taste for each genre, which sways both what they rate and how. Activity and
    popularity are log-normal, and a hidden score with low-rank structure is cut into marks."""
    rng = np.random.default_rng(seed)
    genres = np.sort(np.arange(n_items) % n_genres)
    tastes = rng.standard_normal((n_users, n_genres), np.float32)
    fame = rng.standard_normal(n_items)

    counts = np.ceil(per_user * rng.lognormal(-0.32, 0.8, n_users)).astype(int)
    by_genre = rng.multinomial(counts, _normalised(np.exp(tastes.astype(float))))
    users, items = [], []
    for genre in range(min(n_genres, n_items)):
        shelf = np.flatnonzero(genres == genre)
        users.append(np.repeat(np.arange(n_users), by_genre[:, genre]))
        items.append(rng.choice(shelf, len(users[-1]), p=_normalised(np.exp(1.2 * fame[shelf]))))
    user, item = np.divmod(
        np.unique(np.concatenate(users) * n_items + np.concatenate(items)), n_items
    )

    scores = 0.5 * tastes[user, genres[item]] + 0.45 * rng.standard_normal(n_users)[user]
    scores += (0.15 * fame + 0.45 * rng.standard_normal(n_items))[item]
    for _ in range(4):
        scores += 0.2 * rng.standard_normal(n_users)[user] * rng.standard_normal(n_items)[item]
    scores += rng.lognormal(-0.45, 0.25, n_users)[user] * rng.standard_normal(len(user))
    marks = 1 + np.searchsorted(np.quantile(scores, np.cumsum(shares)[:-1]), scores)

    ids = [str(number + 1) for number in range(max(n_users, n_items))]
    columns = (map(ids.__getitem__, user), map(ids.__getitem__, item), marks, None)
    return Generated(Ratings.from_columns([columns], Scale(1, len(shares), 1)), genres)


def _normalised(weights: Doubles) -> Doubles:
    shares: Doubles = weights / weights.sum(axis=-1, keepdims=True)
    return shares
