"""The rules for ids and times, whether they come over HTTP or from a file."""

import re
import time
from datetime import UTC, datetime, timedelta

from app import limits
from posterior.errors import InputError

# Times are kept as whole microseconds since 1970, UTC.
SECOND = 1_000_000
DAY = 86_400 * SECOND
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EARLIEST = -70 * 365 * DAY
_FORBIDDEN = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")

# User id, item id, rating and, if one was given, time.
Rating = tuple[str, str, float, int | None]


def check_id(text: str) -> str:
    if not 1 <= len(text) <= limits.ID_LENGTH:
        raise InputError(f"an id must have 1 to {limits.ID_LENGTH} characters, not {len(text):,}")
    if text in (".", "..") or _FORBIDDEN.search(text):
        raise InputError("an id cannot be . or .., or hold control characters or broken Unicode")
    return text


def now() -> int:
    return time.time_ns() // 1_000


def parse_time(value: str | float) -> int:
    """Unix seconds, or ISO 8601, which is UTC unless it names a zone."""
    try:
        moment = round(float(value) * SECOND)
    except (ValueError, OverflowError):
        try:
            parsed = datetime.fromisoformat(str(value).strip())
        except ValueError:
            raise InputError(f"{value!r:.60} is not an ISO 8601 or Unix time") from None
        moment = (parsed.replace(tzinfo=parsed.tzinfo or UTC) - _EPOCH) // timedelta(microseconds=1)
    if moment > now() + DAY:
        raise InputError(f"{value!r:.60} is more than a day ahead; Unix time is in seconds")
    if moment < _EARLIEST:
        raise InputError(f"{value!r:.60} is before 1900")
    return moment


def as_datetime(moment: int) -> datetime:
    return _EPOCH + timedelta(microseconds=moment)
