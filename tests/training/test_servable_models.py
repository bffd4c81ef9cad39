"""What every servable model must do, through a snapshot and the serving code."""

import json
from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from posterior.errors import InputError
from posterior.recommender import Recommender
from posterior.scale import Scale
from posterior.snapshot import Snapshot
from tests.support.camps import ITEMS, LIKES_A, as_ratings, camp_rows, rated_by
from training.evaluation import evaluate
from training.fit import fit
from training.models import has_torch
from training.options import MODELS, Options
from training.splits import split
from training.synthetic import SHOP_SHARES, generate


@pytest.fixture(scope="module", params=MODELS)
def options(request):
    if request.param == "vabmf" and not has_torch():
        pytest.skip("PyTorch is not installed")
    return Options(request.param, threads=1)


@pytest.fixture(scope="module")
def quick(options):
    return replace(options, sweeps=20)


@pytest.fixture(scope="module")
def camps(options):
    return Recommender(fit(as_ratings(camp_rows()), options))


def predict(recommender, ratings, item_ids):
    return recommender.predict(recommender.user(ratings), recommender.rows(item_ids))


def top(recommender, ratings, n, **how):
    user = recommender.user(ratings)
    items = recommender.unrated(user)
    ranked = items[recommender.rank(user, items, n, **how)[0]]
    return [recommender.snapshot.item_ids[item] for item in ranked]


def assert_sound(predicted, scale):
    assert all(np.isfinite(column).all() for column in predicted)
    assert ((scale.low <= predicted.rating) & (predicted.rating <= scale.high)).all()
    assert ((predicted.model_std > 0) & (predicted.model_std <= predicted.std)).all()
    assert np.allclose(predicted.distribution.sum(axis=1), 1)


@pytest.mark.parametrize("strategy", ["best", "safe", "rating"])
def test_each_camp_is_offered_its_own_items(camps, strategy):
    for camp in "ab":
        offered = top(camps, rated_by(f"{camp}1"), 3, strategy=strategy)
        assert [item[0] for item in offered] == [camp.upper()] * 3


def test_a_newcomer_gets_personal_answers_without_training(camps):
    assert [item[0] for item in top(camps, LIKES_A, 5)] == ["A"] * 5
    liked, disliked = predict(camps, LIKES_A, ["A9", "B9"]).rating
    assert liked > 3.7 > 2.3 > disliked


def test_reversed_ratings_reverse_the_predictions(camps):
    ratings = rated_by("a1")
    before = predict(camps, ratings, ITEMS).rating
    after = predict(camps, {item: 6 - rating for item, rating in ratings.items()}, ITEMS).rating
    assert (after[:15] < before[:15] - 1).all()
    assert (after[15:] > before[15:] + 1).all()


def test_a_list_holds_exactly_what_is_left(camps):
    nearly_all = {item: 5 if item[0] == "A" else 1 for item in ITEMS[:27]}
    assert sorted(top(camps, nearly_all, 10)) == sorted(ITEMS[27:])
    assert top(camps, dict.fromkeys(ITEMS, 3), 10) == []


def test_someone_with_no_ratings_gets_a_full_list_and_a_middling_prediction(camps):
    assert len(set(top(camps, {}, 5))) == 5
    predicted = predict(camps, {}, ["A1", "B1", "unseen"])
    assert_sound(predicted, camps.snapshot.scale)
    assert (abs(predicted.rating - 3) < 1).all()


def test_doubt_narrows_with_ratings_and_is_wide_for_an_unseen_item(camps):
    many = dict.fromkeys(ITEMS[:10], 5) | dict.fromkeys(ITEMS[15:25], 1)
    none, known = (predict(camps, ratings, ["A15", "unseen"]).model_std for ratings in ({}, many))
    assert known[0] < none[0] / 2
    assert known[0] < known[1] / 2


def test_a_reloaded_snapshot_gives_the_same_answers(camps, tmp_path):
    camps.snapshot.save(tmp_path / "model")
    reloaded = Recommender(Snapshot.load(tmp_path / "model"))
    for ours, theirs in zip(*(predict(r, LIKES_A, ITEMS) for r in (camps, reloaded)), strict=True):
        assert np.array_equal(ours, theirs)


