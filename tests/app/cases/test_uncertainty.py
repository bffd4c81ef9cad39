"""One estimate and its spread, which mean what they say."""

import numpy as np
import pytest

from app import registry
from tests.support.camps import ITEMS
from training.fit import fit
from training.options import Options
from training.splits import split
from training.synthetic import generate

pytestmark = pytest.mark.sqlite_only


def triples(ratings):
    users, items = (
        np.take(ratings.user_ids, ratings.users),
        np.take(ratings.item_ids, ratings.items),
    )
    return list(zip(users.tolist(), items.tolist(), ratings.values.tolist(), strict=True))


def test_the_spread_narrows_from_one_rating_to_twenty(api):
    api.rate("new", {"A1": 5})
    few = api.predict("new", "A15")
    api.rate("new", {item: 5 if item < "B" else 1 for item in ITEMS[:10] + ITEMS[-10:]})
    many = api.predict("new", "A15")
    assert 0 < many["model_std"] < few["model_std"] <= few["std"] < 2
    assert many["model_std"] <= many["std"] < few["std"]


def test_intervals_hold_as_many_unseen_ratings_as_they_state(empty_api, settings, database):
    known, unseen = split(generate(500, 150, per_user=60).ratings, share=0.2)
    for start in range(0, len(known), 10_000):
        empty_api.store(triples(known)[start : start + 10_000])
    registry.add(settings, database, fit(known, Options(sweeps=100)))
    pairs = [{"user_id": user, "item_id": item} for user, item, _ in triples(unseen)]
    intervals = [p["interval"] for p in empty_api.post("/v1/predict", pairs=pairs)["predictions"]]
    covered = [i["low"] <= r <= i["high"] for i, r in zip(intervals, unseen.values, strict=True)]
    stated = np.array([interval["probability"] for interval in intervals])
    # Whole levels overshoot 90%, so the figure to meet is the one that each interval states.
    assert stated.min() >= 0.9
    assert np.mean(covered) == pytest.approx(stated.mean(), abs=0.02)
