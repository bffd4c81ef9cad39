"""How a command gets its training and test ratings."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from app.cli.options import EXISTING_FILE, gathered
from app.files.layout import Layout

if TYPE_CHECKING:
    from training.ratings import Ratings


@dataclass(frozen=True)
class Split:
    test_file: Path | None
    split_by: str | None

    def __post_init__(self) -> None:
        if self.test_file and self.split_by:
            raise click.UsageError("Give --test or --split, not both.")

    def load(self, file: Path, layout: Layout, seed: int) -> tuple[Ratings, Ratings]:
        from app.files.ratings import load_ratings
        from training.splits import split

        ratings = load_ratings(file, layout)
        if self.test_file:
            return ratings, load_ratings(self.test_file, replace(layout, scale=str(ratings.scale)))
        return split(ratings, by_time=self.split_by == "time", seed=seed)

    def __str__(self) -> str:
        if self.test_file:
            return self.test_file.name
        return "the latest tenth" if self.split_by == "time" else "a random tenth"


split_options = gathered(
    "split",
    Split,
    click.option("--test", "test_file", type=EXISTING_FILE, help="Train on FILE and test on this."),
    click.option(
        "--split",
        "split_by",
        type=click.Choice(["random", "time"]),
        help="Test on a random tenth of FILE (the default), or on its latest tenth.",
    ),
)
