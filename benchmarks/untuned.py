"""Inputs and moments that nothing was tuned for."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice

from benchmarks import load
from benchmarks.datasets import HEAVY_USER, HIT_ITEM, RARE, Dataset
from benchmarks.deployment import (
    Deployment,
    empty,
    filled,
    import_ratings,
    snapshot,
    train_snapshot,
)
from benchmarks.load import Request, milliseconds, top_tens, under_load
from benchmarks.plan import Plan
from benchmarks.processes import Server
from benchmarks.refresh import spread, write_to_answer
from benchmarks.report import Row, table


def run(plan: Plan) -> None:
    medium, lopsided = plan.dataset("medium"), plan.dataset("lopsided")
    for database in plan.databases:
        print(f"### Awkward moments: {medium}, {database}")
        with filled(medium, database) as deployment, deployment.serve() as server:
            table(("Top 10", *load.COLUMNS), _moments(plan, medium, deployment, server))

    print(f"### Awkward ratings: {lopsided}")
    print("\nEvery user has two ratings, one of the same item, but for one who has very many.")
    with empty(lopsided, "sqlite") as deployment:
        imported = import_ratings(deployment, lopsided)
    table(
        ("Command", "Seconds", "Peak memory, MB"),
        [("import ratings", *imported), ("train --sweeps 40", *train_snapshot(lopsided))],
    )
    for database in plan.databases:
        with filled(lopsided, database) as deployment, deployment.serve() as server:
            table((f"On {database}", *load.COLUMNS), _lopsided(plan, lopsided, server))


def _moments(plan: Plan, data: Dataset, deployment: Deployment, server: Server) -> Iterator[Row]:
    lists, seconds = top_tens(load.returning(data)), plan.seconds
    load.warm_up(server, data)
    yield "At rest", *under_load(server, lists, seconds)
    yield "At rest", *under_load(server, lists, seconds, 1)

    deployment.run("models", "add", snapshot(data))
    deployment.run("models", "activate", 2)
    yield "The first after a model swap", 1, "", milliseconds(lists[0].send, server.http), ""
    yield "After the swap, with a cold cache", *under_load(server, lists[1:], seconds, once=True)

    load.warm_up(server, data)
    pairs = islice(zip(cycle(load.returning(data)), cycle(data.items[1:])), 10_000)
    writes = [load.write([pair]) for pair in pairs]
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(under_load, server, writes, seconds, 1)
        yield "While the same users write", *under_load(server, lists, seconds)
        yield "(those writes)", *writing.result()

    load.warm_up(server, data)
    job = Request("POST", "/v1/admin/retrain", {"sweeps": 2_000}).send(server.http)
    follow = Request("GET", f"/v1/admin/jobs/{job['id']}")
    while job["status"] in ("queued", "running") and not job["progress"]:
        time.sleep(0.2)
        job = follow.send(server.http)
    speed = under_load(server, lists, seconds)
    if (job := follow.send(server.http))["status"] != "running":
        raise RuntimeError(f"The training did not last through the load: {job}")
    yield "During training", *speed
    follow._replace(method="DELETE").send(server.http)


def _lopsided(plan: Plan, data: Dataset, server: Server) -> Iterator[Row]:
    users = load.returning(data)
    (heavy,) = top_tens([HEAVY_USER])
    yield "The heavy user's first top 10", 1, "", milliseconds(heavy.send, server.http), ""
    times = write_to_answer(server, HEAVY_USER, HIT_ITEM, 20)
    yield "From their write to the changed top 10", 1, "", *spread(times)

    load.warm_up(server, data)
    for name, requests in {
        "Their top 10": [heavy],
        "Their top 10, explained": top_tens([HEAVY_USER], "?explain=true"),
        "A page of their ratings": [Request("GET", f"/v1/users/{HEAVY_USER}/ratings")],
        "A prediction for the item that all have rated": [
            load.prediction(each, HIT_ITEM) for each in users
        ],
        "That item": [Request("GET", f"/v1/items/{HIT_ITEM}")],
        "Items like it": [Request("GET", f"/v1/items/{HIT_ITEM}/similar")],
        "Top 10 of users with two ratings": top_tens(users),
        "The same, filtered to 0.1% of the catalogue": top_tens(users, f"?categories={RARE}"),
        "The service's status": [Request("GET", "/v1/status")],
    }.items():
        yield name, *under_load(server, requests, plan.seconds, 1)
    newcomers = top_tens(data.users[len(users) : 20_000])
    yield "Top 10 of users not yet cached", *under_load(server, newcomers, plan.seconds, once=True)
    erase = Request("DELETE", f"/v1/users/{HEAVY_USER}")
    yield "Erasing the heavy user", 1, "", milliseconds(erase.send, server.http), ""
