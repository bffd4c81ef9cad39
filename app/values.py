"""The rules for ids and times, whether they come over HTTP or from a file."""

import re
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from app import limits
from posterior.errors import InputError

# Times are kept as whole microseconds since 1970, UTC.
SECOND = 1_000_000
DAY = 86_400 * SECOND
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NAIVE_EPOCH, _MICROSECOND = datetime(1970, 1, 1), timedelta(microseconds=1)
_EARLIEST = -25_567 * DAY  # 1900-01-01
_COMPACT_DATE = re.compile(r"(19|20)\d{6}")  # 20240131; as Unix time it would be in 1970
_FORBIDDEN = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")

# User id, item id, rating and, if one was given, time.
type Rating = tuple[str, str, float, int | None]


class RatingColumns(NamedTuple):
    users: Sequence[str]
    items: Sequence[str]
    ratings: Sequence[float]
    times: Sequence[int]


def check_id(text: str) -> str:
    if not 1 <= len(text) <= limits.ID_LENGTH:
        raise InputError(f"an id must have 1 to {limits.ID_LENGTH} characters, not {len(text):,}")
    if text in (".", "..") or _FORBIDDEN.search(text):
        raise InputError("an id cannot be . or .., or hold control characters or broken Unicode")
    return text


def now() -> int:
    return time.time_ns() // 1_000


def parse_time(value: str | float) -> int:
    """Unix seconds, or ISO 8601."""
    text, moment = str(value).strip(), None
    if not (isinstance(value, str) and _COMPACT_DATE.fullmatch(text)):
        with suppress(ValueError, OverflowError):
            moment = round(float(value) * SECOND)
    if moment is None:
        try:
            moment = from_datetime(datetime.fromisoformat(text))
        except ValueError:
            raise InputError(f"{value!r:.60} is not an ISO 8601 or Unix time") from None
    return check_time(moment, value)


def check_time(moment: int, written: str | float) -> int:
    if moment > now() + DAY:
        hint = "; Unix time is in seconds" if moment > 10**11 * SECOND else ""
        raise InputError(f"{written!r:.60} is more than a day ahead{hint}")
    if moment < _EARLIEST:
        raise InputError(f"{written!r:.60} is before 1900")
    return moment


def from_datetime(moment: datetime) -> int:
    """It is in UTC unless it names a zone."""
    return (moment - (_EPOCH if moment.tzinfo else _NAIVE_EPOCH)) // _MICROSECOND


def as_datetime(moment: int) -> datetime:
    return _EPOCH + timedelta(microseconds=moment)
