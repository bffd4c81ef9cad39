"""Real processes, two workers, steady reads and writes, and something going wrong.

`steady_traffic` checks in every test that no acknowledged rating was lost, that only whole models
were served, and that no job is left under way.
"""

import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import pytest

from app import registry
from app.settings import load_settings
from app.store.database import Database
from tests.support.camps import ITEMS
from tests.support.postgres import running_postgres
from tests.support.service import (
    running_server,
    running_trainer,
    snapshot_folder,
    store_camps,
    wait_for,
)
from tests.support.traffic import NO_ANSWER, steady_traffic

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds processes through /proc")
HELD_SAVES = Path(__file__).parents[1] / "support" / "held_saves"


def members(server):
    """The living processes of the server's own group, and their command lines."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.getpgid(int(folder.name)) == server.process.pid:
                found[int(folder.name)] = (folder / "cmdline").read_text()
    return {pid: command for pid, command in found.items() if command}


def training_processes(server):
    return [pid for pid, command in members(server).items() if "app.jobs.process" in command]


def workers(server):
    return {pid for pid, command in members(server).items() if "spawn_main" in command}


def train(server):
    return server.finished(server.post("/v1/admin/retrain", sweeps=30))


@pytest.fixture
def hold(tmp_path, monkeypatch):
    """While this file exists, training waits in the middle of its save."""
    monkeypatch.setenv("PYTHONPATH", str(HELD_SAVES), prepend=os.pathsep)
    monkeypatch.setenv("BAYESREC_TEST_HOLD", str(tmp_path / "hold"))
    monkeypatch.setenv("BAYESREC_LEASE_SECONDS", "3")
    return tmp_path / "hold"


def train_until_mid_save(server, settings, hold):
    hold.touch()
    job = server.post("/v1/admin/retrain", sweeps=30)
    wait_for(lambda: list(settings.snapshots.glob("*.partial/calibration.*.npy")))
    return job


@pytest.fixture
def start(serve, settings, database, camps_snapshot):
    """Starts two workers on the camps' ratings and model 1."""
    store_camps(settings, database, camps_snapshot)
    return lambda **environment: serve("--workers", 2, **environment)


def test_a_killed_worker_is_replaced_and_twenty_swaps_cause_no_error(
    start, settings, database, camps_snapshot
):
    server = start()
    registry.add(settings, database, camps_snapshot)
    with steady_traffic(server, database) as traffic:
        for swap in range(20):
            version = 2 - swap % 2
            server.post(f"/v1/admin/models/{version}/activate")
            assert {server.predict("a1", "A1")["model_version"] for _ in range(4)} == {version}
        assert traffic.statuses == {200}

        victim, survivor = workers(server)
        os.kill(victim, signal.SIGKILL)
        wait_for(lambda: workers(server) - {victim, survivor})
        os.kill(survivor, signal.SIGKILL)  # from here on, only a replacement can answer
    assert traffic.statuses <= {200, NO_ANSWER}


def test_training_is_killed_or_cancelled_in_the_middle_of_a_save(hold, start, settings, database):
    server = start()
    with steady_traffic(server, database) as traffic:
        job = train_until_mid_save(server, settings, hold)
        os.kill(*training_processes(server), signal.SIGKILL)
        assert "was killed" in server.finished(job)["error"]
        wait_for(lambda: len(list(settings.snapshots.iterdir())) == 1)

        job = train_until_mid_save(server, settings, hold)
        server.http.delete(f"/v1/admin/jobs/{job['id']}")
        wait_for(lambda: len(list(settings.snapshots.iterdir())) == 1)
        assert not training_processes(server)
    assert (traffic.statuses, set(traffic.answers)) == ({200}, {1})


def test_everything_is_killed_in_the_middle_of_a_save(hold, start, settings, database):
    server = start()
    with steady_traffic(server, database) as traffic:
        job = train_until_mid_save(server, settings, hold)
        server.kill()
        hold.unlink()
        traffic.server = server = start()
        assert "stopped answering" in server.finished(job)["error"]
        assert server.get("/readyz")["model_version"] == 1
        server.store([(f"a{user}", f"A{new}", 5) for user in range(2, 9) for new in range(16, 21)])
        assert train(server)["model_version"] == 2
        assert server.predict("a9", "A20")["basis"] == "personal"
        wait_for(lambda: len(list(settings.snapshots.iterdir())) == 2)
    assert (traffic.statuses, set(traffic.answers)) == ({200, NO_ANSWER}, {1, 2})


def test_a_trainer_of_its_own_is_killed_and_leaves_no_orphan(hold, start, settings, database):
    server = start(BAYESREC_TRAINER="false")
    with steady_traffic(server, database) as traffic, ExitStack() as stack:
        first = stack.enter_context(running_trainer())
        job = train_until_mid_save(server, settings, hold)
        assert (len(training_processes(first)), len(training_processes(server))) == (1, 0)
        first.process.kill()  # that process alone
        wait_for(lambda: not members(first))

        second = stack.enter_context(running_trainer())
        assert "stopped answering" in server.finished(job)["error"]
        wait_for(lambda: len(list(settings.snapshots.iterdir())) == 1)
        second.process.terminate()
        assert second.process.wait(60) == 0
    assert (traffic.statuses, set(traffic.answers)) == ({200}, {1})


