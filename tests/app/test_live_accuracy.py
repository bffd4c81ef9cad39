import numpy as np
import pytest

from app import registry
from app.serving import live_accuracy
from tests.support.service import wait_for


def scored(api, at_least):
    def enough():
        accuracy = api.get("/v1/status")["live_accuracy"]
        return accuracy if accuracy and accuracy["ratings"] >= at_least else None

    return wait_for(enough)


def test_ratings_are_scored_against_what_was_predicted_just_before(api):
    writes = [{"A1": 5}, {"A2": 5, "B1": 1}, {"A3": 1, "unseen": 3}]
    given, predicted = [], []
    for write in writes:
        given += write.values()
        predicted += [api.predict("new", item_id) for item_id in write]
        api.rate("new", write)
    intervals = [each["interval"] for each in predicted]
    covered = [i["low"] <= rating <= i["high"] for rating, i in zip(given, intervals, strict=True)]
    assert 0 < sum(covered) < 5
    errors = np.subtract(given, [each["rating"] for each in predicted])
    assert scored(api, 5) == pytest.approx(
        {
            "ratings": 5,
            "rmse": np.sqrt(np.mean(errors**2)),
            "interval_coverage": np.mean(covered),
            "interval_probability": np.mean([each["probability"] for each in intervals]),
        }
    )


@pytest.mark.sqlite_only
def test_only_a_first_rating_that_was_stored_counts(api):
    api.rate("new", {"A1": 5})
    api.rate("new", {"A1": 5})
    api.rate("new", {"A1": 2})
    refused = {"ratings": [{"user_id": "new", "item_id": "A2", "rating": 9}]}
    assert api.http.post("/v1/ratings", json=refused).status_code == 422
    api.store([("new", "A1", 2), *(("new", f"B{n % 10}", 1) for n in range(20))])
    assert scored(api, 11)["ratings"] == 11


@pytest.mark.sqlite_only
def test_a_large_batch_is_sampled(api):
    api.store((f"new{n}", item_id, 4) for n in range(500) for item_id in ("A1", "A2"))
    assert scored(api, 1)["ratings"] == 2 * live_accuracy.USERS_OF_A_WRITE


@pytest.mark.sqlite_only
def test_each_model_has_its_own_score(api, settings, database, camps_snapshot):
    api.rate("new", {"A1": 5})
    first = scored(api, 1)
    registry.activate(settings, database, registry.add(settings, database, camps_snapshot))
    assert api.get("/v1/status")["live_accuracy"] is None
    registry.activate(settings, database, 1)
    assert scored(api, 1) == first


@pytest.mark.sqlite_only
def test_a_fault_in_scoring_fails_no_write_and_scoring_goes_on(api, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setattr(live_accuracy, "_score", lambda *_: 1 / 0)
        assert api.rate("new", {"A1": 5})["added"] == 1
        wait_for(lambda: "ZeroDivisionError" in caplog.text)
    api.rate("new", {"A2": 5})
    assert scored(api, 1)["ratings"] == 1
