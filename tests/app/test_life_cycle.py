"""Jobs, the gate, activation, pruning and damaged snapshots, within one process."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import pytest

from app import gate, registry
from app.errors import ConflictError, NotReadyError
from app.jobs import lease, run
from app.serving.live_model import LiveModel
from app.settings import Settings
from app.store import engines, jobs, state
from app.store.database import Database
from posterior.scale import DEFAULT_SCALE, Scale
from tests.support.camps import as_ratings
from tests.support.service import snapshot_folder, wait_for
from training.fit import fit
from training.options import Options


def scored(snapshot, rmse, bias, n=10_000):
    metrics = {"rmse": rmse, "test_ratings": n, "baselines": {"bias": {"rmse": bias}}}
    return replace(snapshot, report=snapshot.report | {"metrics": metrics})


def versions(api):
    return {each["version"]: each["live"] for each in api.get("/v1/admin/models")["models"]}


def start_job(database, lease_seconds=60, reason=None):
    with database.write() as connection:
        jobs.enqueue(connection, Options(), reason)
        return jobs.claim(connection, lease_seconds)


@pytest.fixture
def train(settings, database, monkeypatch, camps_snapshot):
    """Runs a job whose training gives `snapshot` at once, after calling `meanwhile`."""

    def train(snapshot=camps_snapshot, meanwhile=lambda progress: None):
        def fit(_ratings, _options, progress, *_):
            meanwhile(progress)
            return snapshot

        monkeypatch.setattr(run, "fit", fit)
        return run.train_now(settings, database, Options(), lambda _: None)

    return train


def test_a_queued_job_is_cancelled_and_makes_way(empty_api):
    job = empty_api.post("/v1/admin/retrain")
    for _ in range(2):
        reply = empty_api.http.delete(f"/v1/admin/jobs/{job['id']}")
        assert (reply.status_code, reply.json()["status"]) == (200, "cancelled")
    assert empty_api.http.delete("/v1/admin/jobs/99").status_code == 404
    assert empty_api.post("/v1/admin/retrain")["status"] == "queued"


def test_of_requests_to_train_that_come_at_once_one_is_accepted(empty_api):
    with ThreadPoolExecutor(6) as pool:
        replies = pool.map(lambda _: empty_api.http.post("/v1/admin/retrain"), range(6))
        assert sorted(reply.status_code for reply in replies) == [202] + [409] * 5


def test_a_running_job_shows_its_progress_and_stops_when_cancelled(api, train):
    def meanwhile(progress):
        progress(0.25)
        wait_for(lambda: api.get("/v1/admin/jobs/1")["progress"] == 0.25)
        api.http.delete("/v1/admin/jobs/1")
        wait_for(lambda: progress(0.5))

    with pytest.raises(ConflictError, match="Job 1 was cancelled"):
        train(meanwhile=meanwhile)


def test_a_job_cancelled_at_the_last_moment_leaves_no_model(api, train, settings):
    with pytest.raises(ConflictError, match="cancelled"):
        train(meanwhile=lambda _: api.http.delete("/v1/admin/jobs/1"))
    assert versions(api) == {1: True}
    assert len(list(settings.snapshots.iterdir())) == 1
    assert train() == 2
    assert api.http.delete("/v1/admin/jobs/2").status_code == 409


@pytest.mark.parametrize("path", ["/v1/admin/retrain", "/v1/admin/models/1/activate"])
def test_an_automatic_job_gives_way_to_a_person(api, database, path):
    job = start_job(database, reason="Because.")
    api.post(path)
    assert api.get(f"/v1/admin/jobs/{job.id}")["status"] == "cancelled"


def test_training_takes_over_from_a_job_whose_process_is_gone(api, database, train):
    dead = start_job(database, lease_seconds=0)
    assert train() == 2
    assert "stopped answering" in api.get(f"/v1/admin/jobs/{dead.id}")["error"]


@pytest.mark.sqlite_only
def test_a_job_outlives_an_import_that_holds_the_lock_past_its_lease(
    settings, database, monkeypatch, caplog
):
    monkeypatch.setattr(engines, "BUSY_SECONDS", 0.1)
    holder = Database(settings)
    job = start_job(holder, lease_seconds=0)
    with ExitStack() as running:
        with database.write():  # the lease has lapsed, and cannot be renewed
            running.enter_context(lease.held(holder, job.id, 60))
            wait_for(lambda: "waiting for the database" in caplog.text)
        assert not lease.fail_if_abandoned(database, 60)
    with database.read() as connection:
        assert jobs.active(connection).lease_until > job.lease_until


def test_a_model_worse_than_biases_is_kept_aside(api, train, camps_snapshot):
    with pytest.raises(ConflictError, match=r"Model 2 did not go live.*1\.1000.*1\.0000"):
        train(scored(camps_snapshot, 1.1, 1.0))
    assert api.get("/v1/admin/jobs/1")["status"] == "failed"
    assert api.predict("a1", "A1")["model_version"] == 1
    assert "bias model" in api.post("/v1/admin/models/2/activate")["objection"]
    assert api.predict("a1", "A1")["model_version"] == 2


@pytest.mark.sqlite_only
def test_a_bad_model_from_elsewhere_does_not_go_live(bayesrec, camps_snapshot, tmp_path):
    scored(camps_snapshot, 1.1, 1.0).save(tmp_path / "bad")
    assert "a bias model's is 1.0000" in bayesrec("models", "add", tmp_path / "bad").output
    assert "1 (refused)" in bayesrec("models", "list").output


@pytest.mark.sqlite_only
def test_a_model_that_is_not_finite_fails_its_job(api, train, camps_snapshot):
    factors = replace(camps_snapshot.factors, basis=camps_snapshot.factors.basis * np.nan)
    with pytest.raises(ConflictError, match="not finite"):
        train(replace(camps_snapshot, factors=factors))
    assert versions(api) == {1: True}


@pytest.mark.parametrize(
    ("rmse", "bias", "n", "passes"),
    [
        (1.1, 1, 100, True),
        (1.3, 1, 100, False),
        (1.01, 1, 30_000, True),
        (1.03, 1, 30_000, False),
        (0.02, 0, 500, True),
        (np.nan, 1, 500, False),
    ],
)
def test_the_gate_allows_for_sampling_error(camps_snapshot, rmse, bias, n, passes):
    report = scored(camps_snapshot, rmse, bias, n).report
    assert (gate.objection(report, DEFAULT_SCALE) is None) == passes


@pytest.mark.parametrize("seed", range(4))
def test_the_gate_passes_a_sound_model_of_ratings_that_hold_only_biases(seed):
    rng = np.random.default_rng(seed)
    users, items = rng.integers(200, size=1_100), rng.integers(100, size=1_100)
    scores = rng.normal(3.5, 0.4, 200)[users] + rng.normal(0, 0.4, 100)[items]
    values = rng.normal(scores, 0.8).round().clip(1, 5)
    report = fit(as_ratings(zip(map(str, users), map(str, items), values, strict=True))).report
    assert report["metrics"]["test_ratings"] < 150
    assert gate.objection(report, DEFAULT_SCALE) is None


def test_a_model_for_a_narrower_scale_serves_on_but_cannot_be_chosen(api, database):
    with database.write() as connection:
        state.adopt_scale(connection, Scale(0, 10, 0.5))
    api.rate("new", {"A1": 10, "A2": 9.5, "B1": 0})
    assert 3 < api.predict("new", "A3")["rating"] <= 5
    reply = api.http.post("/v1/admin/models/1/activate")
    assert (reply.status_code, "widened" in reply.text) == (409, True)


def test_pruning_spares_the_live_model_and_those_to_roll_back_to(
    api, settings, database, camps_snapshot
):
    settings = settings.model_copy(update={"keep_models": 2})
    for snapshot in [camps_snapshot] * 3 + [scored(camps_snapshot, 2, 1)] * 2:
        registry.add(settings, database, snapshot)
    assert versions(api) == {6: False, 4: False, 3: False, 1: True}
    assert set(settings.snapshots.iterdir()) == {
        snapshot_folder(settings, database, version) for version in (1, 3, 4, 6)
    }


def test_pruning_clears_what_was_abandoned_and_nothing_else(settings, database, tmp_path):
    job = start_job(database)
    other = Database(Settings(database_url=f"sqlite:///{tmp_path}/other.db"))
    with database.read() as connection, other.read() as elsewhere:
        ended, running, added = (registry.folder_name(connection, n) for n in (99, job.id, 0))
        kept = {
            running,
            f".{running}.x.partial",
            added,
            "mine",
            registry.folder_name(elsewhere, 99),
        }
        old = registry.folder_name(connection)
    for name in (*kept, ended, f".{ended}.x.partial", old):
        (settings.snapshots / name).mkdir(parents=True)
    os.utime(settings.snapshots / old, (0, 0))
    registry.prune(settings, database)
    assert {path.name for path in settings.snapshots.iterdir()} == kept


def test_a_worker_serves_the_newest_model_that_loads(api, settings, database, train):
    def fresh_worker():
        return LiveModel(settings, database).get(3).version

    assert api.predict("a1", "A1")["model_version"] == 1
    train(), train()
    os.truncate(snapshot_folder(settings, database, 3) / "factors.basis.npy", 100)
    assert api.predict("a1", "A1")["model_version"] == 1  # it keeps what it has
    assert fresh_worker() == 2
    shutil.rmtree(snapshot_folder(settings, database, 2))
    assert fresh_worker() == 1
    assert api.http.post("/v1/admin/models/2/activate").status_code == 422
    shutil.rmtree(settings.snapshots)
    with pytest.raises(NotReadyError, match="nor can any other"):
        fresh_worker()


@pytest.mark.sqlite_only
def test_a_slow_request_does_not_turn_a_worker_back(api, settings, database, train):
    worker = LiveModel(settings, database)
    assert worker.get(train()) is worker.get(1)
