"""Fitting the predictive distribution (`posterior/calibration.py`) to held-out ratings."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from posterior.arrays import Doubles
from posterior.calibration import Calibration, Moments
from posterior.predictive import moments
from posterior.refresh import UserPosterior
from posterior.snapshot import Snapshot
from training.splits import Case

# The prior on each parameter's move from its default, in the units of `_moved`. It matters only
# when few ratings are held out.
PRIOR_SPREAD = 0.7


def calibrate(
    snapshot: Snapshot, cases: Sequence[Case], users: Sequence[UserPosterior]
) -> Calibration:
    """The calibration with the least log loss plus squared error on the cases' answers. Log loss
    alone would trade a little of the mean's accuracy for the shape."""
    asked = [moments(snapshot.factors, u, case.asked) for u, case in zip(users, cases, strict=True)]
    scores = Moments(*np.concatenate(asked, axis=1))
    rated = Moments(*np.concatenate([user.rated for user in users], axis=1))
    histograms = np.concatenate([user.histogram for user in users])
    n_asked = [len(case.asked) for case in cases]
    answers = np.concatenate([case.answers for case in cases])
    levels = snapshot.scale.level_of(answers)
    given = np.arange(len(levels)) * histograms.shape[1] + levels

    def loss(moves: Doubles) -> float:
        calibration = _moved(snapshot.likelihood.cut_points, moves)
        habits = calibration.habits(histograms, rated).repeat(n_asked, axis=0)
        chances = calibration.probabilities(scores, habits)
        errors = (chances @ snapshot.scale.levels - answers) / snapshot.likelihood.spread
        penalty = errors @ errors + moves @ moves / (2 * PRIOR_SPREAD**2)
        return float(penalty - np.log(chances.take(given)).sum()) / len(levels)

    start = np.zeros(5 + len(snapshot.likelihood.cut_points))
    bounds = [(-3, 3)] * len(start)
    best = minimize(loss, start, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-6})
    return _moved(snapshot.likelihood.cut_points, best.x)


def _moved(cut_points: Doubles, moves: Doubles) -> Calibration:
    """Any vector gives a valid calibration: cut points move by a shift and by their log gaps."""
    spread, factor_weight, power, habit_power, smoothing = np.exp(moves[:5]).tolist()
    moved = np.r_[0, np.cumsum(np.diff(cut_points) * np.exp(moves[6:]))]
    pivot = np.abs(cut_points).argmin()
    moved += cut_points[pivot] - moved[pivot] + moves[5]
    return Calibration(moved, spread, factor_weight, power / 2, habit_power * 0.7, smoothing * 3)