@pytest.mark.postgres_only
def test_postgresql_crashes_during_training(hold, start, settings, database, postgres):
    server = start()
    with steady_traffic(server, database) as traffic:
        job = train_until_mid_save(server, settings, hold)
        postgres.stop()
        try:
            hold.unlink()
            traffic.settles_on(503)
            probes = [server.http.get(path).status_code for path in ("/healthz", "/readyz")]
            assert probes == [200, 503]
            wait_for(lambda: len(list(settings.snapshots.glob("[!.]*"))) == 2)
        finally:
            postgres.start()
        assert server.finished(job)["model_version"] == 2
    assert (traffic.statuses, max(traffic.answers)) == ({200, 503}, 2)


def test_a_truncated_or_missing_snapshot_is_replaced(
    hold, start, settings, database, camps_snapshot
):
    def live():
        return max(traffic.answers)

    registry.activate(settings, database, registry.add(settings, database, camps_snapshot))
    os.truncate(snapshot_folder(settings, database, 2) / "factors.designs.npy", 1_000)
    hold.touch()
    server = start(BAYESREC_AUTO_RETRAIN="true", BAYESREC_RETRAIN_SHARE="1000")
    with steady_traffic(server, database) as traffic:
        assert live() == 1
        hold.unlink()
        wait_for(lambda: live() == 3)
        shutil.rmtree(snapshot_folder(settings, database, 3))
        wait_for(lambda: live() == 4)
        assert traffic.statuses == {200}

        # Cut short under the workers that have it mapped, which may end them.
        os.truncate(snapshot_folder(settings, database, 4) / "factors.designs.npy", 0)
        wait_for(lambda: live() == 5)
    assert traffic.statuses <= {200, NO_ANSWER}


def test_writers_to_the_same_users_do_not_deadlock(start, database):
    server, users = start(), [f"shared{number}" for number in range(20)]

    def write(seed):
        rng = random.Random(seed)
        for _ in range(10):
            rows = [(user, item, rng.randint(1, 5)) for user in users for item in ITEMS[:3]]
            server.store(rng.sample(rows, len(rows)))
            server.post("/v1/items", items=[{"item_id": i} for i in rng.sample(ITEMS, 5)])
            for path in (f"{rng.choice(users)}/ratings/A1", rng.choice(users)):
                assert server.http.delete(f"/v1/users/{path}").status_code == 204

    with steady_traffic(server, database) as traffic, ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(8)))
    assert traffic.statuses == {200}


@pytest.fixture
def small_disk():
    """A real file system of 128 MB, outside pytest's folder, which only its owner may enter."""
    with tempfile.TemporaryDirectory() as folder:
        mount = subprocess.run(
            ["mount", "-t", "tmpfs", "-o", "size=128m", "tmpfs", folder], capture_output=True
        )
        if mount.returncode:
            pytest.skip("a full disk needs the right to mount a tmpfs")
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk):
    with (disk / "filler").open("ab", buffering=0) as filler, suppress(OSError):
        while True:
            filler.write(bytes(2**20))


def test_the_disk_fills_up(hold, small_disk, settings, database_kind, camps_snapshot, monkeypatch):
    with ExitStack() as stack:
        monkeypatch.setenv("BAYESREC_DATA_DIR", str(small_disk / "data"))
        if database_kind == "postgres":
            postgres = stack.enter_context(running_postgres(within=small_disk))
            monkeypatch.setenv("BAYESREC_DATABASE_URL", postgres.url())
        settings = load_settings()
        database = stack.enter_context(closing(Database(settings)))
        store_camps(settings, database, camps_snapshot)
        server = stack.enter_context(running_server("--workers", 2))
        with steady_traffic(server, database) as traffic:
            job = train_until_mid_save(server, settings, hold)
            fill(small_disk)
            batch = [{"user_id": f"{n:0250}", "item_id": "A1", "rating": 5} for n in range(10_000)]
            assert server.http.post("/v1/ratings", json={"ratings": batch}).status_code == 503
            assert server.predict(batch[0]["user_id"], "A2")["basis"] == "new_user"
            fill(small_disk)  # with whatever the refused batch gave back
            hold.unlink()
            wait_for(lambda: not list(settings.snapshots.glob("*.partial")))

            (small_disk / "filler").unlink()
            assert "No space left" in server.finished(job)["error"]
            assert train(server)["model_version"] == 2
    assert (set(traffic.reads), set(traffic.answers)) == ({200}, {1, 2})
    assert set(traffic.writes) <= {200, 503}
