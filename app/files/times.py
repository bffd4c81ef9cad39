"""A column of times, in the spellings that files have."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cached_property
from itertools import islice

from app.files.table import AmbiguousError
from app.values import SECOND, check_time, from_datetime
from posterior.errors import InputError

NAMED_FORMATS = ("day-first", "month-first", "unix", "excel")
MISSING = frozenset(("", "na", "n/a", "nan", "nat", "null", "none", r"\n", "-"))
EXCEL_EPOCH = datetime(1899, 12, 30)
MONTHS = "january february march april may june july august september october november december"

_MONTH = {name[:n]: at for at, name in enumerate(MONTHS.split(), 1) for n in (3, 4, len(name))}
_NUMBER = re.compile(r"-?\d{1,20}([.,]\d+)?(e\+?\d\d?)?", re.I)
_COMPACT = re.compile(r"((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)(\d{4}|\d{6})?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/. ])(\d\d?)\2(\d{4}|\d\d)\b")
_CLOCK = re.compile(
    r"t?(\d\d?):(\d\d)(:\d\d(?:[.,]\d+)?)?\s*(?:([ap])\.?m\.?)?\s*"
    r"(?:z|utc|gmt)?\s*([+-]\d\d(?::?\d\d)?\b)?"
)
_FILLER = re.compile(r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|\bat\b|(?<=\d)(?:st|nd|rd|th)\b")


class Times:
    """Where one cell cannot say how it is meant, the rest of its column is asked."""

    def __init__(self, date_format: str | None, column: Callable[[], Iterator[str]]) -> None:
        if date_format and date_format not in NAMED_FORMATS and "%" not in date_format:
            raise InputError(
                f"--date-format is one of {', '.join(NAMED_FORMATS)}, or a pattern "
                "such as '%y/%m/%d %H:%M'."
            )
        self._format, self._column = date_format or "", column

    def __call__(self, cells: Sequence[str]) -> Sequence[int | None]:
        if len(cells) > 1 and "%" not in self._format:
            with suppress(ValueError):
                return self._uniform(cells)
        return [self._one(cell.strip()) for cell in cells]

    def _uniform(self, cells: Sequence[str]) -> list[int]:
        """The quick way, for a column that is all Unix seconds or all ISO 8601."""
        if cells[0].isdigit() and self._numbers == "unix":
            moments = [seconds * SECOND for seconds in map(int, cells)]
        elif all(cell[4:5] == "-" for cell in cells):
            moments = list(map(from_datetime, map(datetime.fromisoformat, cells)))
        else:
            raise ValueError
        check_time(min(moments), "")
        check_time(max(moments), "")
        return moments

    def _one(self, cell: str) -> int | None:
        if cell.lower() in MISSING:
            return None
        try:
            if "%" in self._format:
                moment = from_datetime(datetime.strptime(cell, self._format))
            elif _NUMBER.fullmatch(cell):
                moment = self._from_number(cell)
            else:
                moment = from_datetime(self._from_words(cell))
        except AmbiguousError:
            raise
        except ValueError, OverflowError:
            raise InputError(
                f"{cell!r:.60} is not a date or time in a known form; see --date-format"
            ) from None
        return check_time(moment, cell)

    def _from_number(self, cell: str) -> int:
        number = float(cell.replace(",", "."))
        if self._numbers == "doubtful":
            raise AmbiguousError(
                f"{cell} may be a spreadsheet's day number or Unix seconds. "
                "Add --date-format excel or --date-format unix."
            )
        if self._numbers == "years":
            raise AmbiguousError(
                f"{cell} may be a year or Unix seconds. Add --date-format %Y or --date-format unix."
            )
        if self._numbers == "excel":
            return from_datetime(EXCEL_EPOCH + timedelta(seconds=round(number * 86_400)))
        if self._numbers == "compact":
            return from_datetime(datetime.fromisoformat(f"{cell[:8]}T{cell[8:] or '00'}"))
        # Seconds, unless that would be past the year 5000: then milli-, micro- or nanoseconds.
        for per_second in (1, 10**3, 10**6, 10**9):
            if abs(number) < 1e11 * per_second:
                break
        if cell.isdigit():
            return int(cell) * SECOND // per_second
        return round(number * SECOND / per_second)

    def _from_words(self, cell: str) -> datetime:
        with suppress(ValueError):
            return datetime.fromisoformat(cell)
        text, clock = cell.lower(), "00:00"
        if found := _CLOCK.search(text):
            hour, minute, second, half, zone = found.groups("")
            if half and not 1 <= int(hour) <= 12:
                raise ValueError
            hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
            clock = f"{hours:02}:{minute}{second}{zone}"
            text = f"{text[: found.start()]} {text[found.end() :]}"
        year, month, day = self._date(_FILLER.sub(" ", text).strip(" ,"))
        return datetime.fromisoformat(f"{year:04}-{month:02}-{day:02}T{clock}")

    def _date(self, text: str) -> tuple[int, int, int]:
        first, second, year = re.findall(r"[^-/.,\s]+", text)
        if len(first) == 4 and first.isdigit():
            year, month, day = first, second, year
        elif first in _MONTH or (second not in _MONTH and not self._is_day_first(text)):
            month, day = first, second
        else:
            day, month = first, second
        if len(year) == 2:
            year = str(datetime.strptime(year, "%y").year)
        return int(year), _MONTH.get(month) or int(month), int(day)

    def _is_day_first(self, text: str) -> bool:
        if not (date := _YEAR_LAST.fullmatch(text)):
            raise ValueError
        if self._format in ("day-first", "month-first"):
            return self._format == "day-first"
        if date[2] == "." or int(date[1]) == int(date[3]):
            return True
        if len(self._orders) != 1:
            raise AmbiguousError(
                f"{text} may have the day or the month first, and the other dates "
                f"{'disagree' if self._orders else 'do not tell'}. "
                "Add --date-format day-first or --date-format month-first."
            )
        return self._orders == {"day-first"}

    @cached_property
    def _orders(self) -> set[str]:
        """Those that some date in the column proves."""
        orders = set()
        for date in filter(None, map(_YEAR_LAST.search, self._column())):
            first, second = int(date[1]), int(date[3])
            whole = not date.string[: date.start()][-1:].isdigit()
            if whole and min(first, second) <= 12 < max(first, second):
                orders.add("day-first" if first > 12 else "month-first")
        return orders

    @cached_property
    def _numbers(self) -> str:
        """What the column's numbers are, to judge by the first of them."""
        if self._format in ("unix", "excel"):
            return self._format
        sample = list(islice(filter(_NUMBER.fullmatch, self._column()), 1_000))
        if 2 * sum(bool(_COMPACT.fullmatch(cell)) for cell in sample) > len(sample):
            return "compact"  # 20240131
        numbers = [float(cell.replace(",", ".")) for cell in sample]
        for kind, low, high in (("doubtful", 25_000, 60_000), ("years", 1_900, 2_100)):
            if 2 * sum(low < number < high for number in numbers) > len(sample):
                return kind
        return "unix"
