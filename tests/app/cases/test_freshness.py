"""What has just been written counts at the next request, with no training in between."""

import math

import pytest
from fastapi.testclient import TestClient

from app.api.application import create
from tests.support.camps import LIKES_A, ids, rated_by
from tests.support.service import Api, bearer


@pytest.fixture
def other_worker(api, settings):
    with TestClient(create(settings), headers=bearer("read")) as http:
        yield Api(http)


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


def test_an_item_leaves_the_list_once_it_is_rated_and_stays_out_after_a_restart(api, settings):
    first = api.top("a1")[0]
    api.rate("a1", {first: 5})
    assert first not in api.top("a1", n=30)
    with TestClient(create(settings), headers=bearer("read")) as restarted:
        assert first not in Api(restarted).top("a1", n=30)


@pytest.mark.parametrize("how", ["hidden", "deleted"])
@pytest.mark.parametrize(
    "path",
    [
        "/v1/users/a1/recommendations",
        "/v1/users/nobody/recommendations",
        "/v1/users/a1/questions",
        "/v1/items/A1/similar",
    ],
)
def test_a_withdrawn_item_leaves_every_workers_lists_and_they_stay_full(
    api, other_worker, how, path
):
    (first,) = {ids(worker.get(path, n=5))[0] for worker in (api, other_worker)}
    if how == "hidden":
        api.post("/v1/items", items=[{"item_id": first, "hidden": True}])
    else:
        api.http.delete(f"/v1/items/{first}")
    for worker in (api, other_worker):
        listed = ids(worker.get(path, n=5))
        assert len(listed) == 5
        assert first not in listed


def test_a_new_item_is_uncertain_until_training_places_it(api, bayesrec):
    api.post("/v1/items", items=[{"item_id": "A1", "categories": ["x"], "title": "Kept"}])
    for number in range(1, 6):
        assert api.rate(f"a{number}", {"Z": 5})["added"] == 1
    new, known = api.predict("a1", "Z"), api.predict("a1", "A1")
    assert (new["basis"], known["basis"]) == ("new_item", "personal")
    assert math.isfinite(new["rating"])
    assert new["std"] > 1.5 * known["std"]
    assert "Z" not in api.top("a6", n=30)

    bayesrec("train")
    a, b = ([api.predict(f"{camp}{n}", "Z")["rating"] for n in range(6, 16)] for camp in "ab")
    assert min(a) > max(b)
    assert "Z" in api.top("a6", n=30)
    assert [entry["title"] for entry in api.recommend("nobody", categories="x")] == ["Kept"]
