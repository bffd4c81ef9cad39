"""The rating scale, and the levels that a predictive distribution is spread over."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from posterior.arrays import Doubles, Longs
from posterior.errors import InputError

MOST_LEVELS = 21
TOLERANCE = 1e-5  # of a step: float32 cannot write 0.1 exactly


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    step: float | None = None  # None: continuous

    def __post_init__(self) -> None:
        if not (-1e9 <= self.low < self.high <= 1e9):
            raise InputError(f"The scale {self} must run from a lower to a higher finite number.")
        if self.step is not None and not (
            0 < self.step <= self.high - self.low and self.contains(self.high)
        ):
            raise InputError(f"The step of the scale {self} must divide its range.")

    @classmethod
    def parse(cls, text: str) -> Scale:
        try:
            low, high, *step = (float(part) for part in text.split(":", 2))
        except ValueError:
            raise InputError(
                f"{text!r} is not a scale. Write min:max:step, such as 0.5:5:0.5, "
                "or min:max for a continuous one."
            ) from None
        return cls(low, high, *step)

    def __str__(self) -> str:
        parts = (self.low, self.high, self.step)
        return ":".join(f"{part:.12g}" for part in parts if part is not None)

    def contains(self, rating: float) -> bool:
        if not self.low <= rating <= self.high:
            return False
        if self.step is None:
            return True
        steps = (rating - self.low) / self.step
        return math.isfinite(steps) and abs(steps - round(steps)) < TOLERANCE

    def includes(self, other: Scale) -> bool:
        """Whether every rating on `other` is on this scale too."""
        ends = self.contains(other.low) and self.contains(other.high)
        if other.step is None:
            return ends and self.step is None
        return ends and self.contains(other.low + other.step)

    @property
    def liked_from(self) -> float:
        return self.low + 0.75 * (self.high - self.low)

    def check_liked_from(self, threshold: float | None) -> None:
        """With every rating liked, or none, lists would mean nothing."""
        if threshold is not None and not self.low < threshold <= self.high:
            raise InputError(
                f"Liked ratings cannot start at {threshold:g} on the scale {self}. "
                "Change BAYESREC_LIKED_FROM, or `liked_from` in Python."
            )

    @cached_property
    def levels(self) -> Doubles:
        """The scale's own values or, where there are too many, evenly spaced ones."""
        count = round((self.high - self.low) / self.step) + 1 if self.step else MOST_LEVELS
        return np.linspace(self.low, self.high, min(count, MOST_LEVELS)).round(12)

    @cached_property
    def edges(self) -> Doubles:
        """The boundaries between levels. A rating on one belongs to the level below."""
        return (self.levels[1:] + self.levels[:-1]) / 2

    @cached_property
    def spans(self) -> Doubles:
        """(2, levels): the least and the greatest rating that each level stands for."""
        lows, highs = np.r_[self.low, self.edges], np.r_[self.edges, self.high]
        if self.step:
            highs = self.low + np.floor((highs - self.low) / self.step + TOLERANCE) * self.step
            lows = np.r_[self.low, highs[:-1] + self.step]
        return np.array([lows, highs]).round(12)

    def histogram(self, ratings: ArrayLike) -> Doubles:
        return np.bincount(self.level_of(ratings), minlength=len(self.levels)).astype(np.float64)

    def level_of(self, ratings: ArrayLike) -> Longs:
        return np.searchsorted(self.edges, np.asarray(ratings))

    def share_from(self, threshold: float) -> Doubles:
        """How much of each level is a rating of `threshold` or more."""
        lows, highs = self.spans
        if not self.step:
            share: Doubles = (highs - threshold) / (highs - lows)
        else:
            above = np.floor((highs - threshold) / self.step + TOLERANCE) + 1
            share = above / (np.round((highs - lows) / self.step) + 1)
        return share.clip(0, 1)


DEFAULT_SCALE, HALF_STARS = Scale(1, 5, 1), Scale(0.5, 5, 0.5)
USUAL_SCALES = tuple(
    Scale.parse(text)
    for text in (
        *("1:5:1", "0:1:1", "0:5:1", "0.5:5:0.5", "0:5:0.5", "1:10:1", "0:10:1", "0:10:0.5"),
        *("-1:1:1", "0:100:1", "0:1", "1:5", "0:5", "0:10", "-1:1", "-10:10", "0:100"),
    )
)


def infer_scale(ratings: Iterable[float]) -> Scale:
    """Five stars if these ratings fit; else the first usual scale that they are on and reach the
    top quarter of, with no negative part that they leave empty; else the one that they span."""
    values = sorted(set(ratings))
    for stars in (DEFAULT_SCALE, HALF_STARS):
        if all(map(stars.contains, values)):
            return stars
    low, high = values[0], values[-1]
    gap = round(float(np.diff(values).min()), 6) if low < high else 0
    on_grid = gap > 0 and all(
        abs((steps := (value - low) / gap) - round(steps)) < TOLERANCE for value in values
    )
    stepped = on_grid and (high - low) / gap < MOST_LEVELS
    for scale in USUAL_SCALES:
        fills = high > scale.liked_from and (low < 0 or scale.low >= 0)
        if fills and (scale.step or not stepped) and all(map(scale.contains, values)):
            return scale
    if low == high:
        low, high = min(low, 0), max(high, 1)
    elif stepped and (low, high) == (round(low, 3), round(high, 3)):  # exact when written down
        return Scale(low, high, gap)
    return Scale(math.floor(low), math.ceil(high))
