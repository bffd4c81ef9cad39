"""Scores for predictions and for lists. Every result is plain JSON."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from posterior.arrays import Doubles, Floats, Indices, Mask
from posterior.predictive import Predictions
from posterior.scale import Scale

LIST_LENGTH = 10
BINS = 10
type Metrics = dict[str, Any]


def prediction_metrics(
    predicted: Predictions, actual: Floats, liked: Mask, scale: Scale
) -> Metrics:
    errors = np.abs(predicted.rating - actual)
    chances = predicted.distribution[np.arange(len(actual)), scale.level_of(actual)]
    covered = (predicted.low.astype("f") <= actual) & (actual <= predicted.high.astype("f"))
    like_curve = calibration_curve(predicted.p_like, liked)
    gaps = sum(point["count"] * abs(point["stated"] - point["observed"]) for point in like_curve)
    varies = np.ptp(predicted.std) > 0 and np.ptp(errors) > 0
    return {
        "rmse": float(np.sqrt(np.mean(errors**2))),
        "mae": float(errors.mean()),
        "log_loss": float(-np.log(chances).mean()),
        "interval_coverage": float(covered.mean()),
        "interval_probability": float(predicted.probability.mean()),
        "p_like_calibration_error": gaps / len(actual),
        "std_error_correlation": float(np.corrcoef(predicted.std, errors)[0, 1])
        if varies
        else None,
    }


def calibration_curve(p_like: Doubles, liked: Mask) -> list[Metrics]:
    """In each tenth of the range of `p_like`, its mean and the share really liked."""
    bins = np.minimum(p_like * BINS, BINS - 1).astype(int)
    return [
        {
            "stated": float(p_like[m].mean()),
            "observed": float(liked[m].mean()),
            "count": int(m.sum()),
        }
        for m in (bins == each for each in np.unique(bins))
    ]


def spread_curve(predicted: Predictions, actual: Floats) -> list[Metrics]:
    """In each tenth of the predictions by `std`, the root mean square of it and of the error."""
    squared_errors = (predicted.rating - actual) ** 2
    return [
        {
            "stated": float(np.sqrt(np.mean(predicted.std[group] ** 2))),
            "observed": float(np.sqrt(squared_errors[group].mean())),
            "count": len(group),
        }
        for group in np.array_split(predicted.std.argsort(), min(BINS, len(actual)))
    ]


def ndcg(hits: Mask, n_wanted: Sequence[int]) -> float:
    """hits: (users, list length). n_wanted: how many hits each user could have had, at least 1."""
    discounts = 1 / np.log2(np.arange(hits.shape[1]) + 2)
    ideal = discounts.cumsum()[np.minimum(n_wanted, len(discounts)) - 1]
    return float(np.mean(hits @ discounts / ideal))


def list_metrics(lists: Sequence[Indices], wanted: Sequence[Indices], n_items: int) -> Metrics:
    """Over the users who liked something, which `wanted` holds for each."""
    scored = [(shown, liked) for shown, liked in zip(lists, wanted, strict=True) if len(liked)]
    if not scored:
        return dict.fromkeys(("ndcg_at_10", "recall_at_10", "catalogue_coverage"))
    hits = np.zeros((len(scored), LIST_LENGTH), np.bool_)
    for row, (shown, liked) in zip(hits, scored, strict=True):
        row[: len(shown)] = (shown[:, None] == liked).any(axis=1)
    n_wanted = [len(liked) for _, liked in scored]
    return {
        "ndcg_at_10": ndcg(hits, n_wanted),
        "recall_at_10": float(np.mean(hits.sum(axis=1) / n_wanted)),
        "catalogue_coverage": len(np.unique(np.concatenate([s for s, _ in scored]))) / n_items,
    }
