"""Each stated limit is allowed, and one more is refused by name."""

import pytest

from app import limits

pytestmark = pytest.mark.sqlite_only
LISTS = "/v1/recommendations"


def names(count):
    return [str(number) for number in range(count)]


def rows(count, **more):
    return [{"item_id": name, **more} for name in names(count)]


def item(**fields):
    return {"items": [{"item_id": "i"} | fields]}


BODIES = {
    "ratings": (10_000, "/v1/ratings", lambda n: {"ratings": rows(n, user_id="u", rating=3)}),
    "pairs": (10_000, "/v1/predict", lambda n: {"pairs": rows(n, user_id="a1")}),
    "users": (
        5_000,
        "/v1/predict",
        lambda n: {"pairs": [{"user_id": name, "item_id": "A1"} for name in names(n)]},
    ),
    "items": (10_000, "/v1/items", lambda n: {"items": rows(n)}),
    "id": (256, "/v1/items", lambda n: item(item_id="映" * n)),
    "title": (1_000, "/v1/items", lambda n: item(title="映" * n)),
    "categories": (100, "/v1/items", lambda n: item(categories=names(n))),
    "category": (256, "/v1/items", lambda n: item(categories=["映" * n])),
    "visitor": (10_000, LISTS, lambda n: {"ratings": rows(n, rating=3)}),
    "candidates": (10_000, LISTS, lambda n: {"user_id": "a1", "candidates": names(n)}),
    "exclude": (10_000, LISTS, lambda n: {"user_id": "a1", "exclude": names(n)}),
    "filter": (100, LISTS, lambda n: {"user_id": "a1", "categories": names(n)}),
    "list": (
        1_000,
        LISTS,
        lambda n: {"user_id": "a1", "n": n, "candidates": names(2_000), "explain": True},
    ),
    "questions": (100, "/v1/questions", lambda n: {"n": n}),
}
QUERIES = {
    "list": (1_000, "/v1/users/a1/recommendations", lambda n: {"n": n}),
    "filter": (100, "/v1/users/a1/recommendations", lambda n: {"categories": names(n)}),
    "id": (256, "/v1/predict", lambda n: {"user_id": "x" * n, "item_id": "A1"}),
    "questions": (100, "/v1/users/a1/questions", lambda n: {"n": n}),
    "similar": (1_000, "/v1/items/A1/similar", lambda n: {"n": n}),
    "items": (1_000, "/v1/items", lambda n: {"limit": n}),
    "ratings": (1_000, "/v1/users/a1/ratings", lambda n: {"limit": n}),
    "search": (200, "/v1/items", lambda n: {"search": ("a " * n)[:n]}),
}


def check(limit, send):
    allowed, refused = send(limit), send(limit + 1)
    assert (allowed.status_code, refused.status_code) == (200, 422)
    assert str(limit) in refused.json()["detail"].replace(",", "")


@pytest.mark.parametrize(("limit", "path", "body"), BODIES.values(), ids=BODIES)
def test_a_limit_on_a_body(api, limit, path, body):
    check(limit, lambda n: api.http.post(path, json=body(n)))


@pytest.mark.parametrize(("limit", "path", "query"), QUERIES.values(), ids=QUERIES)
def test_a_limit_on_a_query(api, limit, path, query):
    check(limit, lambda n: api.http.get(path, params=query(n)))


def test_the_limit_on_a_users_ratings(empty_api, monkeypatch):
    monkeypatch.setattr(limits, "RATINGS_PER_USER", 37)

    def send(n):
        return empty_api.http.post("/v1/ratings", json={"ratings": rows(n, user_id="u", rating=3)})

    check(37, send)


@pytest.mark.parametrize("framing", [bytes, lambda body: iter([body])], ids=["whole", "chunked"])
def test_the_limit_on_a_bodys_size(api, framing):
    def send(size):
        body = framing(b'{"ratings": []}'.ljust(size))
        return api.http.post(LISTS, content=body, headers={"Content-Type": "application/json"})

    allowed, refused = send(32 * 2**20), send(32 * 2**20 + 1)
    assert (allowed.status_code, refused.status_code) == (200, 413)
    assert "32 MiB" in refused.json()["detail"]
