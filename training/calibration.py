"""Fitting the predictive distribution (`posterior/calibration.py`) to held-out ratings."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
from scipy.optimize import minimize

from posterior.arrays import Doubles
from posterior.calibration import Calibration, Moments
from posterior.predictive import moments
from posterior.refresh import UserPosterior, refresh
from posterior.snapshot import Snapshot
from training.splits import Case, shortened

# The prior on each parameter's move from its default, in the units of `_moved`. It matters only
# when few ratings are held out.
PRIOR_SPREAD = 0.7
ERROR_WEIGHT = 4.0  # of the standardised squared error, beside the log loss
TYPICAL = np.array([1, 1, 0.5, 0.7, 3, 10, 1, 1])  # `Calibration`'s numbers, in order
NEWCOMERS, NEWCOMER_RATINGS, NEWCOMER_ANSWERS = 600, (0, 1, 2, 3, 5, 8, 13), 4


def calibrate(
    snapshot: Snapshot, cases: Sequence[Case], users: Sequence[UserPosterior]
) -> Calibration:
    """The calibration with the least log loss plus squared error on the cases' answers. Log loss
    alone would trade a little of the mean's accuracy for the shape."""
    newcomers = _newcomers(cases)
    cases = [*cases, *newcomers]
    users = [*users, *(refresh(snapshot, case.rated, case.ratings) for case in newcomers)]
    asked = [moments(snapshot.factors, u, case.asked) for u, case in zip(users, cases, strict=True)]
    scores = Moments(*np.concatenate(asked, axis=1))
    rated = Moments(*np.concatenate([user.rated for user in users], axis=1))
    histograms = np.concatenate([user.histogram for user in users])
    n_asked = [len(case.asked) for case in cases]
    answers = np.concatenate([case.answers for case in cases])
    shifts = snapshot.factors.rater_shifts[np.concatenate([case.asked for case in cases])]
    levels = snapshot.scale.level_of(answers)
    given = np.arange(len(levels)) * histograms.shape[1] + levels

    def loss(moves: Doubles) -> float:
        calibration = _moved(snapshot.likelihood.cut_points, moves)
        habits = calibration.habits(histograms, rated).repeat(n_asked, axis=0)
        pulled = scores.mean + shifts * calibration.pull(histograms).astype("f").repeat(n_asked)
        doubted = scores.factor_variance * calibration.doubt(histograms).astype("f").repeat(n_asked)
        chances = calibration.probabilities(Moments(pulled, doubted, scores.noise_variance), habits)
        errors = (chances @ snapshot.scale.levels - answers) / snapshot.likelihood.spread
        penalty = ERROR_WEIGHT * errors @ errors + moves @ moves / (2 * PRIOR_SPREAD**2)
        return float(penalty - np.log(chances.take(given)).sum()) / len(levels)

    start = np.zeros(len(TYPICAL) + len(snapshot.likelihood.cut_points))
    bounds = [(-3, 3)] * len(start)
    options = {"ftol": 1e-6, "eps": 1e-4}  # a smaller step would be lost in float32
    best = minimize(loss, start, method="L-BFGS-B", bounds=bounds, options=options)
    return _moved(snapshot.likelihood.cut_points, best.x)


def _newcomers(cases: Sequence[Case]) -> list[Case]:
    """Some users again, with short histories: a data set may have none, but a service will."""
    rng = np.random.default_rng(0)
    seasoned = [case for case in cases if len(case.rated) > max(NEWCOMER_RATINGS)][:NEWCOMERS]
    newcomers = []
    for case, n_ratings in zip(seasoned, cycle(NEWCOMER_RATINGS)):
        some = rng.permutation(len(case.asked))[:NEWCOMER_ANSWERS]
        fewer = case._replace(asked=case.asked[some], answers=case.answers[some])
        newcomers.append(shortened(rng, fewer, n_ratings))
    return newcomers


def _moved(cut_points: Doubles, moves: Doubles) -> Calibration:
    """Any vector gives a valid calibration: cut points move by a shift and by their log gaps."""
    factors, (shift,), gaps = np.split(moves, [len(TYPICAL), len(TYPICAL) + 1])
    moved = np.r_[0, np.cumsum(np.diff(cut_points) * np.exp(gaps))]
    pivot = np.abs(cut_points).argmin()
    moved += cut_points[pivot] - moved[pivot] + shift
    return Calibration(moved, *(TYPICAL * np.exp(factors)).tolist())
