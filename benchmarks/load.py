"""Requests over real HTTP: many under wrk, or one at a time."""

import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, NamedTuple

import httpx
import orjson

from benchmarks.datasets import Dataset
from benchmarks.processes import KEY, Server

CONNECTIONS = 16
RETURNING_USERS = 1_000
COLUMNS = ("Connections", "Requests/s", "Median, ms", "99th percentile, ms")


class Request(NamedTuple):
    method: str
    target: str
    body: object = None

    def encoded(self) -> bytes:
        body = b"" if self.body is None else orjson.dumps(self.body)
        lines = [f"{self.method} {self.target} HTTP/1.1", "Host: 127.0.0.1"]
        lines.append(f"Authorization: Bearer {KEY}")
        if body:
            lines += ["Content-Type: application/json", f"Content-Length: {len(body)}"]
        return "\r\n".join([*lines, "", ""]).encode() + body

    def send(self, http: httpx.Client) -> Any:
        """The reply's JSON, if it has any."""
        reply = http.request(self.method, self.target, json=self.body)
        if not reply.is_success:
            raise RuntimeError(f"{self.method} {self.target}: {reply.status_code} {reply.text}")
        return (
            reply.json()
            if "json" in reply.headers.get("content-type", "") and reply.content
            else None
        )


class Speed(NamedTuple):
    connections: int
    per_second: float
    median: float  # milliseconds
    p99: float


def under_load(
    server: Server,
    requests: Sequence[Request],
    seconds: int,
    connections: int = CONNECTIONS,
    *,
    once: bool = False,
) -> Speed:
    """With `once`, it ends early rather than repeat a request. Any failed request is an error."""
    with NamedTemporaryFile() as file:
        file.write(b"\0".join(request.encoded() for request in requests))
        file.flush()
        options = f"--threads 1 --connections {connections} --duration {seconds} --timeout 60"
        script = ["--script", str(Path(__file__).with_suffix(".lua")), str(server.http.base_url)]
        command = ["wrk", *options.split(), *script, file.name, "once" if once else "repeat"]
        output = subprocess.run(command, capture_output=True, check=True).stdout
    result = orjson.loads(output.splitlines()[-1])
    if result["failures"]:
        raise RuntimeError(f"Requests such as {requests[0].target} failed: {result}")
    if not result["answers"] and seconds < 60:
        return under_load(server, requests, 4 * seconds, connections, once=once)
    rate = result["answers"] / result["seconds"]
    return Speed(connections, rate, result["median"], result["p99"])


def milliseconds(action: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    action(*arguments)
    return 1000 * (time.perf_counter() - started)


def returning(data: Dataset) -> list[str]:
    return data.users[:RETURNING_USERS]


def top_tens(user_ids: Iterable[str], query: str = "") -> list[Request]:
    return [Request("GET", f"/v1/users/{each}/recommendations{query}") for each in user_ids]


def prediction(user_id: str, item_id: str) -> Request:
    return Request("GET", f"/v1/predict?user_id={user_id}&item_id={item_id}")


def predictions(pairs: Iterable[tuple[str, str]]) -> Request:
    body = {"pairs": [{"user_id": user_id, "item_id": item_id} for user_id, item_id in pairs]}
    return Request("POST", "/v1/predict", body)


def write(pairs: Iterable[tuple[str, str]], rating: int = 5) -> Request:
    rows = [{"user_id": user, "item_id": item, "rating": rating} for user, item in pairs]
    return Request("POST", "/v1/ratings", {"ratings": rows})


def warm_up(server: Server, data: Dataset) -> None:
    """Make the returning users known to the worker."""
    for request in top_tens(returning(data)):
        request.send(server.http)
