import numpy as np
import pytest

from posterior.predictive import Predictions
from posterior.scale import DEFAULT_SCALE
from training.convergence import convergence
from training.list_tuning import Hits
from training.metrics import list_metrics, prediction_metrics


def test_prediction_metrics_by_hand():
    columns = ([4, 2], [0.5, 1], [0, 0], [4, 1], [5, 3], [0.9, 0.94], [0.75, 0.25])
    distribution = np.array([[0, 0, 0.25, 0.5, 0.25], [0.3, 0.3, 0.15, 0.125, 0.125]])
    predicted, actual = Predictions(*np.array(columns), distribution), np.array([4, 5], "f")
    assert prediction_metrics(predicted, actual, actual >= 4, DEFAULT_SCALE) == pytest.approx(
        {
            "rmse": 4.5**0.5,
            "mae": 1.5,
            "log_loss": np.log(4),
            "interval_coverage": 0.5,
            "interval_probability": 0.92,
            "p_like_calibration_error": 0.5,
            "std_error_correlation": 1,
        }
    )


def test_list_metrics_by_hand():
    lists = [np.array(each) for each in ([1, 2, 3], [4, 1], [9])]
    wanted = [np.array(each) for each in ([3, 7], [4], [])]
    assert list_metrics(lists, wanted, n_items=10) == pytest.approx(
        {
            "ndcg_at_10": (0.5 / (1 + 1 / np.log2(3)) + 1) / 2,
            "recall_at_10": 0.75,
            "catalogue_coverage": 0.4,
        }
    )


def test_the_gain_that_lists_are_tuned_by_is_a_sum_of_ndcgs():
    scores = np.tile(np.arange(30, 0, -1, dtype="f"), (3, 1))
    hits = Hits(users=np.array([0, 0, 1, 2]), columns=np.array([2, 25, 0, 29]))
    assert hits.gain(scores) == pytest.approx(0.5 / (1 + 1 / np.log2(3)) + 1 + 0)


def test_convergence_tells_a_settled_chain_from_a_drifting_one(rng):
    noise = rng.standard_normal((200, 50), "f")
    settled, drifting = convergence(noise), convergence(noise.cumsum(axis=0))
    assert settled["r_hat"] < 1.03 < 1.5 < drifting["r_hat"]
    assert drifting["effective_draws"] < 20 < 150 < settled["effective_draws"]
