"""The largest of many values."""

import numpy as np

from posterior.arrays import Floats, Longs


def strongest(values: Floats, count: int) -> Longs:
    """The positions of the `count` largest values, largest first."""
    if count >= len(values):
        return np.argsort(-values, kind="stable")
    largest = values.argpartition(-count)[-count:]
    return largest[np.argsort(-values[largest], kind="stable")]
