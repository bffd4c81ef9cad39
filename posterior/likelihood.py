"""How a rating bears on the score s = vector · design, around which the noise is Gaussian.

Gaussian: the standardised rating is s + noise.
Ordinal: the rating only says between which two cut points s + noise fell. The sampler draws that
hidden value and treats it as observed (Albert and Chib, 1993).
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from posterior.arrays import Doubles, Floats, Indices, Longs, SparseRows
from posterior.jit import kernel, reads, writes
from posterior.scale import Scale
from posterior.simd import dot
from posterior.truncated_normal import truncated_normal

MOST_SKEW, MOST_AT_THE_ENDS = 0.75, 0.4


@dataclass(frozen=True)
class Likelihood:
    ordinal: bool
    centre: float
    spread: float
    cut_points: Doubles  # (levels - 1,): the scores at which one level gives way to the next

    @classmethod
    def fit(cls, ratings: Floats, scale: Scale, *, ordinal: bool) -> Likelihood:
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
        hidden = rng.random(len(encoded.values), np.float32)
        bounds = np.concatenate(([-np.inf], self.cut_points, [np.inf]))
        _draw_hidden(*encoded, vectors, design, column_roots, row_weights, bounds, hidden)
        return encoded._replace(values=hidden)


def is_lopsided(ratings: Floats, scale: Scale) -> bool:
    """Whether ratings are too far from a bell curve for the Gaussian likelihood: piled up at the
    ends of the scale, as in shops, or strongly skewed. The ordinal one costs twice as much."""
    if not np.array_equal(*scale.spans):  # a level stands for many ratings
        return False
    shares = scale.histogram(ratings) / len(ratings)
    deviations = scale.levels - shares @ scale.levels
    skewed = abs(shares @ deviations**3) > MOST_SKEW * (shares @ deviations**2) ** 1.5
    return bool(skewed or shares[0] + shares[-1] > MOST_AT_THE_ENDS)


@kernel(
    *(reads("int64"), reads("int32"), reads("float32"), reads("float32", 2), reads("float32", 2)),
    *(reads("float32"), reads("float32"), reads("float64"), writes("float32")),
)
def _draw_hidden(
    starts: Longs,
    columns: Indices,
    levels: Floats,
    vectors: Floats,
    design: Floats,
    column_roots: Floats,
    row_weights: Floats,
    bounds: Doubles,
    hidden: Floats,
) -> None:
    """`hidden` comes in as uniform numbers."""
    width = design.shape[1]
    for row in range(len(starts) - 1):
        row_root = math.sqrt(row_weights[row])
        for entry in range(starts[row], starts[row + 1]):
            column, level = columns[entry], int(levels[entry])
            score = dot(vectors, row * width, design, column * width, width)
            root = row_root * column_roots[column]
            lower, upper = (bounds[level] - score) * root, (bounds[level + 1] - score) * root
            hidden[entry] = score + truncated_normal(lower, upper, hidden[entry]) / root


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
