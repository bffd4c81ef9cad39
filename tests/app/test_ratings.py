import json
import time
from urllib.parse import quote

import pytest

from app.store import ratings


def stored(database, user_id):
    with database.read() as connection:
        return ratings.of_user(connection, user_id)


def test_the_latest_time_wins_and_then_the_later_row(empty_api, database):
    counts = empty_api.store(
        [("u", "i", 2, 100), ("u", "i", 5, 100), ("u", "i", 1, 99), ("u", "i", 5, "2001-01-01")]
    )
    assert counts == {"added": 1, "replaced": 1, "stale": 1, "unchanged": 1, "rejected": 0}
    assert empty_api.store([("u", "i", 3, 200)])["stale"] == 1  # the unchanged one moved the time
    assert stored(database, "u") == {"i": 5}


def test_a_deleted_rating_stops_counting_at_once(api):
    before = api.predict("new", "A2")
    api.rate("new", {"A1": 5})
    assert api.predict("new", "A2") != before
    for _ in range(2):
        assert api.http.delete("/v1/users/new/ratings/A1").status_code == 204
    assert api.predict("new", "A2") == before


@pytest.mark.parametrize(
    "name", ["a/b", "x y", "p+q&r", "50%", "%2F", "é", "映画", "?#", "x" * 256]
)
def test_any_id_works_on_every_route(api, database, name):
    api.rate(name, {name: 4, "A1": 5})
    assert api.predict(name, name)["basis"] == "new_item"
    assert api.recommend(name)[0]["user_id"] == name
    assert api.http.delete("/v1/users/{0}/ratings/{0}".format(quote(name, safe=""))).is_success
    assert stored(database, name) == {"A1": 5}


def test_a_date_without_dashes_is_a_date(empty_api, database):
    empty_api.store([("u", "i", 1, "2023-06-01"), ("u", "i", 5, "20240131")])
    assert stored(database, "u") == {"i": 5}


def test_an_integer_id_means_its_digits(empty_api, database):
    empty_api.store([(7, 1, 5), ("007", 1, 1)])
    assert (stored(database, "7"), stored(database, "007")) == ({"1": 5}, {"1": 1})


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *[("rating", value) for value in (6, 0, 2.5, "4", True, None, float("nan"), float("inf"))],
        *[("user_id", value) for value in ("", ".", "..", "a\0", "\ud800", "x" * 257, 1.5, True)],
        *[
            ("timestamp", value)
            for value in ("soon", "nan", time.time() + 200_000, 1e300, [], True)
        ],
        ("stars", 5),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_bad_row_names_its_field_and_nothing_is_stored(empty_api, database, field, value):
    good = {"user_id": "u", "item_id": "i", "rating": 4}
    body = json.dumps({"ratings": [good, good | {field: value}]})
    response = empty_api.http.post(
        "/v1/ratings", content=body, headers={"content-type": "application/json"}
    )
    assert response.status_code == 422
    assert response.headers["content-type"] == "application/problem+json"
    assert f"ratings.1.{field}" in response.json()["detail"]
    assert stored(database, "u") == {}
