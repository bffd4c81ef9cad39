import numpy as np
import pytest
from numpy.testing import assert_allclose

from posterior.predictive import moments
from tests.support.films import films


def top(user, n=10, **how):
    recommender = films().recommender
    items = recommender.unrated(user)
    return items[recommender.rank(user, items, n, **how)[0]]


@pytest.mark.parametrize("strategy", ["best", "safe", "explore", "rating"])
def test_a_short_list_is_the_head_of_the_whole_ranking(strategy):
    for user in map(films().user, range(40)):
        whole = top(user, 10_000, strategy=strategy, seed=1)
        assert sorted(whole) == sorted(films().recommender.unrated(user))
        assert list(top(user, strategy=strategy, seed=1)) == list(whole[:10])


def test_the_best_score_is_exposure_times_the_chance_of_a_like():
    recommender, user = films().recommender, films().user(0)
    items, exposure = recommender.unrated(user), recommender.snapshot.exposure
    expected = exposure.of(user.embedding, items) ** exposure.power
    expected *= recommender.predict(user, items).p_like
    positions, scores = recommender.rank(user, items, 20)
    assert_allclose(scores, expected[positions], rtol=1e-2)
    assert_allclose(scores, np.sort(expected)[::-1][:20], rtol=1e-2)


def test_safe_lists_hold_items_that_the_model_is_surer_of():
    factors = films().recommender.snapshot.factors
    best, safe = (
        np.mean(
            [
                moments(factors, user, top(user, strategy=strategy)).factor_variance
                for user in map(films().user, range(100))
            ]
        )
        for strategy in ("best", "safe")
    )
    assert safe < best


def test_exploring_varies_unless_it_is_seeded():
    user = films().recommender.user({})
    assert len({tuple(top(user, strategy="explore")) for _ in range(10)}) > 5
    assert len({tuple(top(user, strategy="explore", seed=3)) for _ in range(10)}) == 1
