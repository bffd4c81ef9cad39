"""What ratings and items have in common: ids, and text that a spreadsheet must not run."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from app.files.columns import compounds
from app.files.rows import ELEMENT
from app.files.table import Parser
from app.values import check_id
from posterior.errors import InputError

# An export puts an apostrophe before text that matches, and an import takes it off again.
FORMULA = r"['\t\r\n ]*[=+\-@]"
_ESCAPED = re.compile(f"'{FORMULA}")
_UNDECODED = re.compile(r"[\ud800-\udfff]")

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


def ids(typed: bool) -> Parser:
    def read(cell: str) -> str:
        if not cell:
            raise InputError("the id is missing")
        return check_id(read_text(cell, typed))

    return each(read)
