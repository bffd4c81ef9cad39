import threading

import numpy as np
import pytest
from fastapi.testclient import TestClient
from sqlalchemy import select

from app.api.application import create
from app.jobs.run import train_now
from app.serving.user_cache import UserCache
from app.store import ratings, schema
from tests.support.camps import LIKES_A
from tests.support.service import Api, bearer, wait_for
from training.options import Options

SOMEONE = "someone@example.com"


def erase(api, user_id):
    assert api.http.delete(f"/v1/users/{user_id}", headers=bearer("write")).status_code == 204


def is_unknown(api, user_id):
    as_stranger = api.predict("stranger", "A1") | {"user_id": user_id}
    stored = api.get(f"/v1/users/{user_id}/ratings")["ratings"]
    return api.predict(user_id, "A1") == as_stranger and not stored


def files_with(folder, text):
    return [p.name for p in folder.rglob("*") if p.is_file() and text.encode() in p.read_bytes()]


def test_an_erasure_holds_through_a_job_a_restart_a_rollback_and_an_import(
    api, settings, database, bayesrec, camps_file
):
    assert not is_unknown(api, "a1")
    once = threading.Lock()

    def erase_midway(done):  # by now the job has read the user's ratings
        if done > 0.3 and once.acquire(blocking=False):
            erase(api, "a1")
            assert is_unknown(api, "a1")

    assert train_now(settings, database, Options(sweeps=40), erase_midway) == 2
    assert once.locked()
    assert api.predict("a1", "A1")["model_version"] == 2
    assert is_unknown(api, "a1")

    with TestClient(create(settings), headers=bearer("admin")) as http:
        restarted = Api(http)
        assert is_unknown(restarted, "a1")
        restarted.post("/v1/admin/models/1/activate")
        assert is_unknown(restarted, "a1")

    bayesrec("import", "ratings", camps_file)
    assert is_unknown(api, "a1")

    for user_id in ("a1", "newcomer"):
        api.rate(user_id, {"B1": 5})
    assert api.predict("a1", "A1")["rating"] == api.predict("newcomer", "A1")["rating"]


def test_erasing_needs_the_write_key_and_no_model_or_user(empty_api):
    assert empty_api.http.delete("/v1/users/u", headers=bearer("read")).status_code == 403
    erase(empty_api, "u")
    erase(empty_api, "u")


def test_an_idle_worker_drops_the_erased_from_its_cache_and_keeps_the_others(api, settings):
    with TestClient(create(settings), headers=bearer("admin")) as http:
        cache = http.app_state["service"].users
        for user_id in ("a1", "a2"):
            Api(http).top(user_id)
        assert "a1" in cache
        erase(api, "a1")
        wait_for(lambda: "a1" not in cache)
        assert "a2" in cache


@pytest.mark.sqlite_only
def test_a_posterior_computed_across_an_erasure_is_not_kept(api):
    cache, model = UserCache(1), api.http.app_state["service"].live_model.get(1)

    def read_then_be_erased():
        cache.purge(lambda _: {})
        return LIKES_A

    cache.load(model, "erased", 1, read_then_be_erased)
    cache.load(model, "erased before the read", 1, dict)
    cache.load(model, "kept", 1, lambda: LIKES_A)
    assert [each in cache for each in ("erased", "erased before the read", "kept")] == [0, 0, 1]


@pytest.mark.sqlite_only
def test_no_file_holds_an_erased_id(empty_api, settings, database):
    """Many small writes in no order, so that SQLite has moved rows between pages."""
    rng = np.random.default_rng(0)
    for _ in range(100):
        rows = [(f"user-{u:03}-id", f"i{i}", 4, None) for u, i in rng.integers(300, size=(200, 2))]
        with database.write() as connection:
            ratings.put(connection, rows, ratings.Counts(), over_http=True)
    erased = [f"user-{number:03}-id" for number in range(0, 300, 3)]
    for user_id in erased:
        erase(empty_api, user_id)
    wait_for(lambda: not any(files_with(settings.data_dir, user_id) for user_id in erased))
    assert files_with(settings.data_dir, "user-001-id")


@pytest.mark.sqlite_only
def test_the_log_is_emptied_once_a_long_read_ends(api, settings, database):
    api.rate(SOMEONE, LIKES_A)
    with database.read() as connection:
        export = connection.execute(select(schema.ratings))
        export.fetchone()
        erase(api, SOMEONE)
        assert files_with(settings.data_dir, SOMEONE)
        export.close()
    wait_for(lambda: not files_with(settings.data_dir, SOMEONE))
