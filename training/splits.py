"""Ways to set ratings aside."""

from typing import NamedTuple

import numpy as np

from posterior.arrays import Doubles, Floats, Indices
from posterior.errors import InputError
from training.ratings import Ratings

FEWEST_TO_HOLD_OUT = 1_000
HELD_OUT_RATINGS, HELD_OUT_USERS = 30_000, 6_000  # more would tell little more


def hold_out(ratings: Ratings, seed: int) -> tuple[Ratings, Ratings] | None:
    """Training's own split: a tenth of the ratings of as many users as are needed."""
    if len(ratings) < FEWEST_TO_HOLD_OUT:
        return None
    rng = np.random.default_rng(seed)
    held = rng.random(len(ratings), np.float32) < 0.1
    counts = np.bincount(ratings.users[held], minlength=len(ratings.user_ids))
    users = rng.permutation(np.flatnonzero(counts))[:HELD_OUT_USERS]
    chosen = np.zeros(len(counts), np.bool_)
    chosen[users[: np.searchsorted(counts[users].cumsum(), HELD_OUT_RATINGS) + 1]] = True
    held &= chosen[ratings.users]
    return ratings.select(~held), ratings.select(held)


def split(
    ratings: Ratings, *, by_time: bool = False, share: float = 0.1, seed: int = 0
) -> tuple[Ratings, Ratings]:
    """Training and test ratings; the latter are a random share, or the latest."""
    order: Doubles
    if not by_time:
        order = np.random.default_rng(seed).permutation(len(ratings)).astype(np.float64)
    elif ratings.times is not None and ratings.times.min() < ratings.times.max():
        order = ratings.times
    else:
        raise InputError("A split by time needs ratings with timestamps that differ.")
    test = order > np.quantile(order, 1 - share)
    if not test.any():
        raise InputError("The split leaves no ratings to test on.")
    return ratings.select(~test).compact(), ratings.select(test).compact()


class Case(NamedTuple):
    """One user under test. Items are numbered as in training; the next number is any other."""

    rated: Indices
    ratings: Floats
    asked: Indices
    answers: Floats


def cases(known: Ratings, test: Ratings) -> list[Case]:
    """Pair each test user's ratings with those that a model may know of them."""
    user_numbers = {user_id: number for number, user_id in enumerate(known.user_ids)}
    item_numbers = {item_id: number for number, item_id in enumerate(known.item_ids)}
    items = np.array([item_numbers.get(item_id, len(item_numbers)) for item_id in test.item_ids])
    history = known.by_user()
    future = test.by_user()._replace(columns=items.astype(np.int32)[test.items])
    nothing = (known.items[:0], known.values[:0])
    found = []
    for user in np.unique(test.users).tolist():
        number = user_numbers.get(test.user_ids[user])
        found.append(Case(*(nothing if number is None else history.row(number)), *future.row(user)))
    return found


def shortened(rng: np.random.Generator, case: Case, n_ratings: int) -> Case:
    """The same user as a newcomer, who has given only a few of their ratings."""
    kept = rng.permutation(len(case.rated))[:n_ratings]
    return case._replace(rated=case.rated[kept], ratings=case.ratings[kept])
