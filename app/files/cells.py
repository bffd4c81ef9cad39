"""What ratings and items have in common: ids, and text that a spreadsheet must not run."""

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import islice
from typing import Any

from app import limits
from app.files.columns import compounds
from app.files.rows import ELEMENT
from app.files.table import AmbiguousError, Parser, Table
from app.values import check_id
from posterior.errors import InputError

# An export puts an apostrophe before text that matches, and an import takes it off again.
FORMULA = r"['\t\r\n ]*[=+\-@]"
_ESCAPED = re.compile(f"'{FORMULA}")
_UNDECODED = re.compile(r"[\ud800-\udfff]")
_PLAIN = re.compile(r"[0-9A-Za-z_-]*")  # ids that need no closer look
# What data frames and spreadsheets make of ids that are whole numbers.
_FLOAT = re.compile(r"\d+[.,]0")
_GROUPED = re.compile(r"\d{1,3}([,.\s]\d{3})*")
_SCIENTIFIC = re.compile(r"\d+|\d([.,]\d+)?[eE]\+\d\d")

THINGS = (
    "item movie product book film game song track album artist anime recipe business restaurant "
    "hotel place app article video show course content listing joke beer wine"
)
THING_IDS = compounds(THINGS, "id") + " iid"
THING_CODES = compounds("item product article", "code number no sku") + " sku asin isbn isbn13 ean"
THING_NAMES = compounds(THINGS, "name title") + " name"


def each(parse: Callable[[str], Any]) -> Parser:
    """Cells repeat, so the latest are remembered."""
    remembering = lru_cache(2**15)(parse)
    return lambda cells: list(map(remembering, cells))


def read_text(cell: str, typed: bool) -> str:
    if not cell.isascii() and _UNDECODED.search(cell):
        shown = _UNDECODED.sub("?", cell)
        raise InputError(
            f"{shown!r:.60} is not UTF-8; name the file's encoding, such as --encoding cp1252"
        )
    if cell.startswith(ELEMENT):
        raise InputError(f"{cell[1:]!r:.60} is a list, a record or a spreadsheet error")
    return cell[1:] if not typed and _ESCAPED.match(cell) else cell


def ids(table: Table, role: str) -> Parser:
    """Ids are kept exactly, unless the user says that they are numbers."""
    typed, meaning = table.sheet.typed, table.layout.ids

    @cache
    def reformatted() -> bool:
        """Whether the whole column seems to have been saved as numbers."""
        sample = list(islice(table.column(role), 1_000))
        return any(
            all(map(pattern.fullmatch, sample)) for pattern in (_FLOAT, _GROUPED, _SCIENTIFIC)
        )

    def read(cell: str) -> str:
        if not cell:
            raise InputError("the id is missing")
        if table.sheet.exported or meaning == "text":
            return check_id(read_text(cell, typed))
        whole = not (typed or cell.isdigit()) and (
            _FLOAT.fullmatch(cell) or _GROUPED.fullmatch(cell)
        )
        if whole and meaning == "numbers":
            return check_id(re.sub(r"[.,]0$|\D", "", cell))
        if whole and reformatted():
            raise AmbiguousError(
                f"the id {cell!r} looks like a number that was reformatted. "
                "Add --ids numbers to keep its whole digits, or --ids text to keep it as it is."
            )
        if "+" in cell and _SCIENTIFIC.fullmatch(cell) and (meaning == "numbers" or reformatted()):
            raise AmbiguousError(
                f"the id {cell!r} looks like a number that has lost digits. "
                "Export the column as text, or add --ids text to keep it as it is."
            )
        return check_id(read_text(cell, typed))

    one_by_one = each(read)

    def read_column(cells: Sequence[str]) -> Sequence[str]:
        plain = all(cells) and _PLAIN.fullmatch("".join(cells))
        return cells if plain and max(map(len, cells)) <= limits.ID_LENGTH else one_by_one(cells)

    return read_column
