"""Ids are kept exactly, and a user has one rating of an item."""

from urllib.parse import quote

import pytest

from tests.support.camps import LIKES_A, as_visitor, ids, rated_by

NAMES = ["a/b", "x y", "p+q&r", "50%", "é", "e\u0301", "映画", "a/similar", "a/ratings"]


def test_awkward_ids_are_written_read_predicted_and_deleted_unchanged(api, bayesrec):
    for name in NAMES:
        api.rate(name, {name: 5, "A1": 4})
    api.post("/v1/items", items=[{"item_id": n, "title": n, "categories": [n]} for n in NAMES])
    bayesrec("train")

    for name in NAMES:
        user, item = (f"/v1/{kind}/{quote(name, safe='')}" for kind in ("users", "items"))
        pair = {"user_id": name, "item_id": name}
        assert api.get(item)["item_id"] == api.get(f"{user}/factors")["user_id"] == name
        assert name in ids(api.get("/v1/items", search=name))
        assert {row["item_id"] for row in api.get(f"{user}/ratings")["ratings"]} == {name, "A1"}
        for answer in (api.predict(**pair), *api.post("/v1/predict", pairs=[pair])["predictions"]):
            assert answer.items() >= (pair | {"basis": "personal"}).items()
        assert api.top("a1", categories=name) == [name]
        assert ids(api.post("/v1/recommendations", ratings=[], candidates=[name])) == [name]
        visitor = api.post("/v1/recommendations", ratings=as_visitor({name: 5}))
        assert visitor["items"][0]["basis"] == "personal"
        assert api.get(f"{user}/questions")["items"][0]["user_id"] == name
        assert len(ids(api.get(f"{item}/similar"))) == 10

        api.http.delete(f"{user}/ratings/{quote(name, safe='')}")
        assert [row["item_id"] for row in api.get(f"{user}/ratings")["ratings"]] == ["A1"]
        api.http.delete(user)
        assert api.get(f"{user}/ratings")["ratings"] == []
        api.http.delete(item)
        assert api.http.get(item).status_code == 404


@pytest.mark.sqlite_only
def test_an_id_that_no_route_could_serve_is_refused_when_written(empty_api):
    for name in ("", ".", "..", "a\nb", "x" * 257):
        row = {"user_id": name, "item_id": "i", "rating": 3}
        for path, body in (("ratings", row), ("items", {"item_id": name})):
            assert empty_api.http.post(f"/v1/{path}", json={path: [body]}).status_code == 422


def test_a_number_names_the_user_with_those_digits_and_no_other(api):
    api.rate("7", LIKES_A)
    api.rate("007", {item: 6 - rating for item, rating in LIKES_A.items()})
    pairs = [{"user_id": user, "item_id": "A9"} for user in (7, "7", "007", "07")]
    number, text, padded, unknown = api.post("/v1/predict", pairs=pairs)["predictions"]
    assert number == text
    assert padded["rating"] < 3 < text["rating"]
    assert unknown["basis"] == "new_user"


@pytest.mark.parametrize("batches", [[[2], [5]], [[2, 5]]], ids=["two requests", "one batch"])
def test_rating_again_replaces_and_repeating_teaches_nothing(api, batches):
    for batch in batches:
        api.store([("u", "A1", rating) for rating in batch])
    once = api.predict("u", "A2")
    assert api.store([("u", "A1", 5)] * 100)["unchanged"] == 100
    assert [row["rating"] for row in api.get("/v1/users/u/ratings")["ratings"]] == [5]
    assert api.predict("u", "A2") == once


@pytest.mark.sqlite_only
def test_a_visitors_repeated_rating_counts_once(api):
    ratings = as_visitor(rated_by("a1"))
    repeated = [row | {"rating": 3} for row in ratings] + ratings * 3
    lists = [api.post("/v1/recommendations", ratings=each) for each in (ratings, repeated)]
    assert lists[0] == lists[1]
