"""Every route, served by one worker over real HTTP."""

import sys
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from statistics import median
from typing import NamedTuple

from benchmarks import load
from benchmarks.datasets import Dataset
from benchmarks.deployment import filled
from benchmarks.load import Request, milliseconds, top_tens, under_load
from benchmarks.plan import Plan
from benchmarks.processes import Server, serving
from benchmarks.report import table

EMPTY_SERVER = (
    *(sys.executable, "-m", "uvicorn", "benchmarks.empty_route:application"),
    "--no-access-log",
)
HEADER = (
    *("Route", "Connections", "Requests/s"),
    *("Median alone, ms", "99th percentile alone, ms", "Memory, MB"),
)
NOTHING = [Request("GET", "/readyz")]
JOB = (
    ("POST /v1/admin/retrain", Request("POST", "/v1/admin/retrain", {})),
    ("GET /v1/admin/jobs/{id}", Request("GET", "/v1/admin/jobs/1")),
    ("DELETE /v1/admin/jobs/{id}", Request("DELETE", "/v1/admin/jobs/1")),
)
MOST_WRITES = 10_000
ROUNDS = 9  # of the targets, each beside the empty route


class Load(NamedTuple):
    name: str
    requests: Sequence[Request]
    connections: int = load.CONNECTIONS
    once: bool = False  # a second time would find the work done


def run(plan: Plan) -> None:
    with serving({}, EMPTY_SERVER) as empty:
        for data, database in plan.cases():
            print(f"### Routes: {data}, {database}")
            with filled(data, database) as deployment, deployment.serve() as server:
                load.warm_up(server, data)
                if (data.name, database) == ("medium", "sqlite"):
                    _beside_empty_route(plan, data, server, empty)
                table(HEADER, _rows(plan, data, server, empty))


def reads(data: Dataset) -> Iterator[Load]:
    users, items = load.returning(data), data.items[:1000]
    pairs = list(islice(zip(cycle(users), cycle(items[1:])), 10_000))
    visits = [
        {"ratings": [{"item_id": each, "rating": 1 + k % 5} for k, each in enumerate(seen)]}
        for seen in (items[first : first + 20] for first in range(len(items) - 20))
    ]
    shortlists = [{"user_id": each, "candidates": items[:100]} for each in users]

    yield _predictions(data)
    yield Load("POST /v1/predict, 100 pairs of one user", [_page(each, items) for each in users])
    yield Load("POST /v1/predict, 10,000 pairs", [load.predictions(pairs)], 1)
    yield _top_tens(data)
    for query in ("n=100", "strategy=safe", "strategy=explore", "strategy=rating", "explain=true"):
        yield Load(f"GET /v1/users/{{id}}/recommendations?{query}", top_tens(users, f"?{query}"))
    for name, bodies in (("a visitor with 20 ratings", visits), ("100 candidates", shortlists)):
        requests = [Request("POST", "/v1/recommendations", body) for body in bodies]
        yield Load(f"POST /v1/recommendations, {name}", requests)
    asking = [Request("POST", "/v1/questions", body) for body in visits]
    yield Load("POST /v1/questions, a visitor with 20 ratings", asking)
    for ending in ("questions", "ratings", "factors"):
        yield _each("GET", f"/v1/users/{{id}}/{ending}", users)
    for path in ("/v1/items?search={id}", "/v1/items/{id}", "/v1/items/{id}/similar"):
        yield _each("GET", path, items)
    for path in ("/v1/status", "/v1/admin/jobs", "/v1/admin/models", "/metrics"):
        yield _each("GET", path, [""])
    for path in ("/healthz", "/readyz", "/docs", "/"):
        yield _each("GET", path, [""])


def writes(data: Dataset) -> Iterator[Load]:
    """Each changes something. They come after the reads, whose cache they would spoil."""
    items, users = data.items[:MOST_WRITES], data.users[:MOST_WRITES]
    fresh = list(islice(zip(cycle(users), cycle(items[1:])), MOST_WRITES))
    batches = [
        load.write((f"new-{batch}-{k // 100}", items[k % 100]) for k in range(10_000))
        for batch in range(40)
    ]
    titles = [
        Request("POST", "/v1/items", {"items": [{"item_id": each, "title": "Renamed"}]})
        for each in items
    ]
    unratings = [f"{user}/ratings/{item}" for user, item in data.pairs(MOST_WRITES)]

    yield Load("POST /v1/ratings, one rating", [load.write([pair]) for pair in fresh], once=True)
    yield Load("POST /v1/ratings, 10,000 ratings", batches, 1, once=True)
    yield Load("POST /v1/items, one item", titles, once=True)
    unrate = _each("DELETE", "/v1/users/{id}", unratings)
    yield unrate._replace(name="DELETE /v1/users/{id}/ratings/{item_id}")
    yield _each("DELETE", "/v1/items/{id}", items)
    yield _each("DELETE", "/v1/users/{id}", users[: len(users) // 2])._replace(connections=1)
    yield _each("POST", "/v1/admin/models/{id}/activate", ["1"])._replace(connections=1)


def _rows(plan: Plan, data: Dataset, server: Server, empty: Server) -> Iterator[Sequence[object]]:
    yield _row(plan, empty, Load("An empty FastAPI route", NOTHING))
    for each in (*reads(data), *writes(data)):
        yield _row(plan, server, each)
    for name, request in JOB:
        yield f"{name}, once", 1, "", milliseconds(request.send, server.http), "", ""


def _row(plan: Plan, server: Server, each: Load) -> Sequence[object]:
    """The rate is at many connections. The times are at one, so that they hold no queueing."""
    name, requests, connections, once = each
    server.settle()
    if connections == 1:
        busy = alone = under_load(server, requests, plan.seconds, 1, once=once)
    else:
        split = len(requests) // 3
        first, rest = (requests[:split], requests[split:]) if once else (requests, requests)
        alone = under_load(server, first, 1, 1, once=once)
        busy = under_load(server, rest, plan.seconds, connections, once=once)
    return name, connections, busy.per_second, alone.median, alone.p99, server.megabytes()


def _beside_empty_route(plan: Plan, data: Dataset, server: Server, empty: Server) -> None:
    def share(requests: Sequence[Request]) -> float:
        ours = under_load(server, requests, plan.seconds).per_second
        return 100 * ours / under_load(empty, NOTHING, plan.seconds).per_second

    for what, each, bound in (
        ("Top 10", _top_tens(data), 25),
        ("One prediction", _predictions(data), 35),
    ):
        typical = median(share(each.requests) for _ in range(ROUNDS))
        plan.at_least(f"{what} over HTTP, beside an empty route", typical, bound, "%")


def _top_tens(data: Dataset) -> Load:
    return Load("GET /v1/users/{id}/recommendations", top_tens(load.returning(data)))


def _predictions(data: Dataset) -> Load:
    pairs = zip(load.returning(data), cycle(data.items))
    return Load("GET /v1/predict", [load.prediction(*pair) for pair in pairs])


def _page(user_id: str, items: Sequence[str]) -> Request:
    return load.predictions((user_id, item_id) for item_id in items[:100])


def _each(method: str, path: str, ids: Sequence[str]) -> Load:
    requests = [Request(method, path.format(id=each)) for each in ids]
    return Load(f"{method} {path}", requests, once=method == "DELETE")
