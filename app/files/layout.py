"""What a user may say about a file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    """None leaves it to be found from the file. A column is a name, or a number from 1."""

    scale: str | None = None
    user_column: str | None = None
    item_column: str | None = None
    rating_column: str | None = None
    timestamp_column: str | None = None
    title_column: str | None = None
    categories_column: str | None = None
    hidden_column: str | None = None
    ids: str | None = None
    header: bool | None = None
    separator: str | None = None
    quotes: bool | None = None
    category_separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    date_format: str | None = None
    skip_bad_rows: bool = False
