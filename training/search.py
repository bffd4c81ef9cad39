"""Choosing positive settings by their error on held-out ratings."""

from collections.abc import Callable, Sequence

type Settings = tuple[float, ...]
MOST_STEPS = 8  # along one setting


def descend(
    error: Callable[[Settings], float], start: Settings, ratios: Sequence[float]
) -> Settings:
    """Multiply or divide each setting in turn by its ratio, for as long as the error falls.

    `error` is asked about some settings more than once, so it should cache.
    """
    best = start
    for axis, ratio in enumerate(ratios):
        for step in (ratio, 1 / ratio):
            before = best
            for _ in range(MOST_STEPS):
                moved = (*best[:axis], best[axis] * step, *best[axis + 1 :])
                if not error(moved) < error(best):
                    break
                best = moved
            if best != before:
                break
    return best
