"""`bayesrec serve` as a process: its welcome, its log, its metrics and its stop."""

import json
import os
import re
import signal
import socket
import subprocess
from contextlib import suppress

import pytest

from app.cli import startup
from app.keys import stored_admin_key
from app.settings import load_settings
from tests.support.camps import write_csv
from tests.support.metrics import Scrape
from tests.support.service import KEYS, wait_for

pytestmark = pytest.mark.sqlite_only


def run_curl_line(text):
    (line,) = re.findall("^  curl .*", text, re.MULTILINE)
    done = subprocess.run(f"{line} --fail --noproxy '*'", shell=True, capture_output=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def start_post(server, length):
    """A request that the server has begun, and whose body is yet to be sent."""
    connection = socket.create_connection(("127.0.0.1", server.http.base_url.port), timeout=60)
    connection.sendall(
        f"POST /v1/ratings HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {KEYS['write']}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {length}\r\n"
        "Expect: 100-continue\r\n\r\n".encode()
    )
    return connection


def test_a_port_in_use_is_said_before_any_work(bayesrec, settings, camps_file):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        output = bayesrec("serve", "--port", port, "--ratings", camps_file, status=1).output
    assert f"port {port}: Address already in use" in output
    assert "PORT=" in output
    assert not settings.data_dir.exists()


def test_files_fill_only_what_has_never_been_used(empty_api, database, camps_file, tmp_path):
    titles = write_csv(tmp_path / "items.csv", [("A1", "Old", "x")], ("id", "title", "categories"))
    startup.fill(database, None, titles, demo=False)
    assert empty_api.get("/v1/items/A1")["title"] == "Old"
    empty_api.post("/v1/items", items=[{"item_id": "A1", "title": "New"}])
    startup.fill(database, camps_file, titles, demo=False)
    assert empty_api.get("/v1/users/a1/ratings")["ratings"]
    empty_api.http.delete("/v1/users/a2/ratings/A1")
    before = empty_api.get("/v1/status")
    startup.fill(database, camps_file, titles, demo=False)
    assert empty_api.get("/v1/status") == before
    assert empty_api.get("/v1/items/A1")["title"] == "New"


def test_a_stored_key_is_shown_only_when_asked(database, monkeypatch):
    monkeypatch.delenv("BAYESREC_ADMIN_KEY")
    settings = load_settings()
    key = stored_admin_key(settings)
    assert f"http://[::1]:80/#key={key}" in startup.welcome(settings, database, "::", 80, True)
    assert key not in startup.welcome(settings, database, "::", 80, False)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_run_from_welcome_to_a_graceful_stop(api, serve, capfd, workers):
    server = serve("--workers", workers, "--log-requests")
    welcome, log = capfd.readouterr()
    assert len(run_curl_line(welcome)["items"]) == 3
    server.top("someone@example.com")
    with start_post(server, 10**12) as oversized:
        assert b" 413 " in oversized.recv(100)

    body = b'{"ratings": [{"user_id": "late", "item_id": "A1", "rating": 5}]}'
    with start_post(server, len(body)) as under_way:
        assert b" 100 " in under_way.recv(100)
        server.process.terminate()
        while "Waiting for connections to close" not in log:
            log += wait_for(lambda: capfd.readouterr().err)
        under_way.sendall(body)
        assert b" 200 " in under_way.recv(100)
    assert server.process.wait(60) == 0
    assert api.predict("late", "A2")["basis"] == "personal"

    log += capfd.readouterr().err
    entries = [json.loads(line) for line in log.splitlines()]
    assert ("/v1/users/{user_id}/recommendations", 200) in [
        (entry.get("route"), entry.get("status")) for entry in entries
    ]
    assert not any(text in welcome + log for text in (*KEYS.values(), "someone"))


def test_metrics_add_up_over_workers_living_and_dead(api, serve, capfd):
    server = serve("--workers", 2, "--log-requests", "--show-key")
    welcome = capfd.readouterr().out
    assert f"{server.http.base_url}/#key={KEYS['admin']}" in welcome
    assert run_curl_line(welcome)["items"][0]["basis"] == "personal"
    answered_by = []

    def both_have_answered():
        server.predict("a1", "A1")
        entries = map(json.loads, capfd.readouterr().err.splitlines())
        answered_by.extend(each["pid"] for each in entries if each.get("route") == "/v1/predict")
        return len(set(answered_by)) == 2

    wait_for(both_have_answered)
    assert Scrape(server).requests(route="/v1/predict") == len(answered_by)
    os.kill(answered_by[0], signal.SIGKILL)
    wait_for(lambda: "died" in capfd.readouterr().err)
    assert Scrape(server).requests(route="/v1/predict") == len(answered_by)

    def port_is_free():
        with suppress(OSError), socket.create_server(("127.0.0.1", server.http.base_url.port)):
            return True

    server.process.kill()  # the supervisor alone
    wait_for(port_is_free)
