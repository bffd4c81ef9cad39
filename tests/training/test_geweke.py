"""Geweke's (2004) test of the whole sampler.

Parameters drawn from the prior, and parameters from a chain that alternates a sweep with fresh
ratings, have the same distribution only if every conditional is right.
"""

import numpy as np
import pytest
from scipy.stats import wishart

from posterior.arrays import SparseRows
from posterior.conditional import padded, width_for
from posterior.likelihood import Likelihood
from training.bpmf import sampler
from training.bpmf.hyperprior import Hyperprior, RowPrior
from training.bpmf.noise import NoisePrior
from training.bpmf.sampler import WARM_UP_SWEEPS, Data, Model, Rows, Side, State, sweep
from training.workers import threads

# Informative priors, so that the statistics have light tails and the chain mixes.
HYPERPRIOR = Hyperprior(mean_strength=4, extra_degrees=8, link_shape=8, link_rate=2)
NOISE = NoisePrior(shape=6, rate=2, least_weight_shape=2, most_weight_shape=12)
# Rows of no, one and several ratings, which take both of the kernel's paths.
RATED = np.array([[1, 1, 1, 0], [1, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0], [1, 1, 1, 1]], bool)
CUT_POINTS = np.array([-0.6, 0.3])
VARIANTS = {
    "plain": {"rank": 3, "extras": False, "ordinal": False},
    "full": {"rank": 2, "extras": True, "ordinal": False},
    "ordinal": {"rank": 2, "extras": True, "ordinal": True},
}


class World:
    def __init__(self, rank, extras, ordinal):
        self.rng = np.random.default_rng(0)
        self.model = Model(rank, extras, extras, HYPERPRIOR, NOISE)
        self.likelihood = Likelihood(ordinal, 0, 1, CUT_POINTS)
        self.features = [
            np.c_[np.ones(n), self.rng.standard_normal((n, 2 * extras))].astype("f")
            for n in RATED.shape
        ]

    def side_from_prior(self, features):
        rng, dim, (n_rows, n_features) = self.rng, self.model.dim, features.shape
        precision = wishart.rvs(dim + HYPERPRIOR.extra_degrees, np.eye(dim), random_state=rng)
        root = np.linalg.cholesky(np.linalg.inv(precision)).T
        strength = rng.gamma(HYPERPRIOR.link_shape) / HYPERPRIOR.link_rate
        strengths = np.r_[HYPERPRIOR.mean_strength, [strength] * (n_features - 1)]
        link = rng.standard_normal((n_features, dim)) @ root / np.sqrt(strengths)[:, None]
        rows = features @ link + rng.standard_normal((n_rows, dim)) @ root
        vectors = padded(np.c_[rows, np.ones(n_rows)], width_for(dim))
        a = np.exp(rng.uniform(*np.log([NOISE.least_weight_shape, NOISE.most_weight_shape])))
        weights = rng.gamma(a, 1 / a, n_rows) if self.model.noise_weights else np.ones(n_rows)
        return Side(vectors, vectors, weights.astype("f"), a, RowPrior(link, precision, strength))

    def from_prior(self):
        tau = self.rng.gamma(NOISE.shape) / NOISE.rate
        return State(0, WARM_UP_SWEEPS, *map(self.side_from_prior, self.features), tau)

    def scores(self, state):
        return state.users.vectors @ self.model.design(state.items.vectors).T

    def ratings(self, state, workers):
        precisions = state.noise_precision * np.outer(state.users.weights, state.items.weights)
        values = self.scores(state) + self.rng.standard_normal(RATED.shape) / np.sqrt(precisions)
        if self.likelihood.ordinal:
            values = np.searchsorted(CUT_POINTS, values)
        sides = [
            SparseRows(
                np.r_[0, rated.sum(1).cumsum()],
                rated.nonzero()[1].astype("i"),
                v[rated].astype("f"),
            )
            for rated, v in ((RATED, values), (RATED.T, values.T))
        ]
        rows = (Rows.place(workers, *each) for each in zip(sides, self.features, strict=True))
        return Data(*rows, self.likelihood)

    def statistics(self, state):
        found = [np.log(state.noise_precision), *np.tanh(self.scores(state)[[0, 2, 3], 0]) ** 2]
        for side, features in zip((state.users, state.items), self.features, strict=True):
            link, precision, strength = side.prior
            deviations = side.vectors[:, : self.model.dim] - features @ link
            found += [
                np.linalg.slogdet(precision)[1],
                np.log(strength),
                np.trace(link @ precision @ link.T),
                np.trace(deviations @ precision @ deviations.T),
                np.tanh(side.vectors[0, 0]) ** 2,
            ]
            if self.model.noise_weights:
                found += [np.log(side.weight_shape), np.log(side.weights).mean(), side.weights[0]]
        return found


def largest_z_score(variant, n=6_000, batches=30):
    world = World(**VARIANTS[variant])
    independent = np.array([world.statistics(world.from_prior()) for _ in range(n)])
    state, chain = world.from_prior(), []
    with threads(1) as workers:
        for _ in range(n):
            state = sweep(world.model, world.ratings(state, workers), state)
            chain.append(world.statistics(state))
    batch_means = np.reshape(chain, (batches, n // batches, -1)).mean(axis=1)
    variance = batch_means.var(axis=0, ddof=1) / batches + independent.var(axis=0) / n
    return np.abs((batch_means.mean(axis=0) - independent.mean(axis=0)) / np.sqrt(variance)).max()


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_sampler_keeps_the_joint_distribution(variant):
    assert largest_z_score(variant) < 4


FAULTS = {
    "draw_rows": lambda real: lambda *given: real(*given[:-1], 0.9 * given[-1]),
    "draw_precision": lambda real: lambda rng, n, *rest: real(rng, n + 2, *rest),
    "draw_weights": lambda real: lambda rng, counts, *rest: real(rng, counts + 1, *rest),
    "draw_row_prior": lambda real: (
        lambda rng, s, *rest: real(rng, s._replace(n_rows=s.n_rows + 1), *rest)
    ),
}


@pytest.mark.parametrize("conditional", FAULTS)
def test_a_wrong_conditional_is_caught(conditional, monkeypatch):
    monkeypatch.setattr(sampler, conditional, FAULTS[conditional](getattr(sampler, conditional)))
    assert largest_z_score("full", n=3_000) > 4
