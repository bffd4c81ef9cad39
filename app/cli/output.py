"""What commands show."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Gives a function to tell the share done. The bar shows only on a terminal."""
    from tqdm import tqdm

    shape = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with tqdm(total=1.0, desc=label, bar_format=shape, disable=None, leave=False) as bar:
        yield lambda done: bar.update(min(done, 1) - bar.n)


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """The first column is set to the left and the others to the right."""
    cells = [list(header), *([_cell(value) for value in row] for row in rows)]
    first, *others = (max(map(len, column)) for column in zip(*cells, strict=True))
    for name, *values in cells:
        click.echo(
            "  ".join([name.ljust(first), *map(str.rjust, values, others, strict=True)]).rstrip()
        )


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4f}"
    if isinstance(value, int):
        return f"{value:,}"
    return "-" if value is None else str(value)


def describe_training(report: dict[str, Any]) -> str:
    text = (
        f"Trained {report['options']['model']} on {report['ratings']:,} ratings "
        f"({report['users']:,} users, {report['items']:,} items) in {report['seconds']:.1f} s."
    )
    if not (metrics := report["metrics"]):
        return f"{text} There were too few to hold any out, so it is not calibrated."
    bias = metrics["baselines"]["bias"]["rmse"]
    return f"{text} Held-out RMSE {metrics['rmse']:.4f}; a bias model's is {bias:.4f}."
