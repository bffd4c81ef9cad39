"""How unsure a user's factors are."""

import numpy as np

from posterior.arrays import Doubles, Floats, Indices
from posterior.factors import Factors
from posterior.refresh import UserPosterior


def coordinate_spread(factors: Factors, user: UserPosterior) -> Floats:
    """The posterior standard deviation of each of the user's coordinates in the mean basis."""
    drawn = np.einsum("sw,swk->sk", user.draws, factors.projections)
    spread: Floats = np.sqrt(((drawn - user.coordinates) ** 2).mean(axis=0))
    return spread


def item_factors(factors: Factors, items: Indices, draw: int) -> Floats:
    """(items, dim): the part of one draw's designs that a user's factors multiply."""
    return factors.designs[items, draw, : factors.prior_precisions.shape[1]]


def weighted_factors(factors: Factors, user: UserPosterior, draw: int) -> Floats:
    """`item_factors` of what the user rated, each over the standard deviation of its noise."""
    roots = factors.item_roots[user.items, draw] / np.float32(user.noise_variance**0.5)
    weighted: Floats = item_factors(factors, user.items, draw) * roots[:, None]
    return weighted


def factor_covariance(factors: Factors, user: UserPosterior, draw: int) -> Doubles:
    """(Λ + Σ λ_i h_i h_iᵀ)⁻¹ under one draw of the items. With an ordinal likelihood it is a
    little too narrow, as it takes the hidden values for observed."""
    weighted = weighted_factors(factors, user, draw).astype(np.float64)
    return np.linalg.inv(factors.prior_precisions[draw] + weighted.T @ weighted)