def test_the_seed_alone_decides_the_model(quick):
    first, again, other = (
        fit(as_ratings(rows), replace(quick, seed=seed)).factors.designs
        for rows, seed in ((camp_rows(), 1), (camp_rows()[::-1], 1), (camp_rows(), 2))
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("rank", [1, 15, 40])
def test_the_rank_is_the_one_asked_for(quick, rank):
    snapshot = fit(as_ratings(camp_rows()[::2]), replace(quick, rank=rank))
    assert snapshot.report["diagnostics"]["rank"] == rank
    liked, disliked = predict(Recommender(snapshot), LIKES_A, ["A9", "B9"]).rating
    assert liked > disliked + 1


@pytest.mark.parametrize("scale", [Scale(0, 1, 0.25), Scale(-10, 10)], ids=str)
def test_any_scale_keeps_the_preference(quick, scale):
    def moved(rating):
        return scale.low + (rating - 1) / 4 * (scale.high - scale.low)

    rows = [(user, item, moved(rating)) for user, item, rating in camp_rows()]
    recommender = Recommender(fit(as_ratings(rows, scale), quick))
    predicted = predict(recommender, {i: moved(r) for i, r in rated_by("a1").items()}, ITEMS)
    assert_sound(predicted, scale)
    assert predicted.rating[:15].min() > moved(3) > predicted.rating[15:].max()


DEGENERATE = {
    "one rating": [("u", "A1", 4)],
    "disjoint pairs": [(f"u{n}", ITEMS[n], n % 5 + 1) for n in range(10)],
    "all equal, too few to hold out": [(user, item, 4) for user, item, _ in camp_rows()[:90]],
    "all equal": [(user, item, 4) for user, item, _ in camp_rows()],
    "one user": [("u", f"A{n}", n % 5 + 1) for n in range(1_100)],
    "one item": [(f"u{n}", "A1", n % 5 + 1) for n in range(1_100)],
}


@pytest.mark.parametrize("case", DEGENERATE)
def test_degenerate_ratings_give_a_sound_model(quick, case):
    snapshot = fit(as_ratings(DEGENERATE[case]), quick)
    json.dumps(snapshot.report, allow_nan=False)
    for ratings in ({}, {"A1": 4}):
        predicted = predict(Recommender(snapshot), ratings, ["A1", "A2", "unseen"])
        assert_sound(predicted, snapshot.scale)
        if case.startswith("all equal"):
            assert np.allclose(predicted.rating, 4, atol=0.1)


def test_it_beats_the_baselines_and_states_its_uncertainty_truly(options):
    known, test = split(generate(600, 200, per_user=55).ratings, share=0.2)
    metrics = evaluate(Recommender(fit(known, options)), known, test)
    bias, popularity = metrics["baselines"]["bias"], metrics["baselines"]["popularity"]
    assert metrics["rmse"] < 0.97 * bias["rmse"]
    assert metrics["log_loss"] < bias["log_loss"]
    assert metrics["ndcg_at_10"] > popularity["ndcg_at_10"]
    assert metrics["interval_coverage"] == pytest.approx(metrics["interval_probability"], abs=0.02)
    assert metrics["p_like_calibration_error"] < 0.04


def test_sparse_ratings_are_not_overfitted(options):
    known, test = split(generate(2_000, 400, per_user=4, shares=SHOP_SHARES).ratings, share=0.2)
    metrics = evaluate(Recommender(fit(known, options)), known, test)
    assert metrics["rmse"] < 1.02 * metrics["baselines"]["bias"]["rmse"]


def test_progress_rises_to_the_end_and_can_stop_the_work(quick):
    shares = []
    fit(as_ratings(camp_rows()), quick, shares.append)
    assert (np.diff(shares) > -1e-9).all()
    assert 0 <= shares[0] < shares[-1] == pytest.approx(1)

    calls = count()

    def cancel(_):
        if next(calls) == len(shares) // 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(as_ratings(camp_rows()), quick, cancel)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"model": "svd"}, "Choose from bpmf, bpmf-plain, vabmf, pmf"),
        ({"model": "vabmf", "device": "gpu"}, "cpu, cuda or cuda:N"),
        ({"model": "vabmf", "objective": "other"}, "variational or as-written"),
        ({"model": "bpmf", "device": "cuda"}, "vabmf only"),
        ({"model": "pmf", "objective": "as-written"}, "vabmf only"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        Options(**given)
