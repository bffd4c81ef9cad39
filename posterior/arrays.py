"""Names for the array types in use."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# NumPy's own annotations lose track of precision, so these two differ for the reader alone.
type Floats = NDArray[np.floating[Any]]  # float32
type Doubles = NDArray[np.floating[Any]]  # float64
type Indices = NDArray[np.int32]
type Longs = NDArray[np.int64]
type Mask = NDArray[np.bool_]


class SparseRows(NamedTuple):
    """Compressed rows: row r owns `columns` and `values` from `starts[r]` to `starts[r + 1]`."""

    starts: Longs
    columns: Indices
    values: Floats

    @property
    def n_rows(self) -> int:
        return len(self.starts) - 1

    @property
    def counts(self) -> Longs:
        return np.diff(self.starts)

    def row(self, index: int) -> tuple[Indices, Floats]:
        entries = slice(self.starts[index], self.starts[index + 1])
        return self.columns[entries], self.values[entries]

    def between(self, first: int, stop: int) -> SparseRows:
        entries = slice(self.starts[first], self.starts[stop])
        starts = self.starts[first : stop + 1] - self.starts[first]
        return SparseRows(starts, self.columns[entries], self.values[entries])
