"""Unusual scales, and data with next to nothing in it."""

import math

import pytest

from tests.support.camps import ITEMS, camp_rows, unrated_by, write_csv

pytestmark = pytest.mark.sqlite_only


@pytest.fixture
def trained_on(empty_api, bayesrec, tmp_path):
    def train(rows, scale):
        bayesrec("import", "ratings", write_csv(tmp_path / "ratings.csv", rows), "--scale", scale)
        bayesrec("train")
        return empty_api

    return train


def test_zero_is_a_rating(trained_on):
    rated = ITEMS[::2]
    zeros = [("grump", item, 0) for item in rated]
    zeros += [(f"{camp}{number}", "dud", 0) for camp in "ab" for number in range(1, 11)]
    api = trained_on(camp_rows() + zeros, "0:5:1")
    assert not set(api.top("grump", n=31)) & set(rated)
    assert "dud" not in api.top("a1", n=31)
    for pair in (("grump", "A2"), ("grump", "B1"), ("a20", "dud"), ("b20", "dud")):
        prediction = api.predict(*pair)
        assert prediction["basis"] == "personal"
        assert prediction["rating"] < 1.5


@pytest.mark.parametrize(
    ("scale", "marks"),
    [
        ("0:1", [0, 0.1, 0.5, 0.9, 1]),
        ("0:1:1", [0, 0, 0, 1, 1]),
        ("-10:10", [-10, -5.3, 0, 5.3, 10]),
        ("0.5:5:0.5", [0.5, 1.5, 3, 4.5, 5]),
    ],
)
def test_any_scale_reads_back_exactly_and_keeps_its_range_and_the_tastes(trained_on, scale, marks):
    rows = [(user, item, marks[rating - 1]) for user, item, rating in camp_rows()]
    api, low, high = trained_on(rows, scale), marks[0], marks[-1]
    own = {item: rating for user, item, rating in rows if user == "a1"}
    stored = api.get("/v1/users/a1/ratings")["ratings"]
    assert {row["item_id"]: row["rating"] for row in stored} == own

    entries = api.recommend("a1", n=30, explain=True)
    assert sorted(entry["item_id"] for entry in entries) == unrated_by("a1")
    for entry in entries:
        assert low <= entry["interval"]["low"] <= entry["interval"]["high"] <= high
        assert low <= entry["rating"] <= high
        assert (entry["rating"] > (low + high) / 2) == entry["item_id"].startswith("A")
        assert all(reason["rating"] == own[reason["item_id"]] for reason in entry["because"])


def numbers(reply):
    """Every leaf that is not text. JSON has null where a number was not finite."""
    if isinstance(reply, dict):
        return numbers([value for name, value in reply.items() if name != "title"])
    if isinstance(reply, list):
        return [leaf for value in reply for leaf in numbers(value)]
    return [] if isinstance(reply, str) else [reply]


@pytest.mark.parametrize(
    "rows",
    [
        [("0", "0", 4)],
        [(str(n), str(n), 1 + n % 5) for n in range(10)],
        [(str(user), str(item), 3) for user in range(6) for item in range(user, user + 4)],
    ],
    ids=["one rating", "disjoint pairs", "all equal"],
)
def test_more_factors_than_data_gives_finite_answers(trained_on, rows):
    api = trained_on(rows, "1:5:1")
    replies = [api.get("/v1/items/0/similar")]
    for user in ("0", "nobody"):
        replies += [api.predict(user, item) for item in ("0", "unknown")]
        replies += [api.get(f"/v1/users/{user}/{what}") for what in ("questions", "factors")]
        for strategy in ("best", "safe", "explore", "rating"):
            options = {"strategy": strategy, "include_rated": True, "explain": True}
            replies.append(api.post("/v1/recommendations", user_id=user, **options))
    assert all(leaf is not None and math.isfinite(leaf) for leaf in numbers(replies))
