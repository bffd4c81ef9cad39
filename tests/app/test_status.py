from tests.support.service import bearer


def test_status_answers_before_the_first_model(empty_api):
    empty_api.rate("u", {"A1": 5, "A2": 4})
    assert empty_api.http.get("/v1/status", headers=bearer("read")).json() == {
        "scale": {"min": 1, "max": 5, "step": 1},
        "liked_from": 4,
        "model_version": None,
        "ratings_since_training": 2,
        "retraining_paused": False,
        "live_accuracy": None,
    }


def test_status_counts_ratings_since_the_live_model_was_trained(api, bayesrec):
    bayesrec("train", "--sweeps", 20)
    api.rate("new", {"A1": 5, "A2": 4})
    status = api.get("/v1/status")
    assert (status["model_version"], status["ratings_since_training"]) == (2, 2)
    assert not status["retraining_paused"]
    api.post("/v1/admin/models/1/activate")
    assert api.get("/v1/status")["retraining_paused"]
