import pytest

from tests.support.camps import LIKES_A, rated_by


def test_a_prediction_has_a_rating_and_its_uncertainty(api):
    prediction = api.predict("a1", "A1", distribution=True)
    chances = {each["rating"]: each["probability"] for each in prediction["distribution"]}
    interval = prediction["interval"]
    assert list(chances) == [1, 2, 3, 4, 5]
    assert prediction["rating"] == pytest.approx(sum(r * p for r, p in chances.items()), abs=1e-3)
    assert prediction["p_like"] == pytest.approx(chances[4] + chances[5], abs=1e-3)
    assert 0 < prediction["model_std"] <= prediction["std"]
    assert (interval["low"], interval["high"]) == (4, 5)
    assert interval["probability"] == pytest.approx(prediction["p_like"], abs=1e-3)
    assert (prediction["basis"], prediction["model_version"]) == ("personal", 1)


@pytest.mark.parametrize(
    ("user", "item", "basis"),
    [("nobody", "A1", "new_user"), ("a1", "Z", "new_item"), ("nobody", "Z", "new_user_and_item")],
)
def test_a_fallback_says_so_and_is_less_sure(api, user, item, basis):
    prediction = api.predict(user, item)
    assert prediction["basis"] == basis
    assert prediction["std"] > 1.5 * api.predict("a1", "A1")["std"]


def test_a_batch_gives_the_single_answers_in_order(api):
    pairs = [("a1", "A1"), ("b1", "A1"), ("nobody", "Z"), ("a1", "B2"), ("a1", "A1")]
    batch = api.post("/v1/predict", pairs=[{"user_id": u, "item_id": i} for u, i in pairs])
    versioned = [each | {"model_version": batch["model_version"]} for each in batch["predictions"]]
    assert versioned == [api.predict(*pair) for pair in pairs]


def test_someone_who_joins_after_training_is_served_personally_at_once(api):
    assert {entry["basis"] for entry in api.recommend("new", n=5)} == {"new_user"}
    api.rate("new", LIKES_A)
    assert [item[0] for item in api.top("new", n=5)] == ["A"] * 5


def test_reversed_ratings_reverse_the_very_next_predictions(api):
    before = [api.predict("a1", item)["rating"] for item in ("A1", "B1")]
    api.rate("a1", {item: 6 - rating for item, rating in rated_by("a1").items()})
    after = [api.predict("a1", item)["rating"] for item in ("A1", "B1")]
    assert after[0] < 2.5 < 3.5 < before[0]
    assert before[1] < 2.5 < 3.5 < after[1]


def test_before_the_first_model_reads_say_what_to_do(empty_api):
    for path in ("/v1/predict?user_id=1&item_id=1", "/v1/users/1/recommendations", "/readyz"):
        response = empty_api.http.get(path)
        assert response.status_code == 503
        assert "bayesrec train" in response.json()["detail"]
    assert empty_api.get("/healthz") == {"status": "alive"}
