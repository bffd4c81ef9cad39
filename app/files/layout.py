"""What a user may say about a file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    """None leaves it to be found from the file."""

    scale: str | None = None
