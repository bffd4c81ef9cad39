"""What a rating model must do to be trained, calibrated and served like the others."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from posterior.arrays import Floats
from posterior.factors import Factors
from posterior.likelihood import Likelihood
from training.ratings import Ratings

DRAWS = 16  # of the item side, that a snapshot keeps
type Progress = Callable[[float], None]  # told the share done; it may raise to stop the work


class Stage(NamedTuple):
    """One round of fitting. Users and items have the same numbers in every round."""

    ratings: Ratings
    held_out: Ratings | None  # to tune or stop on; None in the final round, which has them all
    user_features: Floats  # (users, features); the first is the constant 1
    item_features: Floats  # (items + 1, features); the last row is the item that nobody has rated


class Fitted(NamedTuple):
    likelihood: Likelihood
    factors: Factors
    diagnostics: dict[str, Any]  # JSON, for the manifest


class Learner(Protocol):
    def fit(self, stage: Stage, progress: Progress) -> Fitted:
        """Called with some ratings held out (unless there are too few), and then with all.

        The second call may go on from where the first stopped. It must keep the same likelihood,
        since the calibration of the first carries over.
        """


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Report one step's progress as the stretch from `start` to `end` of the whole."""
    return lambda done: progress(start + done * (end - start))
