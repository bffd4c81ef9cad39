"""Twenty million ratings: the time a sweep, the memory of training, and the slowest lists."""

from benchmarks import load
from benchmarks.chain import sweep_milliseconds
from benchmarks.deployment import filled, train_snapshot
from benchmarks.plan import Plan
from benchmarks.report import table
from training.workers import threads


def run(plan: Plan) -> None:
    medium, large = plan.dataset("medium"), plan.dataset("large")
    with threads() as workers:
        base = sweep_milliseconds(medium.ratings(), workers, 60)
        sweep = sweep_milliseconds(large.ratings(), workers, 12)
    ratings = large.table.num_rows / medium.table.num_rows
    rows = (len(large.users) + len(large.items)) / (len(medium.users) + len(medium.items))
    table(
        ("Data", "Ratings", "Users and items", "A sweep of `bpmf`, ms", "Its growth"),
        [
            (medium, "1×", "1×", base, "1×"),
            (large, f"{ratings:.1f}×", f"{rows:.1f}×", sweep, f"{sweep / base:.1f}×"),
        ],
    )
    plan.at_most("Large: a sweep, beside medium's", sweep / base, max(ratings, rows), "×")

    cost = train_snapshot(large)
    table(("Large", "Seconds", "Peak memory, MB"), [("train --ratings --sweeps 40", *cost)])
    plan.at_most("Large: peak memory of training", cost.megabytes / 1000, 2, " GB")

    with filled(large, "sqlite") as deployment, deployment.serve() as server:
        load.warm_up(server, large)
        again, first = load.top_tens(load.returning(large)), load.top_tens(large.users[:-20_000:-1])
        speeds = {
            "returning users": load.under_load(server, again, plan.seconds, 1),
            "users not yet cached": load.under_load(server, first, plan.seconds, 1, once=True),
        }
    table(("Large: top 10 for", *load.COLUMNS), [(who, *each) for who, each in speeds.items()])
    for who, speed in speeds.items():
        plan.at_most(f"Large: top 10 for {who}, 99th percentile", speed.p99, 10, " ms")
