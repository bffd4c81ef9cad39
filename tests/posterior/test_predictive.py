from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from posterior.calibration import Calibration, Moments
from posterior.predictive import moments, summarise
from posterior.refresh import refresh
from posterior.scale import DEFAULT_SCALE as SCALE
from tests.support.films import films

ONE = np.ones(1, "f")


def summary(chances, level=0.9):
    scores = Moments(ONE, ONE, 3 * ONE)
    predicted = summarise(np.array([chances]), scores, SCALE, SCALE.share_from(4), level)
    return {name: column[0] for name, column in predicted._asdict().items()}


def test_a_distribution_is_summed_up_as_by_hand():
    found = summary([0.02, 0.03, 0.15, 0.5, 0.3])
    del found["distribution"]
    std = (0.02 + 0.12 + 1.35 + 8 + 7.5 - 4.03**2) ** 0.5
    assert found == pytest.approx(
        {"rating": 4.03, "std": std, "model_std": std / 2, "p_like": 0.8}
        | {"low": 3, "high": 5, "probability": 0.95},
        abs=2e-4,
    )


@given(st.lists(st.floats(1e-3, 1), min_size=5, max_size=5), st.floats(0.01, 0.99))
def test_the_interval_is_the_shortest_that_holds_the_level(weights, level):
    chances = np.divide(weights, sum(weights))
    found = summary(chances, level)
    first, stop = int(found["low"]) - 1, int(found["high"])
    assert found["probability"] == pytest.approx(chances[first:stop].sum(), abs=2e-4)
    assert found["probability"] >= level
    shorter = stop - first - 1
    assert all(chances[start : start + shorter].sum() < level + 1e-12 for start in range(5))


def test_habits_move_probability_to_the_levels_that_a_user_gives_once_there_is_evidence():
    calibration = Calibration(np.array([-1.5, -0.5, 0.5, 1.5]), habit_power=1)
    scores = Moments(0 * ONE, 0 * ONE, ONE)
    plain, few, many = (
        calibration.probabilities(
            scores, calibration.habits(np.array([[1.0, 0, 2, 0, 1]]) * times, scores)
        )[0, [1, 3]].sum()
        for times in (0, 1, 100)
    )
    assert many < 0.02 < 0.7 * plain < few < plain


def test_newcomer_doubt_widens_a_newcomers_spread_and_hardly_a_regulars():
    known, _, recommender = films()
    rows = known.by_user()
    items, ratings = rows.row(rows.counts.argmax())

    def variance(count, doubt):
        calibration = replace(recommender.snapshot.calibration, newcomer_doubt=doubt)
        user = refresh(recommender.snapshot, items[:count], ratings[:count])
        user = user.recalibrated(calibration)
        return moments(recommender.snapshot.factors, user, items[-5:]).factor_variance

    for count, growth in ((0, 3), (3, 2), (57, 1.1)):
        assert variance(count, 2) == pytest.approx(growth * variance(count, 0), rel=1e-5)


def test_the_models_own_doubt_shrinks_as_ratings_come():
    known, _, recommender = films()
    rows = known.by_user()
    items, ratings = rows.row(rows.counts.argmax())
    rated = [(known.item_ids[item], rating) for item, rating in zip(items, ratings, strict=True)]
    none, some, many = (
        recommender.predict(recommender.user(dict(part)), items[-30:]).model_std.mean()
        for part in (rated[:0], rated[:-30:20], rated[:-30])
    )
    assert none > some > many
