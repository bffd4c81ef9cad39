import pytest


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
