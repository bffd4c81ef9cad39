"""What every format is read into: rows of text, with the lines that they came from."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import batched
from typing import Any, NamedTuple

CHUNK = 500  # rows; with more alive at once, garbage collection doubles the time of reading
# Starts each element of a cell that holds a list. No id may hold it.
ELEMENT = "\x1f"


class Rows(NamedTuple):
    lines: Sequence[int]
    cells: list[list[str]]


class Sheet(NamedTuple):
    """A table in a file. Only a workbook has more than one."""

    read: Callable[[], Iterator[Rows]]  # from the top, each time
    typed: bool = False  # the first row names the columns, and text needs no unescaping
    exported: bool = False  # as `bayesrec export` wrote it, so its ids are beyond doubt
    name: str = ""


class Unreadable(list[str]):
    """A row that could not be split into cells."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


def chunked(numbered: Iterable[tuple[int, list[str]]]) -> Iterator[Rows]:
    for chunk in batched(numbered, CHUNK, strict=False):
        yield Rows([line for line, _ in chunk], [cells for _, cells in chunk])


def as_text(value: Any) -> str:
    """A typed cell, as a CSV file would have it. The number 7.0 is the id 7."""
    if isinstance(value, str):
        return value
    if value is None or value != value:  # NaN is how data frames write a missing value
        return ""
    if isinstance(value, list | dict):
        return ELEMENT + ELEMENT.join(map(as_text, value))
    if isinstance(value, float) and abs(value) > 2**53:  # its last digits are lost: show it
        return f"{value:.16e}"
    return str(value).removesuffix(".0")
