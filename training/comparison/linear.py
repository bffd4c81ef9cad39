"""Linear factorisation: the standardised rating is p · q, with a ridge and no biases."""

import numpy as np

from posterior.arrays import Floats, Indices
from training.comparison.regressor import Regression, Tuning
from training.learner import Progress
from training.least_squares import DEFAULT_SWEEPS, RANKS, Choice, LeastSquares
from training.options import Options
from training.ratings import Ratings
from training.workers import threads

FIRST_RIDGES = (0.5,)


def linear(
    options: Options, ratings: Ratings, tuning: Tuning | None, progress: Progress
) -> Regression:
    choice, error = Choice(RANKS[0], FIRST_RIDGES), None
    with threads(options.threads) as workers:
        if tuning:
            trial = LeastSquares(tuning.kept, workers, DEFAULT_SWEEPS, options.seed)
            choice, error = trial.tune(RANKS, FIRST_RIDGES, tuning.held_out, progress)
        problem = LeastSquares(ratings, workers, DEFAULT_SWEEPS, options.seed)
        vectors, designs = problem.solve(choice)
    vectors = np.vstack([vectors, np.zeros_like(vectors[0])])

    def predict(users: Indices, items: Indices) -> Floats:
        dots: Floats = np.einsum("nk,nk->n", vectors[users], designs[items])
        return dots

    ridge = round(float(problem.diagonal(choice)[0]), 3)
    return Regression(predict, error, {"rank": choice.rank, "factor_ridge": ridge})
