"""The mean basis, which lets one small vector stand for a user's average over the chain.

The posterior mean of the score matrix is M = mean_t(D_t A_tᵀ), for item designs D and user vectors
A. Factors rotate, but M does not. With Ω an orthonormal basis of A at some sweeps, M Ω can be
summed as the chain runs, and its leading singular vectors span nearly all of M's columns: a
randomised range finder (Halko, Martinsson and Tropp, 2011) with a very good test matrix.
"""

import numpy as np

from posterior.arrays import Floats
from posterior.conditional import padded


def orthonormal(matrix: Floats) -> Floats:
    """An orthonormal basis of a tall matrix's columns, strongest first, in the same shape.

    Directions that the matrix lacks come out as zeros.
    """
    pieces = np.array_split(matrix, len(matrix) // 50_000 + 1)
    gram = np.sum([(exact := piece.astype(float)).T @ exact for piece in pieces], axis=0)
    strengths, directions = np.linalg.eigh(gram)
    present = strengths > 1e-10 * strengths[-1]
    scaled = directions * np.where(present, 1 / np.sqrt(np.where(present, strengths, 1)), 0)
    return padded(np.concatenate([piece @ scaled[:, ::-1] for piece in pieces]), matrix.shape[1])


def projections(designs: Floats, basis: Floats) -> Floats:
    """(draws, width, basis width): each draw of the item designs, in the basis."""
    n_items, n_draws, width = designs.shape
    return (designs.reshape(n_items, -1).T @ basis).reshape(n_draws, width, -1)
