"""How soon a new rating counts: the refresh, the Python API, and a write followed by a read."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

import bayesrec
from benchmarks import load
from benchmarks.datasets import Dataset
from benchmarks.deployment import filled, snapshot
from benchmarks.load import milliseconds
from benchmarks.plan import Plan
from benchmarks.processes import KEY, Server
from benchmarks.report import Row, table
from posterior.recommender import Recommender
from posterior.snapshot import Snapshot
from training.workers import threads

HEADER = ("A user with 150 ratings", "Median, ms", "99th percentile, ms")
RATED, REPEATS = 150, 300


def run(plan: Plan) -> None:
    for size in plan.sizes:
        print(f"### The Python API: {plan.dataset(size)}")
        with threads(1):
            table(HEADER, _in_process(plan, plan.dataset(size)))
    for data, database in plan.cases():
        print(f"### Through the Python client: {data}, {database}")
        with filled(data, database) as deployment, deployment.serve() as server:
            table(HEADER, _over_http(plan, data, database, server))


def write_to_answer(server: Server, user_id: str, item_id: str, repeats: int) -> list[float]:
    """Milliseconds from sending a rating to having the top 10 that it changed."""
    (read,), answers = load.top_tens([user_id]), [None]

    def write_and_read(rating: int) -> None:
        load.write([(user_id, item_id)], rating).send(server.http)
        answers.append(read.send(server.http))
        if answers[-1] == answers[-2]:
            raise RuntimeError("A new rating did not change the answer.")

    return [milliseconds(write_and_read, 1 + 4 * (k % 2)) for k in range(repeats)]


def spread(times: Sequence[float]) -> list[float]:
    return [float(each) for each in np.percentile(times, [50, 99])]


def _in_process(plan: Plan, data: Dataset) -> Iterator[Row]:
    model, rng = bayesrec.load(snapshot(data)), np.random.default_rng(0)
    users = [
        {data.items[k]: 1 + int(k) % 5 for k in rng.choice(len(data.items), RATED, replace=False)}
        for _ in range(REPEATS)
    ]
    refresh = Recommender(Snapshot.load(snapshot(data))).user
    times = spread([milliseconds(refresh, user) for user in users])
    yield "The refresh alone", *times
    if data.name == "medium":
        plan.at_most("Refresh of a user with 150 ratings", times[0], 1, " ms")
    for name, call in (
        ("`Model.predict`, with its refresh", partial(model.predict, items=data.items[0])),
        ("`Model.recommend`, with its refresh", model.recommend),
    ):
        yield name, *spread([milliseconds(call, user) for user in users])


def _over_http(plan: Plan, data: Dataset, database: str, server: Server) -> Iterator[Row]:
    load.write(("reader", item_id) for item_id in data.items[:RATED]).send(server.http)
    times = spread(write_to_answer(server, "reader", data.items[0], REPEATS))
    yield "From a write to the changed top 10, by httpx", *times
    if data.name == "medium":
        plan.at_most(f"From a write to the changed answer, {database}", times[0], 10, " ms")
    with bayesrec.Client(str(server.http.base_url), KEY, trust_env=False) as client:
        for name, call in (
            ("`Client.predict`", partial(client.predict, "reader", data.items[-1])),
            ("`Client.recommend`", partial(client.recommend, "reader")),
        ):
            yield name, *spread([milliseconds(call) for _ in range(REPEATS)])
