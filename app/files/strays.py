"""Inferring a file's scale, unless a few stray values would decide it."""

from collections import Counter
from collections.abc import Sequence

from posterior.errors import InputError
from posterior.scale import USUAL_SCALES, Scale, infer_scale

MOST_EXACT = 5_000  # distinct ratings; past that the scale is continuous, and they are rounded
MOST_NAMED = 10
LARGEST_INFERRED = 1_000
# Where marks are out of ten, a zero is allowed and rare.
_OUT_OF_TEN = Scale(1, 10, 1), Scale(0, 10, 1)


class Tally:
    """How often each rating occurs, and on which lines first, in bounded memory."""

    def __init__(self) -> None:
        self._counts: Counter[float] = Counter()
        self._lines: dict[float, list[int]] = {}

    def add(self, lines: Sequence[int], ratings: Sequence[float]) -> None:
        if len(self._counts) > MOST_EXACT:
            low, high = min(self._counts), max(self._counts)
            ratings = [
                min(max(float(f"{each:.3g}"), low), high) if low <= each <= high else each
                for each in ratings
            ]
        counts = Counter(ratings)
        self._counts.update(counts)
        if new := {each for each in counts if len(self._lines.get(each, ())) < MOST_NAMED}:
            for line, rating in zip(lines, ratings, strict=True):
                if rating in new and len(named := self._lines.setdefault(rating, [])) < MOST_NAMED:
                    named.append(line)

    def scale(self) -> Scale:
        beyond = [rating for rating in self._counts if abs(rating) > LARGEST_INFERRED]
        whole = None if beyond else infer_scale(self._counts)
        for core in (*USUAL_SCALES, *self._without_the_ends()):
            strays = [rating for rating in self._counts if not core.contains(rating)]
            if strays and (core, whole) != _OUT_OF_TEN and self._are_strays(strays, core):
                keep = f", or --scale {whole} to keep them" if whole else ""
                raise InputError(
                    f"Nearly all ratings are on the scale {core}, but not {self._named(strays)}. "
                    f"Mend them, or add --scale {core} --skip-bad-rows to leave them out{keep}."
                )
        if whole is None:
            raise InputError(
                f"These do not look like ratings: {self._named(beyond)}. Name the right column "
                "with --rating-column, or their scale with --scale."
            )
        return whole

    def _without_the_ends(self) -> list[Scale]:
        """For a scale that is not a usual one: what is left when up to 1% goes from each end."""
        ratings = sorted(each for each in self._counts if abs(each) <= LARGEST_INFERRED)
        for end in (0, -1):
            spare = self._counts.total() / 100
            while ratings and (spare := spare - self._counts[ratings[end]]) >= 0:
                ratings.pop(end)
        if len(ratings) < 2:
            return []
        reach = ratings[-1] - ratings[0]
        near = (each for each in self._counts if ratings[0] - reach <= each <= ratings[-1] + reach)
        return [infer_scale(near)]

    def _are_strays(self, strays: list[float], core: Scale) -> bool:
        """The farther off they are, the more of them there may be."""
        total, count = self._counts.total(), sum(self._counts[rating] for rating in strays)
        distance = min(max(core.low - rating, rating - core.high) for rating in strays)
        few = total / 100
        if distance > 0:
            few = max(few, min(3, total / 10))
        if distance > core.high - core.low:
            few = total / 5
        rest = self._counts.keys() - set(strays)
        return count <= few and infer_scale(rest) == core

    def _named(self, ratings: list[float]) -> str:
        found = sorted((line, rating) for rating in ratings for line in self._lines[rating])
        named = [f"{rating:.12g} on line {line}" for line, rating in found[:MOST_NAMED]]
        more = sum(self._counts[rating] for rating in ratings) - len(named)
        return ", ".join(named) + (f" and {more:,} more" if more else "")
