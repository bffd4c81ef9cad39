import pytest

from tests.support.camps import ITEMS, LIKES_A, as_visitor, ids, rated_by, unrated_by

pytestmark = pytest.mark.sqlite_only
LISTS = "/v1/recommendations"
STRATEGIES = ["best", "safe", "explore", "rating"]


def tag(api, **categories):
    api.post("/v1/items", items=[{"item_id": i, "categories": c} for i, c in categories.items()])


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_visitor_gets_the_list_of_a_user_with_the_same_ratings(api, strategy):
    options = {"strategy": strategy, "seed": 3, "explain": True, "level": 0.5, "distribution": True}
    visitor = api.post(LISTS, ratings=as_visitor(rated_by("a1")), **options)["items"]
    user = api.post(LISTS, user_id="a1", **options)["items"]
    assert visitor == [entry | {"user_id": None} for entry in user]
    assert user == api.recommend("a1", **options)


def test_an_entry_is_the_items_prediction_with_a_score_and_a_title(api):
    api.post("/v1/items", items=[{"item_id": item, "title": item.lower()} for item in ITEMS])
    (entry,) = api.recommend("a1", n=1, level=0.5, distribution=True)
    assert entry.pop("title") == entry["item_id"].lower()
    assert entry.pop("score") > 0
    alone = api.predict("a1", entry["item_id"], level=0.5, distribution=True)
    assert entry | {"model_version": 1} == alone


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ({}, "user_id"),
        ({"user_id": "a1", "ratings": []}, "not both"),
        ({"ratings": as_visitor({"A1": 5, "A2": 4.5})}, "ratings.1.rating: 4.5 is not on the"),
    ],
)
def test_a_request_must_name_one_person_and_keep_to_the_scale(api, body, complaint):
    response = api.http.post(LISTS, json=body)
    assert response.status_code == 422
    assert complaint in response.json()["detail"]


def test_explore_varies_unless_it_is_given_a_seed(api):
    def draw(**seed):
        return str(api.recommend("nobody", strategy="explore", **seed))

    assert draw() != draw()
    assert draw(seed=1) == draw(seed=1) != draw(seed=2)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_filters_apply_before_the_cut_and_keep_the_order(api, strategy):
    def listed(**filters):
        return ids(api.post(LISTS, user_id="a1", strategy=strategy, seed=0, **filters))

    whole = listed(n=30)
    tag(api, **{item: ["low"] for item in whole[-4:]})
    assert listed(n=3, exclude=[*whole[:2], "unknown"]) == whole[2:5]
    assert listed(n=3, candidates=whole[:5:-1] * 2) == whole[6:9]
    assert listed(n=2, categories=["low"], exclude=[whole[-4]]) == whole[-3:-1]
    assert listed(categories=["low"], candidates=[whole[0], whole[-1], "unknown"]) == whole[-1:]
    assert sorted(listed(n=30, include_rated=True)) == sorted(ITEMS)


def test_any_category_matches_and_an_item_can_move(api):
    tag(api, A1=["x"], A2=["x", "y"], B1=["y"], B2=["z"])
    assert sorted(api.top("nobody", categories=["x", "y"])) == ["A1", "A2", "B1"]
    tag(api, A1=["z"], A2=[])
    assert api.top("nobody", categories=["x", "unheard of"]) == []
    assert sorted(api.top("nobody", categories="z")) == ["A1", "B2"]


def test_an_unseen_candidate_obeys_the_same_filters(api):
    api.rate("a1", {"rated": 5})
    api.post("/v1/items", items=[{"item_id": "hidden", "hidden": True}])
    asked = {"user_id": "a1", "candidates": ["rated", "hidden", "out", "Z"], "exclude": ["out"]}
    assert ids(api.post(LISTS, **asked)) == ["Z"]
    assert sorted(ids(api.post(LISTS, **asked, include_rated=True))) == ["Z", "rated"]


def test_catalogued_items_that_nobody_has_rated_fill_a_short_list(api):
    tag(api, Z2=["new"], Z1=["new"], Z3=[], A1=["new"])
    assert set(api.top("a1", n=12)) == set(unrated_by("a1"))
    entries = api.recommend("nobody", categories="new", n=2)
    bases = {entry["item_id"]: entry["basis"] for entry in entries}
    assert bases == {"A1": "new_user", "Z1": "new_user_and_item"}


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_deleting_a_named_rating_has_the_stated_effect(api, strategy):
    options = {"user_id": "new", "strategy": strategy, "seed": 0, "n": 1}
    api.rate("new", LIKES_A)
    api.post("/v1/items", items=[{"item_id": item, "title": item.lower()} for item in ITEMS])
    (entry,) = api.post(LISTS, **options, explain=True)["items"]
    assert entry["because"]
    for reason in entry["because"]:
        item = reason["item_id"]
        assert (reason["rating"], reason["title"]) == (LIKES_A[item], item.lower())
        api.http.delete(f"/v1/users/new/ratings/{item}")
        (without,) = api.post(LISTS, **options, candidates=[entry["item_id"]])["items"]
        assert entry["score"] - without["score"] == pytest.approx(reason["effect"], abs=1e-5)
        assert entry["rating"] - without["rating"] == pytest.approx(reason["rating_effect"])
        api.rate("new", LIKES_A)


def test_someone_with_no_ratings_has_nothing_to_explain(api):
    assert [entry["because"] for entry in api.recommend("nobody", n=2, explain=True)] == [[], []]
    assert api.post(LISTS, user_id="a1", candidates=[], explain=True)["items"] == []


def test_questions_leave_out_what_is_rated_skipped_hidden_or_unseen(api):
    hidden, skipped, *rest = unrated_by("a1")
    api.post("/v1/items", items=[{"item_id": hidden, "hidden": True}, {"item_id": "Z"}])
    assert sorted(ids(api.get("/v1/users/a1/questions", n=30))) == [skipped, *rest]
    for who in ({"user_id": "a1"}, {"ratings": as_visitor(rated_by("a1"))}):
        assert sorted(ids(api.post("/v1/questions", **who, n=30, exclude=[skipped]))) == rest
    assert ids(api.post("/v1/questions", exclude=ITEMS)) == []
    assert ids(api.post("/v1/questions")) == ids(api.get("/v1/users/nobody/questions"))
