import numpy as np

from tests.support.camps import LIKES_A, rated_by


def test_a_users_ratings_come_in_pages_with_titles(empty_api):
    empty_api.store([("u", item, 4, "2020-02-03T04:05:06Z") for item in "cab"])
    empty_api.post("/v1/items", items=[{"item_id": "a", "title": "First"}])
    first = empty_api.get("/v1/users/u/ratings", limit=2)
    rest = empty_api.get("/v1/users/u/ratings", cursor=first["next_cursor"])
    assert first["ratings"] + rest["ratings"] == [
        {"user_id": "u", "item_id": i, "title": t, "rating": 4, "timestamp": "2020-02-03T04:05:06Z"}
        for i, t in (("a", "First"), ("b", None), ("c", None))
    ]
    assert rest["next_cursor"] is None
    assert empty_api.get("/v1/users/nobody/ratings") == {"ratings": [], "next_cursor": None}


def test_factors_place_a_user_near_their_camp_and_narrow_with_ratings(api):
    prior = api.get("/v1/users/new/factors")
    api.rate("new", rated_by("a2") | LIKES_A)
    new, a1, b1 = (api.get(f"/v1/users/{user}/factors") for user in ("new", "a1", "b1"))
    assert (prior["basis"], new["basis"]) == ("new_user", "personal")
    to_a, to_b = (np.linalg.norm(np.subtract(new["mean"], each["mean"])) for each in (a1, b1))
    assert to_a < to_b / 2
    assert len(new["std"]) == len(new["mean"])
    assert 0 < np.linalg.norm(new["std"]) < np.linalg.norm(prior["std"]) / 2
