"""Timing the default model's sweeps, apart from the rest of training."""

import time

import numpy as np

from posterior.exposure import WIDTH
from training.learner import Stage
from training.models import learner_for
from training.options import Options
from training.ratings import Ratings
from training.workers import Workers


def sweep_milliseconds(ratings: Ratings, workers: Workers, sweeps: int) -> float:
    """The median. Random features stand in for the exposure embeddings, and cost the same."""
    rng, ends = np.random.default_rng(0), []
    users, items = (
        rng.standard_normal((rows, WIDTH + 1), np.float32)
        for rows in (len(ratings.user_ids), len(ratings.item_ids) + 1)
    )
    users[:, 0] = items[:, 0] = 1
    learner = learner_for(Options(sweeps=sweeps), workers)
    learner.fit(Stage(ratings, None, users, items), lambda _: ends.append(time.perf_counter()))
    return 1000 * float(np.median(np.diff(ends)))
