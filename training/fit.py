"""Ratings in, snapshot out: the same steps for every model.

1. Hold some ratings out. Fit exposure and the rating model on the rest.
2. On the held-out ratings, through the serving code: calibrate, tune the lists, and score.
3. Go on with all the ratings, and keep that model with the calibration and scores of step 2.
"""

import time
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import NamedTuple

from posterior.calibration import Calibration
from posterior.exposure import Exposure, FeatureMap
from posterior.recommender import Recommender
from posterior.refresh import refresh
from posterior.snapshot import Snapshot
from training.answers import served_answers
from training.calibration import calibrate
from training.evaluation import beside_baselines
from training.exposure import Als, Embeddings
from training.learner import Learner, Progress, Stage, part_of
from training.list_tuning import (
    DEFAULT_POPULARITY_WEIGHT,
    DEFAULT_POWER,
    default_embeddings,
    tune_embeddings,
    tune_mixture,
)
from training.metrics import Metrics
from training.models import learner_for
from training.options import Options
from training.ratings import Ratings
from training.splits import Case, cases, hold_out
from training.workers import Workers, open_workers

ROUNDS_TO_ADAPT = 3  # of ALS, once the held-out ratings are back


class Trial(NamedTuple):
    """What steps 1 and 2 hand on."""

    calibration: Calibration
    exposure: Exposure
    regularisation: float  # the exposure model's λ
    metrics: Metrics


def fit(
    ratings: Ratings,
    options: Options | None = None,
    progress: Progress = lambda _: None,
    liked_from: float | None = None,
    ray_address: str | None = None,
) -> Snapshot:
    options, started = options or Options(), time.perf_counter()
    ratings.scale.check_liked_from(liked_from)
    with open_workers(options.threads, ray_address) as workers:
        learner = learner_for(options, workers)
        trial = _try_out(
            ratings, options.seed, learner, workers, part_of(progress, 0, 0.5), liked_from
        )
        als = Als(ratings, workers)
        if trial is None:
            embeddings = default_embeddings(als, options.seed)
        else:
            embeddings = als.fit(trial.exposure.embeddings, trial.regularisation, ROUNDS_TO_ADAPT)
        snapshot = _fit_stage(ratings, None, als, embeddings, learner, part_of(progress, 0.5, 1))

    if trial is not None:
        exposure = als.exposure(embeddings, trial.exposure.popularity_weight, trial.exposure.power)
        snapshot = replace(snapshot, calibration=trial.calibration, exposure=exposure)
    lists = {
        "regularisation": round(embeddings.regularisation, 2),
        "popularity_weight": snapshot.exposure.popularity_weight,
        "exposure_power": snapshot.exposure.power,
    }
    report = {
        "options": asdict(options),
        "trained_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "seconds": round(time.perf_counter() - started, 2),
        "ratings": len(ratings),
        "users": len(ratings.user_ids),
        "items": len(ratings.item_ids),
        "calibrated": trial is not None,
        "metrics": trial.metrics if trial else None,
        "diagnostics": snapshot.report["diagnostics"] | {"lists": lists},
    }
    return replace(snapshot, report=report)


def _try_out(
    ratings: Ratings,
    seed: int,
    learner: Learner,
    workers: Workers,
    progress: Progress,
    liked_from: float | None,
) -> Trial | None:
    """Steps 1 and 2, if there are enough ratings."""
    if (parts := hold_out(replace(ratings, times=None), seed)) is None:
        return None
    kept, held_out = parts
    under_test, als = cases(kept, held_out), Als(kept, workers)
    embeddings = tune_embeddings(als, kept, held_out, seed)
    snapshot = _fit_stage(kept, held_out, als, embeddings, learner, part_of(progress, 0.2, 0.8))
    tuned, metrics = _tune_and_score(snapshot, kept, under_test, liked_from)
    return Trial(tuned.calibration, tuned.exposure, embeddings.regularisation, metrics)


def _fit_stage(
    ratings: Ratings,
    held_out: Ratings | None,
    als: Als,
    embeddings: Embeddings,
    learner: Learner,
    progress: Progress,
) -> Snapshot:
    users, items = (embeddings.users, als.user_counts), (embeddings.items, als.item_counts)
    user_features = FeatureMap.fit(*users)
    stage = Stage(ratings, held_out, user_features(*users), FeatureMap.fit(*items)(*items))
    likelihood, factors, diagnostics = learner.fit(stage, progress)
    return Snapshot(
        list(ratings.item_ids),
        ratings.scale,
        likelihood,
        factors,
        als.exposure(embeddings, DEFAULT_POPULARITY_WEIGHT, DEFAULT_POWER),
        user_features,
        Calibration(likelihood.cut_points),
        {"diagnostics": diagnostics},
    )


def _tune_and_score(
    snapshot: Snapshot, kept: Ratings, under_test: list[Case], liked_from: float | None
) -> tuple[Snapshot, Metrics]:
    users = [refresh(snapshot, case.rated, case.ratings) for case in under_test]
    calibration = calibrate(snapshot, under_test, users)
    users = [user.recalibrated(calibration) for user in users]
    snapshot = replace(snapshot, calibration=calibration)
    snapshot = replace(
        snapshot, exposure=tune_mixture(Recommender(snapshot, liked_from), under_test, users)
    )

    recommender = Recommender(snapshot, liked_from)
    answers = served_answers(recommender, under_test, users)
    return snapshot, beside_baselines(answers, kept, under_test, recommender.liked_from)
