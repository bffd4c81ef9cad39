"""The conditional of many rows at once: users, items, the refresh, PMF and implicit ALS.

A row x of dimension `dim` has the prior N(μ, Λ⁻¹) and, for each column j that it has rated,

    y_j ~ N(d_j · x + offset_j, 1 / (w_row w_j)).

So x | y ~ N_c(Λμ + w_row Σ w_j d_j (y_j - offset_j), Λ + w_row Σ w_j d_j d_jᵀ), which is
`gaussian.row_conditional`, here in float32 at the speed of the compiled kernel.

Arrays are padded to a `width` that suits every processor. A column's *design* is
[d_j, offset_j, 0, …] and a row's *vector* is [x, 1, 0, …]: their dot product is the prediction.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from posterior import kernel
from posterior.arrays import Floats, SparseRows

WIDTH_STEP = 16


def width_for(dim: int) -> int:
    return (dim // WIDTH_STEP + 1) * WIDTH_STEP


def aligned_zeros(*shape: int) -> Floats:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = int(np.prod(shape))
    buffer = np.zeros(size + kernel.LINE, np.float32)
    start = -buffer.ctypes.data % 64 // 4
    return buffer[start : start + size].reshape(shape)


def padded(array: ArrayLike, width: int, axes: int = 1) -> Floats:
    """A float32 copy, with its last `axes` axes filled up with zeros to `width`."""
    array = np.asarray(array)
    result = aligned_zeros(*array.shape[: array.ndim - axes], *[width] * axes)
    result[tuple(map(slice, array.shape))] = array
    return result


class Precisions(NamedTuple):
    """Prior precisions in the kernel's layout. Build them with `shared` or `per_row`."""

    matrices: Floats  # (1 or rows, width, width)
    covariance_and_root: Floats  # (2, width, width): Λ⁻¹ = RᵀR, and R
    short: int  # a row with fewer ratings than this is drawn by rank-one updates

    @classmethod
    def shared(cls, precision: ArrayLike) -> Precisions:
        precision = np.asarray(precision, np.float64)
        dim, width = len(precision), width_for(len(precision))
        root = np.linalg.inv(np.linalg.cholesky(precision))
        matrices = padded([precision, root.T @ root, root], width, axes=2)
        return cls(matrices[:1], matrices[1:], min(dim // 3 + 1, kernel.CHUNK))

    @classmethod
    def per_row(cls, precisions: ArrayLike) -> Precisions:
        precisions = np.asarray(precisions)
        matrices = padded(precisions, width_for(precisions.shape[-1]), axes=2)
        return cls(matrices, matrices[:0], 0)


class RowDraws(NamedTuple):
    draws: Floats  # (rows, width): vectors drawn from the conditional
    means: Floats  # (rows, width): the vectors of its means
    squared_errors: Floats  # (rows,): Σ w_j (y_j - prediction)², at the draw


def draw_rows(
    ratings: SparseRows,
    design: Floats,
    column_roots: Floats,
    row_weights: Floats,
    prior_means: Floats,
    precisions: Precisions,
    noise: Floats,
) -> RowDraws:
    """Draw every row from its conditional.

    design: (columns, width). column_roots: (columns,), the square roots of w_j.
    row_weights: (rows,), w_row. prior_means: (1 or rows, width), zero from `dim` on.
    noise: (rows, dim) standard normal numbers; zeros make the draws equal the means.
    """
    shape = (ratings.n_rows, design.shape[1])
    result = RowDraws(
        np.empty(shape, np.float32), np.empty(shape, np.float32), np.empty(shape[0], np.float32)
    )
    kernel.draw(
        *ratings, design, column_roots, row_weights, prior_means, *precisions, noise, *result
    )
    if not np.isfinite(result.squared_errors.sum() + result.draws[:, 0].sum()):
        raise FloatingPointError("A row's posterior precision is not positive in float32.")
    return result
