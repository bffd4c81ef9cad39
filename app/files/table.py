"""Reading a table's columns as checked values, and keeping account of the rows that fail."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from app.files.columns import Columns, Kind, find_columns, find_header
from app.files.formats import Progress, sheets_of
from app.files.layout import Layout
from app.files.rows import Rows, Sheet, Unreadable
from posterior.errors import InputError

MOST_KEPT, MOST_SHOWN = 1_000, 10

# Turns a column's cells into values, or raises InputError. A column at a time is the quick way.
type Parser = Callable[[Sequence[str]], Sequence[Any]]


class AmbiguousError(InputError):
    """A cell that can be read in two ways. It stops the reading: the row is not at fault."""


class Fault(NamedTuple):
    line: int
    column: str | None
    reason: str

    def __str__(self) -> str:
        return f"line {self.line}{f', column {self.column}' if self.column else ''}: {self.reason}"


@dataclass
class Rejections:
    count: int = 0
    first: list[Fault] = field(default_factory=list)

    def add(self, fault: Fault) -> None:
        self.count += 1
        if len(self.first) < MOST_KEPT:
            self.first.append(fault)

    def __str__(self) -> str:
        shown = [f"  {fault}" for fault in self.first[:MOST_SHOWN]]
        more = [f"  and {self.count - MOST_SHOWN:,} more"] if self.count > MOST_SHOWN else []
        rows = "1 bad row" if self.count == 1 else f"{self.count:,} bad rows"
        return "\n".join([f"{rows}:", *shown, *more])


class Chunk(NamedTuple):
    lines: Sequence[int]
    values: dict[str, Sequence[Any]]  # by role


class Table:
    def __init__(self, path: Path, kind: Kind, layout: Layout, progress: Progress) -> None:
        self.path, self.layout, self.rejections = path, layout, Rejections()
        with self._naming_the_file():
            self.sheet = _choose(sheets_of(path, layout, progress), kind, layout)
            self.columns: Columns = find_columns(_top(self.sheet), kind, layout, self.sheet.typed)

    def read(self, parsers: dict[str, Parser]) -> Iterator[Chunk]:
        """The good rows. The others are in `rejections` by the end."""
        parsers = {role: parsers[role] for role in self.columns.positions}
        self.rejections = Rejections()
        with self._naming_the_file():
            for rows in self._data():
                chunk = self._all_at_once(rows, parsers) or self._one_by_one(rows, parsers)
                if chunk.lines:
                    yield chunk

    def column(self, role: str) -> Iterator[str]:
        """A look ahead at one column's filled cells, from the top."""
        at = self.columns.positions[role]
        return (row[at] for rows in self._data() for row in rows.cells if row[at:] > [""])

    @property
    def refusal(self) -> str | None:
        """Why the file cannot be used as it is, if it cannot."""
        if self.rejections.count and not self.layout.skip_bad_rows:
            return f"{self.path} has {self.rejections}\nMend it, or add --skip-bad-rows."
        return None

    def _data(self) -> Iterator[Rows]:
        start = self.columns.first_row
        for lines, cells in self.sheet.read():
            yield Rows(lines[start:], cells[start:])
            start = max(start - len(lines), 0)

    def _all_at_once(self, rows: Rows, parsers: dict[str, Parser]) -> Chunk | None:
        """None if any row needs a closer look."""
        _, header, width, _ = self.columns
        with suppress(ValueError):
            columns = list(zip(*rows.cells, strict=True))
            regular = len(columns) >= width and not any(map(any, columns[width:]))
            if regular and header not in rows.cells:
                at = self.columns.positions
                values = {role: parse(columns[at[role]]) for role, parse in parsers.items()}
                return Chunk(rows.lines, values)
        return None

    def _one_by_one(self, rows: Rows, parsers: dict[str, Parser]) -> Chunk:
        lines, good = [], []
        for line, row in zip(*rows, strict=True):
            if isinstance(row, Unreadable):
                self.rejections.add(Fault(line, None, row.reason))
            elif not "".join(row).strip() or row == self.columns.header:
                continue
            elif len(row) == 1:
                self.rejections.add(Fault(line, None, f"{row[0]!r:.60} is its only cell"))
            elif any(row[self.columns.width :]):
                reason = (
                    f"it has {len(row)} cells for {self.columns.width} columns; "
                    "a value that holds the separator needs quotes"
                )
                self.rejections.add(Fault(line, None, reason))
            elif values := self._parse(line, row, parsers):
                lines.append(line)
                good.append(values)
        return Chunk(lines, {role: [values[role] for values in good] for role in parsers})

    def _parse(self, line: int, row: list[str], parsers: dict[str, Parser]) -> dict[str, Any]:
        values = {}
        for role, cell in self.columns.pick(row).items():
            try:
                [values[role]] = parsers[role]([cell])
            except InputError as error:
                fault = Fault(line, self.columns.label(role), str(error))
                if isinstance(error, AmbiguousError):
                    raise InputError(f"On {fault}") from None
                self.rejections.add(fault)
                return {}
        return values

    @contextmanager
    def _naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"Cannot read {self.path}. {error}") from None


def _top(sheet: Sheet) -> list[list[str]]:
    top: list[list[str]] = []
    for rows in sheet.read():
        top += rows.cells
        if len(top) > 100:
            break
    return top


def _choose(sheets: list[Sheet], kind: Kind, layout: Layout) -> Sheet:
    """The sheet that was named, or else the only one that could be meant."""
    if len(sheets) == 1 and not (layout.sheet and sheets[0].name):
        return sheets[0]
    if layout.sheet:
        likely = [sheet for sheet in sheets if sheet.name.casefold() == layout.sheet.casefold()]
    else:
        tops = [(sheet, _top(sheet)) for sheet in sheets]
        likely = [sheet for sheet, top in tops if find_header(top, kind, layout) is not None]
        likely = likely or [sheet for sheet, top in tops if any(map(any, top))]
    if len(likely) != 1:
        names = ", ".join(repr(sheet.name) for sheet in sheets)
        raise InputError(f"Its sheets are {names}. Give --sheet the one with the {kind.noun}.")
    return likely[0]
