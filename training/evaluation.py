"""A model's scores on test ratings, beside the baselines'."""

from collections.abc import Sequence
from itertools import compress, pairwise

import numpy as np

from posterior.predictive import Predictions
from posterior.recommender import Recommender
from training.answers import Answers, served_answers
from training.baselines import BiasModel, popularity_answers
from training.metrics import (
    Metrics,
    calibration_curve,
    list_metrics,
    prediction_metrics,
    spread_curve,
)
from training.ratings import Ratings
from training.splits import Case, cases

HISTORY_BOUNDS = (0, 1, 5, 20, 100, 500, np.inf)


def evaluate(recommender: Recommender, known: Ratings, test: Ratings) -> Metrics:
    """Score a model that was trained on `known`."""
    under_test = cases(known, test)
    answers = served_answers(recommender, under_test)
    return beside_baselines(answers, known, under_test, recommender.liked_from)


def beside_baselines(
    answers: Answers, known: Ratings, under_test: Sequence[Case], liked_from: float
) -> Metrics:
    baselines = {
        "bias": BiasModel.fit(known).answers(under_test, liked_from),
        "popularity": popularity_answers(known, under_test, liked_from),
    }
    return {
        **score(answers, known, under_test, liked_from),
        "baselines": {
            name: score(theirs, known, under_test, liked_from) for name, theirs in baselines.items()
        },
    }


def score(
    answers: Answers, known: Ratings, under_test: Sequence[Case], liked_from: float
) -> Metrics:
    """Every metric, overall and by how many ratings the user had, and two curves to plot."""
    actual = np.concatenate([case.answers for case in under_test])
    liked = actual >= np.float32(liked_from)
    wanted = [case.asked[case.answers >= np.float32(liked_from)] for case in under_test]
    histories = np.array([len(case.rated) for case in under_test])
    n_asked = [len(case.asked) for case in under_test]

    def among(fewest: float, too_many: float) -> Metrics | None:
        users = (fewest <= histories) & (histories < too_many)
        if not users.any():
            return None
        pairs = np.repeat(users, n_asked)
        predicted = Predictions(*(column[pairs] for column in answers.predictions))
        lists, theirs = list(compress(answers.lists, users)), list(compress(wanted, users))
        return {
            "test_users": int(users.sum()),
            "test_ratings": int(pairs.sum()),
            **prediction_metrics(predicted, actual[pairs], liked[pairs], known.scale),
            **list_metrics(lists, theirs, len(known.item_ids)),
        }

    return {
        **(among(0, np.inf) or {}),
        "by_user_ratings": [
            {"from": fewest, "to": too_many - 1 if too_many < np.inf else None, **metrics}
            for fewest, too_many in pairwise(HISTORY_BOUNDS)
            if (metrics := among(fewest, too_many))
        ],
        "p_like_curve": calibration_curve(answers.predictions.p_like, liked),
        "std_curve": spread_curve(answers.predictions, actual),
    }
