"""The two simple models that every figure is shown beside."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from posterior.arrays import Doubles, Indices
from posterior.calibration import Calibration, Moments
from posterior.predictive import Predictions, summarise
from posterior.recommender import DEFAULT_LEVEL
from posterior.scale import Scale
from training.answers import Answers
from training.metrics import LIST_LENGTH
from training.ratings import Ratings
from training.splits import Case


class BiasModel(NamedTuple):
    """rating ~ N(mean + b_user + b_item, variance), with Gaussian priors on the biases.

    Variational EM sets the three variances, so the biases are shrunk as the data ask.
    """

    mean: float
    item_biases: Doubles  # (items + 1,)
    user_shrinkage: float  # the noise's variance over the user biases'
    variance: float
    scale: Scale

    @classmethod
    def fit(cls, ratings: Ratings, rounds: int = 10) -> BiasModel:
        mean = float(ratings.values.mean(dtype=np.float64))
        residuals = ratings.values - np.float32(mean)
        floor = 1e-6 * (ratings.scale.high - ratings.scale.low) ** 2
        variance = float(residuals.var()) + floor
        sides = (ratings.items, ratings.users)
        sizes = (len(ratings.item_ids) + 1, len(ratings.user_ids))
        counts = [np.bincount(rows, minlength=n) for rows, n in zip(sides, sizes, strict=True)]
        biases, shrinkages = [np.zeros(size) for size in sizes], [5.0, 5.0]
        for _ in range(rounds):
            doubt = 0.0
            for side, rows in enumerate(sides):
                sums = np.bincount(rows, residuals, sizes[side]) + counts[side] * biases[side]
                evidence = counts[side] + shrinkages[side]
                residuals -= (sums / evidence - biases[side]).astype(np.float32)[rows]
                biases[side] = sums / evidence
                shrinkages[side] = variance / np.mean(biases[side] ** 2 + variance / evidence)
                doubt += variance * (counts[side] / evidence).sum()
            variance = float(np.mean(residuals**2) + doubt / len(residuals)) + floor
        return cls(mean, biases[0], shrinkages[1], variance, ratings.scale)

    def answers(self, cases: Sequence[Case], liked_from: float) -> Answers:
        """Its lists are by predicted rating."""
        means, variances = [], []
        for case in cases:
            evidence = len(case.rated) + self.user_shrinkage
            bias = (case.ratings - self.mean - self.item_biases[case.rated]).sum() / evidence
            means.append(self.mean + bias + self.item_biases[case.asked])
            variances.append(np.full(len(case.asked), self.variance / evidence))
        predicted = gaussian_predictions(
            np.concatenate(means), np.concatenate(variances), self.variance, self.scale, liked_from
        )
        return Answers(predicted, _fixed_lists(self.item_biases[:-1], cases))


def gaussian_predictions(
    means: Doubles, model_variances: Doubles, noise_variance: float, scale: Scale, liked_from: float
) -> Predictions:
    """For a model that predicts a Gaussian in the ratings' own unit."""
    noise = np.full(len(means), noise_variance, np.float32)
    scores = Moments(means.astype(np.float32), model_variances.astype(np.float32), noise)
    distribution = Calibration(scale.edges).probabilities(scores, np.ones((1, len(scale.levels))))
    predicted = summarise(distribution, scores, scale, scale.share_from(liked_from), DEFAULT_LEVEL)
    return predicted._replace(rating=means.clip(scale.low, scale.high))


def popularity_answers(ratings: Ratings, cases: Sequence[Case], liked_from: float) -> Answers:
    """Nothing personal: the most rated items, and for any pair the histogram of all ratings."""
    scale, n_asked = ratings.scale, sum(len(case.asked) for case in cases)
    histogram = scale.histogram(ratings.values) + 0.5
    distribution = np.tile(histogram / histogram.sum(), (n_asked, 1))
    zeros = np.zeros(n_asked, np.float32)
    certain = Moments(zeros, zeros, zeros + 1)
    predicted = summarise(distribution, certain, scale, scale.share_from(liked_from), DEFAULT_LEVEL)
    counts = np.bincount(ratings.items, minlength=len(ratings.item_ids))
    return Answers(predicted, _fixed_lists(counts.astype(float), cases))


def _fixed_lists(scores: Doubles, cases: Sequence[Case]) -> list[Indices]:
    """One order for everyone, less what each has rated."""
    order = np.argsort(-scores, kind="stable").astype(np.int32)
    rated, lists = np.zeros(len(order), np.bool_), []
    for case in cases:
        head = order[: LIST_LENGTH + len(case.rated)]
        rated[case.rated] = True
        lists.append(head[~rated[head]][:LIST_LENGTH])
        rated[case.rated] = False
    return lists
