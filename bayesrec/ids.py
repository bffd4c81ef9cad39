"""Ids are text, and a whole number means its digits."""

from numbers import Integral

Id = str | int


def as_text(value: object) -> str:
    """Anything else is refused, so that a missing id never becomes the user "None" or "nan"."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, Integral) and not isinstance(value, bool):
        return str(int(value))
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    raise ValueError(f"An id is text or a whole number, not {value!r}.")
