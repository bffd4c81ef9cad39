"""A list holds what it should, and as much of it as there is."""

import pytest

from tests.support.camps import ITEMS, ids, rated_by, unrated_by

pytestmark = pytest.mark.sqlite_only


def test_someone_without_ratings_gets_a_full_list_marked_as_a_fallback(api):
    api.rate("left", {"A1": 5})
    assert api.recommend("left")[0]["basis"] == "personal"
    api.http.delete("/v1/users/left/ratings/A1")
    for user in ("never seen", "left"):
        assert [entry["basis"] for entry in api.recommend(user, n=5)] == ["new_user"] * 5


def test_before_the_first_model_reads_say_what_to_do(empty_api):
    paths = ["/readyz", "/v1/predict?user_id=1&item_id=1", "/v1/items/1/similar"]
    paths += [f"/v1/users/1/{what}" for what in ("recommendations", "questions", "factors")]
    responses = [empty_api.http.get(path) for path in paths]
    for what in ("recommendations", "questions"):
        responses.append(empty_api.http.post(f"/v1/{what}", json={"ratings": []}))
    for response in responses:
        assert response.status_code == 503
        assert "bayesrec train" in response.json()["detail"]
    assert empty_api.get("/healthz") == {"status": "alive"}


@pytest.mark.parametrize("strategy", ["best", "safe", "explore", "rating"])
def test_a_list_is_short_only_when_items_run_out_and_is_never_padded(api, strategy):
    left = ["A7", "B2", "B9"]
    api.rate("keen", {item: 4 for item in ITEMS if item not in left})
    for n in (3, 10):
        assert sorted(api.top("keen", n=n, strategy=strategy)) == left
    api.rate("keen", dict.fromkeys(left, 4))
    assert api.top("keen", strategy=strategy) == []


def test_candidates_are_ranked_without_the_rated_and_with_the_unknown(api):
    liked, *_, disliked = unrated_by("a1")
    candidates = [disliked, min(rated_by("a1")), "unknown", liked]
    reply = api.post("/v1/recommendations", user_id="a1", candidates=candidates, n=10)
    bases = {entry["item_id"]: entry["basis"] for entry in reply["items"]}
    assert bases == {liked: "personal", disliked: "personal", "unknown": "new_item"}
    assert [item for item in ids(reply) if item != "unknown"] == [liked, disliked]


def test_no_candidates_does_not_mean_all_items(api):
    assert api.post("/v1/recommendations", user_id="a1", candidates=[])["items"] == []


def test_a_category_gives_its_own_items_however_low_they_rank(api):
    worst = api.top("a1", n=30)[-3:]
    api.post("/v1/items", items=[{"item_id": item, "categories": ["x"]} for item in worst])
    assert api.top("a1", n=3, categories="x") == worst
    assert api.http.get("/v1/users/a1/recommendations?category=x").status_code == 422


def test_opposite_tastes_get_opposite_lists(api):
    assert [item[0] for item in api.top("a1", n=3)] == ["A"] * 3
    assert [item[0] for item in api.top("b1", n=3)] == ["B"] * 3
