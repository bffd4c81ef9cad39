"""A file of ratings in memory, for training without a database."""

import sys
from collections.abc import Iterator
from pathlib import Path

from app.files.layout import Layout
from app.files.ratings_file import RatingsFile
from app.values import RatingColumns
from posterior.errors import InputError
from posterior.scale import Scale
from training.ratings import Ratings


def load_ratings(path: Path, layout: Layout) -> Ratings:
    given = Scale.parse(layout.scale) if layout.scale else None
    file = RatingsFile(path, layout, given)

    def checked() -> Iterator[RatingColumns]:
        yield from file.read()
        if refusal := file.table.refusal:
            raise InputError(refusal)
        if file.table.rejections.count:
            print(f"Skipped {file.table.rejections}", file=sys.stderr)
        if not file.good_rows:
            raise InputError(f"{path} holds no ratings.")
        file.scale()  # stray values stop it here

    return Ratings.from_columns(checked(), given)
