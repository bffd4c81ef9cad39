"""The one command that runs the benchmarks."""

import signal
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path

import click

from benchmarks.datasets import SIZES
from benchmarks.deployment import DATABASES
from benchmarks.plan import Plan
from benchmarks.report import hardware, table

# These modules have `run(plan)`.
PLANNED = ("routes", "refresh", "commands", "kernel", "cluster", "scale", "untuned", "memory")
# These are programs, given the splits. Some bring in peers or torch, so each has its own process.
STANDALONE = ("sweep", "accuracy", "vabmf", "questions", "catalogue")
SUITES = PLANNED + STANDALONE


def some_of(choices: Sequence[str]) -> Callable[[str], tuple[str, ...]]:
    return lambda text: tuple(click.Choice(choices)(each) for each in text.split(","))


@click.command(context_settings={"show_default": True})
@click.argument("suites", nargs=-1, type=click.Choice(SUITES))
@click.option(
    "--splits",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    required=True,
    help="Holds NAME/train.csv and NAME/test.csv for each standard split.",
)
@click.option(
    "--sizes",
    type=some_of(SIZES),
    default="small,medium",
    metavar=",".join(SIZES),
    help="For routes, refresh, commands and cluster.",
)
@click.option(
    "--databases",
    type=some_of(DATABASES),
    default=",".join(DATABASES),
    metavar=",".join(DATABASES),
    help="For routes, refresh, commands and untuned.",
)
@click.option(
    "--work",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default="build/benchmarks",
    help="Keeps generated data, databases and snapshots between runs.",
)
@click.option("--seconds", type=click.IntRange(1), default=2, help="Of each load under wrk.")
@click.option("--trial", is_flag=True, help="Use tiny generated data, to see that it all runs.")
def main(
    suites: tuple[str, ...],
    splits: Path,
    sizes: tuple[str, ...],
    databases: tuple[str, ...],
    work: Path,
    seconds: int,
    trial: bool,
) -> None:
    """Run these suites, or all, and print Markdown. Leave the machine otherwise idle."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that servers are stopped
    plan, failed = Plan(splits, work, sizes, databases, seconds, trial), []
    print(f"Measured on {hardware()}.")
    for suite in suites or (PLANNED if trial else SUITES):
        print(f"\n## {suite}\n", flush=True)
        started = time.perf_counter()
        try:
            run(suite, plan)
        except Exception:  # one failure should not waste the rest of a long run
            traceback.print_exc()
            failed.append(suite)
        if plan.targets:
            table(("Target", "Measured", "Wanted", "Verdict"), plan.targets)
            plan.targets.clear()
        print(f"The suite took {time.perf_counter() - started:.0f} s.", flush=True)
    if failed:
        raise click.ClickException(f"These suites failed: {', '.join(failed)}.")


def run(suite: str, plan: Plan) -> None:
    if suite in STANDALONE:
        subprocess.run([sys.executable, "-m", f"benchmarks.{suite}", plan.splits], check=True)
    else:
        import_module(f"benchmarks.{suite}").run(plan)


if __name__ == "__main__":
    main()
