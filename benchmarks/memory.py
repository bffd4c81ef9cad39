"""Workers share a snapshot, and a worker does not grow with its users. Busy cores do no harm."""

from collections.abc import Iterator, Sequence

from benchmarks import load
from benchmarks.datasets import HIT_ITEM, Dataset
from benchmarks.deployment import Deployment, filled, snapshot
from benchmarks.plan import Plan
from benchmarks.processes import Server
from benchmarks.report import table

BATCH = 1_000
STAGES = 10


def run(plan: Plan) -> None:
    data = plan.dataset("lopsided")
    size = sum(path.stat().st_size for path in snapshot(data).glob("*.npy")) / 1e6
    print(f"### Memory: {data}, with a snapshot of {size:.0f} MB")
    with filled(data, "sqlite") as deployment:
        header = (
            "Workers",
            "Snapshot mapped (RSS), MB",
            "Snapshot held (PSS), MB",
            "All (PSS), MB",
        )
        table(header, (_shared(plan, data, deployment, workers) for workers in (1, 2, 4)))
        with deployment.serve() as server:
            table(("Distinct users served", "Resident, MB", "Its own, MB"), _crowd(data, server))


def _shared(plan: Plan, data: Dataset, deployment: Deployment, workers: int) -> Sequence[object]:
    """RSS counts a page in each process that maps it. PSS divides it among them."""
    with deployment.serve(workers) as server:
        lists = load.top_tens(load.returning(data), "?n=100")
        for _ in range(workers):  # new connections, for the workers that were slower to start
            load.under_load(server, lists, plan.seconds, 64)
        mapped, held = (server.megabytes(measure, ".npy") for measure in ("Rss", "Pss"))
        return workers, mapped, held, server.megabytes("Pss")


def _crowd(data: Dataset, server: Server) -> Iterator[Sequence[object]]:
    """One prediction for each user, from their stored ratings."""
    batches = [data.users[first : first + BATCH] for first in range(0, len(data.users), BATCH)]
    served = 0
    yield served, server.megabytes(), server.megabytes("Anonymous")
    for done, batch in enumerate(batches, 1):
        load.predictions((user_id, HIT_ITEM) for user_id in batch).send(server.http)
        served += len(batch)
        if done % max(1, len(batches) // STAGES) == 0:
            yield f"{served:,}", server.megabytes(), server.megabytes("Anonymous")
