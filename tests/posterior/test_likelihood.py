import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import truncnorm

from posterior.arrays import SparseRows
from posterior.conditional import padded
from posterior.likelihood import Likelihood, is_lopsided
from posterior.scale import Scale

CUT_POINTS = np.array([-0.5, 0.25])


def hidden_values(level, score, precision, n=20_000):
    encoded = SparseRows(np.array([0, n]), np.zeros(n, "i"), np.full(n, level, "f"))
    vector, design = padded([[score]], 16), padded([[1]], 16)
    given = (vector, design, np.ones(1, "f"), np.full(1, precision, "f"))
    return Likelihood(True, 0, 1, CUT_POINTS).observe(np.random.default_rng(0), encoded, *given)[2]


@pytest.mark.parametrize("level", range(3))
@pytest.mark.parametrize("score", [-4, -0.4, 0.1, 2, 4.5])
def test_hidden_values_have_the_truncated_normals_quantiles(level, score):
    bounds = (np.r_[-np.inf, CUT_POINTS, np.inf][level : level + 2] - score) * 2
    uniform = np.sort(np.random.default_rng(0).random(20_000, "f")).astype(float) + 2.0**-25
    drawn = np.sort(hidden_values(level, score, precision=4))
    # The uniform numbers are used from one end or from the other.
    exact = [truncnorm.ppf(u, *bounds, score, 0.5) for u in (uniform, 1 - uniform[::-1])]
    assert min(np.abs(drawn - each).max() for each in exact) < 1e-3


@pytest.mark.parametrize(("score", "nearest"), [(-1e4, -0.5), (1e4, 0.25)])
def test_a_rating_far_from_its_score_stays_within_its_level(score, nearest):
    assert_allclose(hidden_values(1, score, precision=1, n=100), nearest, atol=1e-3)


@pytest.mark.parametrize(
    ("scale", "counts", "lopsided"),
    [
        ("1:5:1", [6, 11, 26, 35, 22], False),
        ("1:5:1", [7, 4, 6, 13, 70], True),
        ("1:5:1", [40, 5, 10, 5, 40], True),
        ("0:1:1", [50, 50], True),
        ("1:5", [7, 4, 6, 13, 70], False),
    ],
)
def test_ratings_piled_at_the_ends_of_a_stepped_scale_are_lopsided(scale, counts, lopsided):
    scale = Scale.parse(scale)
    ratings = np.repeat(np.arange(scale.low, scale.high + 1, dtype="f"), counts)
    assert is_lopsided(ratings, scale) == lopsided
