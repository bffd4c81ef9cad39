import numpy as np
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal

from posterior.gaussian import Gaussian, row_conditional


def random_moments(rng, dim=3):
    root = rng.standard_normal((dim, dim))
    return rng.standard_normal(dim), root @ root.T + np.eye(dim)


def test_moments_survive_the_round_trip(rng):
    mean, covariance = random_moments(rng)
    gaussian = Gaussian.from_moments(mean, covariance)
    assert_allclose(gaussian.precision @ covariance, np.eye(3), atol=1e-12)
    assert_allclose(gaussian.mean, mean)
    assert_allclose(gaussian.covariance, covariance)


def test_a_product_is_proportional_to_the_product_of_densities(rng):
    first, second, points = random_moments(rng), random_moments(rng), rng.standard_normal((9, 3))
    product = Gaussian.from_moments(*first) * Gaussian.from_moments(*second)
    logs = [multivariate_normal(*each).logpdf(points) for each in (first, second)]
    gaps = sum(logs) - multivariate_normal(product.mean, product.covariance).logpdf(points)
    assert np.ptp(gaps) < 1e-10


def test_draws_have_the_stated_mean_and_covariance(rng):
    (mean, covariance), n = random_moments(rng), 200_000
    one = Gaussian.from_moments(mean, covariance)
    draws = Gaussian(np.tile(one.shift[:, None], n), one.precision).draw(rng)
    largest = covariance.max()
    assert_allclose(draws.mean(axis=1), mean, atol=4 * np.sqrt(largest / n))
    assert_allclose(np.cov(draws), covariance, atol=4 * largest * np.sqrt(2 / n))


def test_one_rating_pulls_a_user_halfway():
    posterior = row_conditional(np.zeros(1), np.eye(1), np.eye(1), np.array([2.0]), 1.0)
    assert (posterior.mean, posterior.covariance) == (1, 0.5)


def test_the_conditional_is_the_joint_gaussian_conditioned(rng):
    mean, covariance = random_moments(rng)
    factors, ratings, noise = rng.standard_normal((5, 3)), rng.standard_normal(5), 2.5
    gain = (
        covariance @ factors.T @ np.linalg.inv(factors @ covariance @ factors.T + np.eye(5) / noise)
    )
    posterior = row_conditional(mean, np.linalg.inv(covariance), factors, ratings, noise)
    assert_allclose(posterior.mean, mean + gain @ (ratings - factors @ mean))
    assert_allclose(posterior.covariance, covariance - gain @ factors @ covariance)
