"""Reading a file of items."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from app import limits
from app.files import cells
from app.files.columns import Kind, Role, compounds
from app.files.formats import Progress
from app.files.layout import Layout
from app.files.rows import ELEMENT
from app.files.table import Parser, Table
from posterior.errors import InputError

NO_CATEGORIES = ("(no genres listed)", r"\N")  # as MovieLens and IMDb write it
FLAGS = {"": None} | dict.fromkeys(("true", "t", "yes", "y", "1"), True)
FLAGS |= dict.fromkeys(("false", "f", "no", "n", "0"), False)
_GROUPS = "categories genres tags category genre"


def _check_order(rows: list[list[str]]) -> None:
    if 2 * sum(len(row) > 3 for row in rows) > len(rows):
        raise InputError(
            "It has no header, and more columns than id, title and categories. Give a number "
            "to --item-column and --title-column, and a number or `none` to --categories-column."
        )


ITEMS = Kind(
    "items",
    (
        # Beside `id`, `album_id` may be the item's own, or that of what it belongs to.
        Role(
            "item", ("itemid", cells.THING_IDS, cells.THING_CODES + " id", cells.THINGS), rival="id"
        ),
        Role("title", ("title", cells.THING_NAMES), required=False),
        Role(
            "categories",
            (*_GROUPS.split(), compounds(cells.THINGS, _GROUPS) + " categoryname department"),
            required=False,
        ),
        Role("hidden", ("hidden ishidden",), required=False),
    ),
    is_data=lambda row: bool(re.search(r"\d", row.get("item", ""))),
    check_order=_check_order,
    unnamed=3,
)


class ItemsFile:
    def __init__(self, path: Path, layout: Layout, progress: Progress = lambda _: None) -> None:
        self.table = table = Table(path, ITEMS, layout, progress)
        if len(table.columns.positions) < 2:
            raise InputError(
                f"{path} has ids, but no column with a usual name for titles or categories. "
                "Name one with --title-column or --categories-column."
            )

    def read(self) -> Iterator[list[dict[str, Any]]]:
        """Changes for `app.store.items.put`. An empty cell leaves its field as it is."""
        parsers: dict[str, Parser] = {
            "item": cells.ids(self.table, "item"),
            "title": lambda column: list(map(self._title, column)),
            "categories": cells.each(self._categories),
            "hidden": cells.each(_flag),
        }
        for _, values in self.table.read(parsers):
            fields = ["item_id" if role == "item" else role for role in values]
            yield [
                {name: value for name, value in zip(fields, row, strict=True) if value is not None}
                for row in zip(*values.values(), strict=True)
            ]

    def _title(self, cell: str) -> str | None:
        return self._text(cell, "a title", limits.TITLE_LENGTH) or None

    def _categories(self, cell: str) -> list[str] | None:
        if not cell:
            return None
        names = [] if cell in NO_CATEGORIES else filter(None, map(str.strip, self._split(cell)))
        distinct = {self._text(name, "a category", limits.CATEGORY_LENGTH): 0 for name in names}
        if len(distinct) > limits.CATEGORIES:
            raise InputError(f"an item may have {limits.CATEGORIES} categories at most")
        return list(distinct)

    def _split(self, cell: str) -> list[str]:
        if cell.startswith(ELEMENT):
            return cell.split(ELEMENT)
        if cell.startswith("["):  # a list, as JSON or Python writes it
            with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
                if all(isinstance(name, str | int) for name in ast.literal_eval(cell)):
                    return list(map(str, ast.literal_eval(cell)))
        return cell.split(self.category_separator)

    @cached_property
    def category_separator(self) -> str:
        """A comma counts only under a plural name: the category "Home, garden" is one."""
        if self.table.layout.category_separator:
            return self.table.layout.category_separator
        for separator in "|;":
            if any(separator in cell for cell in self.table.column("categories")):
                return separator
        return "," if self.table.columns.label("categories").lower().endswith("s") else "|"

    def _text(self, cell: str, what: str, most: int) -> str:
        text = cells.read_text(cell, self.table.sheet.typed)
        if len(text) > most:
            raise InputError(f"{what} may have {most:,} characters at most, not {len(text):,}")
        if "\0" in text:
            raise InputError(f"{what} cannot hold the character NUL")
        return text


def _flag(cell: str) -> bool | None:
    if cell.lower() not in FLAGS:
        raise InputError(f"{cell!r:.60} is neither true nor false")
    return FLAGS[cell.lower()]
