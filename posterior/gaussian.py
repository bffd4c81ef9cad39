"""Gaussians in canonical form: N_c(ξ, Λ) has precision Λ and shift ξ = Λμ."""

from dataclasses import dataclass

import numpy as np

from posterior.arrays import Doubles


@dataclass(frozen=True)
class Gaussian:
    shift: Doubles  # (dim,), or (dim, k) for k independent Gaussians of one precision
    precision: Doubles  # (dim, dim)

    @classmethod
    def from_moments(cls, mean: Doubles, covariance: Doubles) -> Gaussian:
        precision = np.linalg.inv(covariance)
        return cls(precision @ mean, precision)

    @property
    def mean(self) -> Doubles:
        return np.linalg.solve(self.precision, self.shift)

    @property
    def covariance(self) -> Doubles:
        return np.linalg.inv(self.precision)

    def __mul__(self, other: Gaussian) -> Gaussian:
        """The product of the two densities, normalised."""
        return Gaussian(self.shift + other.shift, self.precision + other.precision)

    def draw(self, rng: np.random.Generator) -> Doubles:
        return self.transform(rng.standard_normal(self.shift.shape))

    def transform(self, noise: Doubles) -> Doubles:
        """Turn standard normal ε into the draw μ + L⁻ᵀε = Λ⁻¹(ξ + Lε), where Λ = LLᵀ."""
        root = np.linalg.cholesky(self.precision)
        return np.linalg.solve(self.precision, self.shift + root @ noise)


def row_conditional(
    prior_mean: Doubles,
    prior_precision: Doubles,
    factors: Doubles,
    ratings: Doubles,
    noise_precision: Doubles | float,
) -> Gaussian:
    """One user's (or item's) factors given their ratings, under a prior of their own.

        N_c(Λμ + Σ λ_i x_i h_i,  Λ + Σ λ_i h_i h_iᵀ)

    factors: (rated, dim), the h_i. ratings: (rated,), the x_i. noise_precision: λ, or one each.
    """
    weighted = factors.T * noise_precision
    prior = Gaussian(prior_precision @ prior_mean, prior_precision)
    return prior * Gaussian(weighted @ ratings, weighted @ factors)
