"""Two services on one database."""

import pytest

from tests.support.camps import LIKES_A


def answers(server, user_id):
    return server.predict(user_id, "A9", distribution=True), server.recommend(user_id)


@pytest.mark.postgres_only
def test_two_replicas_agree_and_see_each_others_writes_at_once(api, serve):
    one, other = serve(), serve()
    for item, rating in LIKES_A.items():
        before = answers(other, "new")
        one.rate("new", {item: rating})
        assert before != answers(other, "new") == answers(one, "new")
        one, other = other, one

    best = one.top("new")[0]
    other.post("/v1/items", items=[{"item_id": best, "hidden": True}])
    assert best not in one.top("new")

    assert other.finished(one.post("/v1/admin/retrain", sweeps=30))["model_version"] == 2
    assert answers(one, "new") == answers(other, "new")
    assert one.predict("new", "A9")["model_version"] == 2
    other.post("/v1/admin/models/1/activate")
    assert one.predict("new", "A9")["model_version"] == 1
    assert [model["version"] for model in one.get("/v1/admin/models")["models"]] == [2, 1]
