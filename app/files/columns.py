"""Finding a table's header, and which column is which."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from app.files.layout import Layout
from posterior.errors import InputError

HEADER_WITHIN = 100  # rows
NO_COLUMN = "none"


class Role(NamedTuple):
    """What a column is for. `Layout` has the field `<name>_column`."""

    name: str
    usual_names: tuple[str, ...]  # groups of words, the likeliest group first
    required: bool = True
    rival: str = ""  # a name that makes all but the first group doubtful

    @property
    def option(self) -> str:
        return f"--{self.name}-column"

    def given(self, layout: Layout) -> str | None:
        column: str | None = getattr(layout, f"{self.name}_column")
        return column


class Kind(NamedTuple):
    """A kind of file."""

    noun: str
    roles: tuple[Role, ...]  # in the order of a file with no header
    is_data: Callable[[dict[str, str]], bool]  # whether a row, by role, is surely not a header
    check_order: Callable[[list[list[str]]], None]  # refuses a doubtful table with no header
    unnamed: int  # how many of the roles a file with no header is taken to have


class Columns(NamedTuple):
    positions: dict[str, int]  # by role
    header: list[str] | None
    width: int
    first_row: int  # of the data

    def label(self, role: str) -> str:
        position = self.positions[role]
        return (self.header and self.header[position]) or str(position + 1)

    @property
    def unused(self) -> list[str]:
        used = self.positions.values()
        return [name for at, name in enumerate(self.header or []) if name and at not in used]

    def pick(self, row: list[str]) -> dict[str, str]:
        return {role: row[at] if at < len(row) else "" for role, at in self.positions.items()}


def compounds(nouns: str, endings: str) -> str:
    return " ".join(noun + ending for noun in nouns.split() for ending in endings.split())


def find_header(rows: Sequence[list[str]], kind: Kind, layout: Layout) -> int | None:
    """The first row that names every required column, and at least two."""
    for at, row in enumerate(rows[:HEADER_WITHIN] if layout.header is not False else []):
        named = [role for role in kind.roles if _named(role, row, layout)]
        placed = [role for role in kind.roles if _number(role.given(layout))]
        missing = [role for role in kind.roles if role.required and role not in named + placed]
        if named and not missing and len({*named, *placed}) > 1:
            return at
    return None


def find_columns(rows: Sequence[list[str]], kind: Kind, layout: Layout, typed: bool) -> Columns:
    """From the first rows of a table. Titles and notes above the header are passed over."""
    at = 0 if typed else find_header(rows, kind, layout)
    if at is not None:
        columns = _under_header(rows[at], at, kind, layout)
        # Sorting a file can move its header down among the data.
        above = (
            number
            for number, row in enumerate(rows[:at])
            if _width(row) == columns.width and all(row) and kind.is_data(columns.pick(row))
        )
        return columns._replace(first_row=next(above, at + 1))

    least = max(2, sum(role.required for role in kind.roles))
    full = [at for at, row in enumerate(rows) if sum(map(bool, row)) >= least]
    if not full:
        raise InputError(
            f"It holds no {kind.noun}: no row has {least} filled columns. "
            "If their separator is unusual, name it with --separator."
        )
    first = rows[full[0]]
    start = next(at for at, row in enumerate(rows) if sum(map(bool, row)) > 1)
    widths = [_width(rows[at]) for at in full]
    width = max(min(max(widths), kind.unnamed), max(set(widths), key=widths.count))
    placed = {role.name: _number(role.given(layout)) for role in kind.roles}
    positions = {role: number - 1 for role, number in placed.items() if number}
    for position, role in enumerate(kind.roles[: min(width, kind.unnamed)]):
        if not role.given(layout) and position not in positions.values():
            positions[role.name] = position
    columns = Columns(positions, None, width, start)

    if layout.header is None and first == [str(number) for number in range(len(first))]:
        raise InputError(f"Is {_listed(first)} a header? Say --header or --no-header.")
    is_data = kind.is_data(columns.pick(first)) if layout.header is None else not layout.header
    if not is_data:
        return _under_header(first, full[0], kind, layout)
    for role in kind.roles:
        given, position = role.given(layout), positions.get(role.name, width)
        if position >= width and (role.required or given not in (None, NO_COLUMN)):
            raise InputError(f"It has no header, so give {role.option} a number up to {width}.")
    if not any(placed.values()):
        kind.check_order([rows[at][: _width(rows[at])] for at in full])
    return _distinct(columns)


def _under_header(header: list[str], at: int, kind: Kind, layout: Layout) -> Columns:
    positions = {}
    for role in kind.roles:
        given, number = role.given(layout), _number(role.given(layout))
        found = [number - 1] if 0 < number <= len(header) else _named(role, header, layout)
        if len(found) > 1:
            rivals = _listed([header[position] for position in found])
            raise InputError(
                f"The {role.name} could be in any of the columns {rivals}. "
                f"Give {role.option} the name or number of one."
            )
        if found:
            positions[role.name] = found[0]
        elif role.required or given not in (None, NO_COLUMN):
            raise InputError(
                f"None of its columns, {_listed(header)}, is "
                f"{repr(given) if given else f'a usual name for the {role.name}'}. Give "
                f"{role.option} a name or a number, or say --no-header if that row is data."
            )
    return _distinct(Columns(positions, header, _width(header), at + 1))


def _distinct(columns: Columns) -> Columns:
    roles: dict[int, str] = {}
    for role, position in columns.positions.items():
        if (other := roles.setdefault(position, role)) != role:
            raise InputError(
                f"Column {columns.label(role)} cannot be both the {other} and the {role}. "
                f"Give --{other}-column and --{role}-column."
            )
    return columns._replace(width=max(columns.width, max(roles) + 1))


def _named(role: Role, row: list[str], layout: Layout) -> list[int]:
    """The positions of the best names for a role."""
    given = role.given(layout)
    if given == NO_COLUMN or _number(given):
        return []
    if given in row:
        return [at for at, name in enumerate(row) if name == given]
    names = [_plain(name) for name in row]
    for rank, group in enumerate([_plain(given)] if given else role.usual_names):
        wanted = group.split()
        if any(name in wanted for name in names):
            wanted += role.rival.split() if rank else []
            return [at for at, name in enumerate(names) if name in wanted]
    return []


def _plain(name: str) -> str:
    """`User ID`, `user_id:token` and `Rating (1-5)` become `userid` and `rating`."""
    return re.sub(r"[(\[:].*|[\W_]", "", name[:100].casefold())


def _number(given: str | None) -> int:
    return int(given) if given and given.isdecimal() else 0


def _width(row: list[str]) -> int:
    return max((at + 1 for at, cell in enumerate(row) if cell), default=0)


def _listed(names: list[str]) -> str:
    return ", ".join(f"{name!r:.40}" for name in names[:30])
