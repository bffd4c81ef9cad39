"""How a rating bears on the score s = vector · design, around which the noise is Gaussian.

Gaussian: the standardised rating is s + noise.
Ordinal: the rating only says between which two cut points s + noise fell. The sampler draws that
hidden value and treats it as observed (Albert and Chib, 1993).
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_ndtr, ndtri, ndtri_exp

from posterior.arrays import Doubles, Floats, Indices, Longs, SparseRows
from posterior.jit import kernel, reads, writes
from posterior.scale import Scale
from posterior.simd import dot


@dataclass(frozen=True)
class Likelihood:
    ordinal: bool
    centre: float
    spread: float
    cut_points: Doubles  # (levels - 1,): the scores at which one level gives way to the next

    @classmethod
    def fit(cls, ratings: Floats, scale: Scale, *, ordinal: bool) -> "Likelihood":
        """Either kind puts the ratings at about zero mean and unit variance."""
        centre = float(ratings.mean(dtype=np.float64))
        # One imagined deviation keeps the spread positive when all ratings are equal.
        imagined = ((scale.high - scale.low) / 4) ** 2
        spread = float(np.sqrt(ratings.var(dtype=np.float64) + imagined / len(ratings)))
        cut_points = (scale.edges - centre) / spread
        if ordinal:
            counts = scale.histogram(ratings) + 0.5
            cut_points = ndtri(counts.cumsum()[:-1] / counts.sum())
        return cls(ordinal, centre, spread, cut_points)

    def encode(self, ratings: ArrayLike, scale: Scale) -> Floats:
        """Ratings as `observe` takes them: standardised or, if ordinal, as level numbers."""
        if self.ordinal:
            return scale.level_of(ratings).astype(np.float32)
        return (np.asarray(ratings, np.float32) - np.float32(self.centre)) / np.float32(self.spread)

    def observe(
        self,
        rng: np.random.Generator,
        encoded: SparseRows,
        vectors: Floats,
        design: Floats,
        column_roots: Floats,
        row_weights: Floats,
    ) -> SparseRows:
        """The Gaussian observations to condition on, given the rows' present vectors."""
        if not self.ordinal:
            return encoded
        centres = scores(encoded, vectors, design)
        roots = np.repeat(np.sqrt(row_weights), encoded.counts) * column_roots[encoded.columns]
        bounds, levels = np.r_[-np.inf, self.cut_points, np.inf], encoded.values.astype(np.intp)
        lower, upper = (bounds[levels] - centres) * roots, (bounds[levels + 1] - centres) * roots
        hidden = centres + truncated_normal(rng, lower, upper) / roots
        return encoded._replace(values=hidden.astype(np.float32))


def truncated_normal(rng: np.random.Generator, lower: Doubles, upper: Doubles) -> Doubles:
    """Standard normal draws between bounds, by inversion; accurate far into either tail."""
    sign = np.where(lower + upper > 0, -1.0, 1.0)
    far, near = (
        log_ndtr(np.minimum(sign * lower, sign * upper)),
        log_ndtr(np.maximum(sign * lower, sign * upper)),
    )
    uniform = rng.uniform(1e-12, 1 - 1e-12, len(lower))
    result: Doubles = sign * ndtri_exp(near + np.log1p(uniform * np.expm1(far - near)))
    return result


@kernel(reads("int64"), reads("int32"), reads("float32", 2), reads("float32", 2), writes("float32"))
def _scores(starts: Longs, columns: Indices, vectors: Floats, design: Floats, out: Floats) -> None:
    width = design.shape[1]
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            out[entry] = dot(vectors, row * width, design, columns[entry] * width, width)


def scores(pairs: SparseRows, vectors: Floats, design: Floats) -> Floats:
    """vector · design for every entry of `pairs`."""
    out = np.empty(len(pairs.columns), np.float32)
    _scores(pairs.starts, pairs.columns, vectors, design, out)
    return out


def row_scores(vector: Floats, design: Floats, columns: Indices) -> Floats:
    """One vector's scores for some columns, without copying their designs."""
    out = np.empty(len(columns), np.float32)
    _scores(np.array((0, len(columns))), columns, vector[None], design, out)
    return out
