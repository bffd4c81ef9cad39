"""The service under test: in this process, or as real processes on a loopback port."""

import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from urllib.parse import quote

import httpx
import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient

from app import registry
from app.api.application import create
from app.cli.main import main
from app.settings import load_settings
from app.store import models, ratings, state
from app.store.database import Database
from tests.support.camps import camp_rows
from tests.support.postgres import free_port

KEYS = {role: f"test-{role}-key" for role in ("read", "write", "admin", "metrics")}


def bearer(role):
    return {"Authorization": f"Bearer {KEYS[role]}"}


def wait_for(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.05)
    return result


def snapshot_folder(settings, database, version):
    with database.read() as connection:
        return settings.snapshots / models.get(connection, version).folder


class Api:
    """Short ways to make the requests that must succeed. `http` makes any other."""

    def __init__(self, http):
        self.http = http

    def get(self, path, **query):
        return self._json(self.http.get(path, params=query))

    def post(self, path, **body):
        return self._json(self.http.post(path, json=body))

    def store(self, rows):
        fields = ("user_id", "item_id", "rating", "timestamp")
        return self.post("/v1/ratings", ratings=[dict(zip(fields, r, strict=False)) for r in rows])

    def rate(self, user_id, ratings):
        return self.store((user_id, *each) for each in ratings.items())

    def predict(self, user_id, item_id, **query):
        return self.get("/v1/predict", user_id=user_id, item_id=item_id, **query)

    def recommend(self, user_id, **query):
        return self.get(f"/v1/users/{quote(user_id, safe='')}/recommendations", **query)["items"]

    def top(self, user_id, **query):
        return [entry["item_id"] for entry in self.recommend(user_id, **query)]

    def finished(self, job):
        path = f"/v1/admin/jobs/{job['id']}"
        wait_for(lambda: self.get(path)["status"] not in ("queued", "running"))
        return self.get(path)

    @staticmethod
    def _json(response):
        assert response.is_success, response.text
        return response.json()


@pytest.fixture
def settings(tmp_path, monkeypatch, database_url):
    """Set in the environment too, where commands and servers find them."""
    monkeypatch.setenv("BAYESREC_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("BAYESREC_DATABASE_URL", database_url or "")
    monkeypatch.setenv("BAYESREC_AUTO_RETRAIN", "false")
    for role, key in KEYS.items():
        monkeypatch.setenv(f"BAYESREC_{role.upper()}_KEY", key)
    return load_settings()


@pytest.fixture
def database(settings):
    database = Database(settings)
    yield database
    database.close()


@pytest.fixture
def bayesrec(settings):
    """Runs a command in this process, and checks its exit status."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def empty_api(settings):
    """A worker with no ratings and no model. No trainer runs beside it."""
    with TestClient(create(settings), headers=bearer("admin")) as http:
        yield Api(http)


def store_camps(settings, database, snapshot):
    with database.write() as connection:
        state.adopt_scale(connection, snapshot.scale)
        rows = [(*row, None) for row in camp_rows()]
        ratings.put(connection, rows, ratings.Counts(), over_http=True)
    registry.add(settings, database, snapshot)


@pytest.fixture
def api(empty_api, settings, database, camps_snapshot):
    """A worker with the two camps' ratings, and a model of them."""
    store_camps(settings, database, camps_snapshot)
    return empty_api


class Server(Api):
    def __init__(self, http, process):
        super().__init__(http)
        self.process = process

    def stop(self):
        self.process.terminate()
        self.process.wait(60)

    def kill(self):
        """SIGKILL to every process of this server."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


@contextmanager
def running_server(*arguments, **environment):
    """`bayesrec serve`. Each request opens a connection, so that any worker may answer it."""
    port = free_port()
    command = [sys.executable, "-m", "app", "serve", "--port", str(port), *map(str, arguments)]
    process = subprocess.Popen(command, env=os.environ | environment, start_new_session=True)
    headers = bearer("admin") | {"Connection": "close"}
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=60) as http:
        server = Server(http, process)

        def answers():
            assert process.poll() is None, "the server ended"
            with suppress(httpx.TransportError):
                return http.get("/healthz").is_success

        try:
            wait_for(answers)
            yield server
        finally:
            server.kill()


@contextmanager
def running_trainer():
    """`bayesrec trainer`, as a `Server` that takes no requests."""
    command = [sys.executable, "-m", "app", "trainer"]
    trainer = Server(None, subprocess.Popen(command, start_new_session=True))
    try:
        yield trainer
    finally:
        trainer.kill()


@pytest.fixture
def serve(settings):
    """Starts servers on the test's data folder, and ends them with the test."""
    with ExitStack() as stack:
        yield lambda *arguments, **env: stack.enter_context(running_server(*arguments, **env))
