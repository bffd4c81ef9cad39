"""Draws of a standard normal between two bounds, by inverting its distribution function Φ.

Φ and its inverse are read from tables, six times as fast as computing them and right to about
five digits. Both are used below zero alone, where their relative precision is good.
"""

import math

import numpy as np
from scipy.special import ndtr, ndtri

from posterior.arrays import Doubles
from posterior.jit import inlined

FARTHEST = 12.0  # the tables end this many deviations out
STEPS = 256  # to a unit

_GRID = np.arange((FARTHEST + 1) * STEPS + 2) / STEPS
_CDF = ndtr(-_GRID)
_QUANTILES = ndtri(np.exp(-np.square(_GRID) / 2) / 2)  # smooth in t = √(-2 log 2p)


@inlined
def _read(table: Doubles, at: float) -> float:
    position = min(at, FARTHEST + 1) * STEPS
    index = np.uint64(position)
    left: float = table[index]
    right: float = table[index + np.uint64(1)]
    return left + (position - float(index)) * (right - left)


@inlined
def _cdf(x: float) -> float:
    tail = _read(_CDF, abs(x))
    return tail if x < 0 else 1 - tail


@inlined
def truncated_normal(lower: float, upper: float, uniform: float) -> float:
    """`uniform` is in [0, 1). Either bound may be infinite."""
    sign = -1.0 if lower + upper > 0 else 1.0
    far, near = min(sign * lower, sign * upper), max(sign * lower, sign * upper)
    if near < -FARTHEST:
        return sign * near
    top = _cdf(near)
    p = top - (uniform + 2.0**-25) * (top - _cdf(far))
    tail = _read(_QUANTILES, math.sqrt(abs(2 * math.log(2 * min(p, 1 - p)))))
    return sign * min(max(tail if p < 0.5 else -tail, far), near)
