import pytest

from tests.support.camps import ids

FILMS = {
    "1": "Matrix, The (1999)",
    "2": "Amélie (2001)",
    "3": "100% Wolf",
    "4": "The Matrix Reloaded",
    "5": None,
}


@pytest.fixture
def films(empty_api):
    empty_api.post("/v1/items", items=[{"item_id": i, "title": t} for i, t in FILMS.items()])
    return empty_api


def test_fields_left_out_keep_their_value(empty_api):
    item = {"item_id": "x", "title": "X", "categories": ["a", "b"], "hidden": True}
    assert empty_api.post("/v1/items", items=[item]) == {"stored": 1}
    for change in ({"title": "Y"}, {"categories": []}, {}, {"hidden": False}, {"title": None}):
        empty_api.post("/v1/items", items=[{"item_id": "x"} | change])
        item |= change
        assert empty_api.get("/v1/items/x") == item


def test_a_batch_with_a_bad_item_stores_nothing(empty_api):
    batch = [{"item_id": "x"}, {"item_id": "y", "title": "a\0b"}]
    response = empty_api.http.post("/v1/items", json={"items": batch})
    assert response.status_code == 422
    assert "items.1.title" in response.json()["detail"]
    assert ids(empty_api.get("/v1/items")) == []


@pytest.mark.parametrize(
    ("search", "found"),
    [
        ("", "12345"),
        ("the MATRIX", "14"),
        ("matrix 1999", "1"),
        ("AMÉLIE", "2"),
        ("amelie", "2"),
        ("%", "3"),
        ("_", ""),
        ("' OR 1=1 --", ""),
    ],
)
def test_search_finds_the_titles_that_hold_every_word(films, search, found):
    assert ids(films.get("/v1/items", search=search)) == list(found)


def test_pages_skip_and_repeat_nothing_while_the_catalogue_changes(films):
    first = films.get("/v1/items", limit=2)
    films.http.delete("/v1/items/1")
    second = films.get("/v1/items", limit=3, cursor=first["next_cursor"])
    assert (ids(first), ids(second), second["next_cursor"]) == (["1", "2"], ["3", "4", "5"], None)


@pytest.mark.parametrize("cursor", ["", "a", "é", "AA", "__8"])
def test_a_made_up_cursor_is_refused(films, cursor):
    response = films.http.get("/v1/items", params={"cursor": cursor})
    assert response.status_code == 422
    assert "next_cursor" in response.json()["detail"]


def test_a_deleted_item_keeps_its_ratings_and_returns_when_posted(api):
    best = api.top("a1")[0]
    api.rate("fan", {best: 5})
    assert api.http.delete(f"/v1/items/{best}").status_code == 204
    for path in (f"/v1/items/{best}", f"/v1/items/{best}/similar"):
        assert api.http.get(path).status_code == 404
    assert best not in api.top("a1")
    assert api.get("/v1/users/fan/ratings")["ratings"][0]["item_id"] == best
    api.post("/v1/items", items=[{"item_id": best}])
    assert api.top("a1")[0] == best


def test_an_item_known_only_by_its_ratings_can_be_read(api):
    untitled = {"item_id": "A1", "title": None, "categories": [], "hidden": False}
    assert api.get("/v1/items/A1") == untitled
    assert api.http.get("/v1/items/Z").status_code == 404
    assert api.http.get("/v1/items/Z/similar").status_code == 404


def test_similar_items_are_the_others_of_the_same_camp(api):
    reply = api.get("/v1/items/A1/similar", n=14)
    assert sorted(ids(reply)) == sorted(f"A{number}" for number in range(2, 16))
    scores = [entry["score"] for entry in reply["items"]]
    assert scores == sorted(scores, reverse=True)


def test_similar_items_can_be_kept_to_a_category(api):
    tagged = [{"item_id": item, "categories": ["x"]} for item in ("B1", "A2", "Z")]
    api.post("/v1/items", items=tagged)
    assert ids(api.get("/v1/items/A1/similar", categories="x")) == ["A2", "B1"]
    assert ids(api.get("/v1/items/Z/similar")) == []
