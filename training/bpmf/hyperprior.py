"""The prior of one side's rows, and its conditional.

    x_row ~ N(features_row @ B, Λ⁻¹),   B_f ~ N(0, (β_f Λ)⁻¹),   Λ ~ Wishart(I, ν₀)

The first feature is the constant 1, with β₀ fixed; alone, it makes this the Normal-Wishart
hyperprior of BPMF. With more it is Macau's (Simm et al., 2017), and their β is sampled too.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from posterior.arrays import Doubles
from posterior.gaussian import Gaussian


@dataclass(frozen=True)
class Hyperprior:
    mean_strength: float = 2.0  # β₀
    extra_degrees: float = 0.0  # ν₀ less the dimension
    link_shape: float = 1.0  # β ~ Gamma(shape, rate)
    link_rate: float = 0.01


class RowPrior(NamedTuple):
    link: Doubles  # B: (features, dim)
    precision: Doubles  # Λ: (dim, dim)
    link_strength: float  # β


class RowSums(NamedTuple):
    """All that the conditional needs of the rows X and their features F."""

    n_rows: int
    features: Doubles  # FᵀF
    cross: Doubles  # FᵀX
    rows: Doubles  # XᵀX


def draw_row_prior(
    rng: np.random.Generator, sums: RowSums, link_strength: float, hyperprior: Hyperprior
) -> RowPrior:
    """Draw Λ with B integrated out, then B given Λ, then β given both."""
    n_features, dim = sums.cross.shape
    strengths = np.r_[hyperprior.mean_strength, np.full(n_features - 1, link_strength)]
    link = Gaussian(sums.cross, sums.features + np.diag(strengths))
    scatter = np.eye(dim) + sums.rows - sums.cross.T @ link.mean

    root = _wishart_root(rng, scatter, dim + hyperprior.extra_degrees + sums.n_rows)
    drawn = link.transform(np.linalg.solve(root.T, rng.standard_normal((dim, n_features))).T)

    shape = hyperprior.link_shape + (n_features - 1) * dim / 2
    rate = hyperprior.link_rate + np.square(drawn[1:] @ root).sum() / 2
    return RowPrior(drawn, root @ root.T, rng.gamma(shape) / rate)


def _wishart_root(rng: np.random.Generator, scatter: Doubles, degrees: float) -> Doubles:
    """R such that RRᵀ ~ Wishart(scatter⁻¹, degrees), by Bartlett's decomposition."""
    dim = len(scatter)
    bartlett = np.tril(rng.standard_normal((dim, dim)), -1)
    np.fill_diagonal(bartlett, np.sqrt(rng.chisquare(degrees - np.arange(dim))))
    return np.linalg.solve(np.linalg.cholesky(scatter).T, bartlett)
