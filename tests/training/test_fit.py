"""Default options give a good, honest model on every kind of data."""

from dataclasses import replace

import numpy as np
import pytest

from posterior.errors import InputError
from posterior.recommender import Recommender
from posterior.scale import Scale
from tests.support.camps import as_ratings, camp_rows
from tests.support.films import films
from training.evaluation import evaluate
from training.fit import fit
from training.splits import hold_out, split
from training.synthetic import SHOP_SHARES, generate


def assert_good_and_honest(metrics):
    bias, popularity = metrics["baselines"]["bias"], metrics["baselines"]["popularity"]
    assert metrics["rmse"] < bias["rmse"] < popularity["rmse"]
    assert metrics["log_loss"] < bias["log_loss"]
    assert metrics["ndcg_at_10"] > popularity["ndcg_at_10"]
    assert metrics["interval_coverage"] == pytest.approx(metrics["interval_probability"], abs=0.02)
    assert metrics["p_like_calibration_error"] < 0.025
    assert metrics["std_error_correlation"] > 0.2


@pytest.mark.parametrize("liked_from", [1, 8])
def test_a_liked_threshold_that_splits_nothing_is_refused(liked_from):
    with pytest.raises(InputError, match="LIKED_FROM"):
        fit(as_ratings(camp_rows()), liked_from=liked_from)


def test_a_stranger_is_expected_to_like_an_item_as_its_raters_do():
    known, _, recommender = films()
    rows, counts = np.arange(len(known.item_ids), dtype=np.int32), np.bincount(known.items)
    usual, stranger = np.bincount(known.items, known.values) / counts, recommender.user({})
    pulled, unpulled = (
        np.average((recommender.predict(user, rows).rating - usual) ** 2, weights=counts)
        for user in (stranger, replace(stranger, pull=0))
    )
    assert pulled < unpulled


def test_on_bell_shaped_ratings():
    known, test, recommender = films()
    assert_good_and_honest(evaluate(recommender, known, test))
    assert recommender.snapshot.report["diagnostics"]["likelihood"] == "gaussian"


def test_on_a_shops_ratings():
    known, test = split(generate(10_000, 800, per_user=5, shares=SHOP_SHARES).ratings, share=0.2)
    snapshot = fit(known)
    assert_good_and_honest(evaluate(Recommender(snapshot), known, test))
    assert snapshot.report["diagnostics"]["likelihood"] == "ordinal"


def test_on_a_continuous_scale(rng):
    scale, marks = Scale(-10, 10), generate(800, 300, per_user=50).ratings
    values = (marks.values - 3) * 4 + rng.uniform(-2, 2, len(marks))
    rows = zip(map(str, marks.users), map(str, marks.items), values, strict=True)
    known, test = split(as_ratings(rows, scale), share=0.3)
    assert_good_and_honest(evaluate(Recommender(fit(known)), known, test))


def test_the_manifest_tells_how_the_model_will_do():
    known, test, recommender = films()
    report = recommender.snapshot.report
    tested = evaluate(recommender, known, test)
    assert report["metrics"]["rmse"] == pytest.approx(tested["rmse"], abs=0.04)
    assert report["metrics"]["baselines"].keys() == {"bias", "popularity"}
    assert 1 <= report["diagnostics"]["convergence"]["r_hat"] < 1.3


def test_held_out_ratings_are_kept_apart_and_then_used():
    known, _, recommender = films()
    kept, held_out = (set(zip(r.users, r.items, strict=True)) for r in hold_out(known, seed=0))
    assert not kept & held_out
    assert len(kept) + len(held_out) == len(known)
    popularity = recommender.snapshot.exposure.popularity[:-1] * len(known.user_ids)
    assert np.allclose(popularity, np.bincount(known.items) + 0.5)


def test_twenty_ratings_give_a_usable_model_that_says_it_is_not_calibrated():
    snapshot = fit(as_ratings(camp_rows()[::54]))
    assert (snapshot.report["calibrated"], snapshot.report["metrics"]) == (False, None)
    recommender = Recommender(snapshot)
    items = np.arange(snapshot.unseen_item + 1, dtype="i")
    predicted = recommender.predict(recommender.user({snapshot.item_ids[0]: 5}), items)
    assert ((predicted.rating > 2) & (predicted.rating < 4.6) & (predicted.std > 0.7)).all()


@pytest.mark.parametrize("mark", [1, 3, 5])
@pytest.mark.parametrize("every", [1, 20])
def test_all_equal_ratings_predict_that_rating(mark, every):
    recommender = Recommender(fit(as_ratings([(*row[:2], mark) for row in camp_rows()[::every]])))
    predicted = recommender.predict(recommender.user({"A1": mark}), recommender.rows(["B1", "new"]))
    assert predicted.rating == pytest.approx([mark, mark], abs=0.25)
    assert (predicted.std > 0).all()
