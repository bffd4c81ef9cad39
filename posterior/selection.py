"""The largest of many values."""

import numpy as np

from posterior.arrays import Floats, Longs


def largest(values: Floats, count: int) -> Longs:
    """The positions of the `count` largest values. Unless that is all, the least comes first."""
    if count >= len(values):
        return np.arange(len(values))
    return values.argpartition(-count)[-count:]


def strongest(values: Floats, count: int) -> Longs:
    """The positions of the `count` largest values, largest first."""
    chosen = largest(values, count)
    return chosen[np.argsort(-values[chosen], kind="stable")]
