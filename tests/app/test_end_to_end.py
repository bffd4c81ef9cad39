"""Real processes, from a file to answers over HTTP."""

import csv
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.support.camps import camp_rows, write_csv
from tests.support.service import wait_for


def test_a_new_users_ratings_count_at_once_on_every_worker_and_after_a_restart(serve, camps_file):
    server = serve("--ratings", camps_file, "--workers", 2)
    assert {server.predict("new", "A9")["basis"] for _ in range(20)} == {"new_user"}
    server.rate("new", {"A1": 5, "A2": 5, "A3": 4, "B1": 1, "B2": 1})
    answers = [(server.predict("new", "A9"), server.top("new", n=5)) for _ in range(20)]
    assert answers == answers[:1] * 20
    assert answers[0][0]["rating"] > 4
    assert all(item[0] == "A" and item not in ("A1", "A2", "A3") for item in answers[0][1])

    server.kill()
    server = serve("--ratings", camps_file)
    assert (server.predict("new", "A9"), server.top("new", n=5)) == answers[0]


def test_a_retrained_model_is_swapped_in_under_load(serve, camps_file):
    server, done = serve("--ratings", camps_file, "--workers", 2), threading.Event()

    def read():
        versions = set()
        while not done.is_set():
            versions.add(server.get("/v1/users/a1/recommendations")["model_version"])
        return versions | {server.predict("a1", "A1")["model_version"]}

    with ThreadPoolExecutor() as pool:
        readers = [pool.submit(read) for _ in range(2)]
        try:
            server.store([(f"a{number}", "Z", 5) for number in range(1, 6)])
            job = server.post("/v1/admin/retrain", rank=8)
            assert server.http.post("/v1/admin/retrain").status_code == 409
            job = server.finished(job)
        finally:
            done.set()
    assert (job["status"], job["model_version"]) == ("succeeded", 2)
    assert [reader.result() for reader in readers] == [{1, 2}] * 2
    assert server.predict("a9", "Z")["basis"] == "personal"


@pytest.mark.sqlite_only
def test_a_job_with_nothing_to_learn_from_fails_and_says_why(serve):
    server = serve()
    job = server.finished(server.post("/v1/admin/retrain"))
    assert (job["status"], job["error"]) == ("failed", "There are no ratings.")


@pytest.mark.sqlite_only
def test_the_demo_is_labelled_as_generated(serve):
    assert all(each["title"].endswith("(generated)") for each in serve("--demo").recommend("1"))


def test_an_offline_snapshot_can_be_added_and_rolled_back_to(
    bayesrec, camps_file, tmp_path, empty_api
):
    bayesrec("train", "--ratings", camps_file, "--output", tmp_path / "model", "--sweeps", 20)
    assert "It is live" in bayesrec("models", "add", tmp_path / "model").output
    assert json.loads(bayesrec("import", "ratings", camps_file, "--json").stdout)["added"] == 1080
    first = empty_api.predict("a1", "A1")
    bayesrec("train", "--model", "bpmf-plain")
    assert empty_api.predict("a1", "A1")["model_version"] == 2
    bayesrec("models", "activate", 1)
    assert empty_api.predict("a1", "A1") == first
    assert "1 (live)" in bayesrec("models", "list").output


def test_a_snapshot_for_another_scale_is_refused(bayesrec, camps_file, tmp_path):
    bayesrec("import", "ratings", camps_file)
    bayesrec("train", "--ratings", camps_file, "--output", tmp_path / "model", "--scale", "0:10:1")
    assert "--scale 1:5:1" in bayesrec("models", "add", tmp_path / "model", status=1).output


@pytest.mark.sqlite_only
def test_real_ratings_are_predicted_well_over_http(serve, real_data, tmp_path):
    with (real_data / "ml-latest-small/ratings.csv").open() as file:
        header, *rows = csv.reader(file)
    is_test = np.random.default_rng(0).random(len(rows)) < 0.1
    train, test = np.array(rows)[~is_test], np.array(rows)[is_test]
    server = serve("--ratings", write_csv(tmp_path / "train.csv", train, header))
    predicted = [
        each["rating"]
        for part in np.array_split(test, 2)
        for each in server.post(
            "/v1/predict", pairs=[{"user_id": row[0], "item_id": row[1]} for row in part]
        )["predictions"]
    ]
    rmse = np.sqrt(np.mean((predicted - test[:, 2].astype(float)) ** 2))
    print(f"RMSE over HTTP: {rmse:.4f}")
    assert rmse <= 0.87


@pytest.mark.sqlite_only
def test_a_service_started_empty_gets_its_models_and_new_items_by_itself(serve):
    server = serve(BAYESREC_AUTO_RETRAIN="true")
    assert server.http.get("/readyz").status_code == 503
    server.store(camp_rows()[:3])
    wait_for(lambda: server.http.get("/readyz").is_success)
    server.store(camp_rows())
    wait_for(lambda: server.get("/readyz")["model_version"] == 2)
    assert {item[0] for item in server.top("b1", n=3)} == {"B"}
    assert [model["ratings"] for model in server.get("/v1/admin/models")["models"]] == [1080, 3]


def test_five_rounds_of_new_users_and_items_each_train(api, bayesrec):
    for version in range(2, 7):
        api.store(
            [(f"user{version}-{n}", item, 5) for n in range(3) for item in (f"new{version}", "A1")]
        )
        assert api.predict("a1", f"new{version}")["basis"] == "new_item"
        bayesrec("train", "--sweeps", 20)
        answer = api.predict(f"user{version}-0", f"new{version}")
        assert (answer["model_version"], answer["basis"]) == (version, "personal")
