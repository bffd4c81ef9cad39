"""What a user chooses to rate, whatever mark they give: implicit ALS (Hu, Koren, Volinsky 2008).

With item embeddings V, a user who rated the set R has the embedding

    x = (λI + α VᵀV + Σ_R v vᵀ)⁻¹ Σ_R v.

Lists use x · v as how likely an item is to be wanted. BPMF uses x as features of the user's prior.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from posterior.arrays import Doubles, Floats, Indices, Longs, SparseRows
from posterior.conditional import Precisions, draw_rows
from posterior.jit import kernel, reads, real, writes
from posterior.simd import dot

WIDTH = 64  # of an embedding, with its padding; as a constant, it lets the compiler unroll


def embed(chosen: SparseRows, embeddings: Floats, precision: Precisions, ones: Floats) -> Floats:
    """Solve for each row's embedding, padded with zeros. `ones` is as long as `embeddings`."""
    n_rows, width = chosen.n_rows, embeddings.shape[1]
    solved = draw_rows(
        chosen._replace(values=np.ones(len(chosen.columns), np.float32)),
        embeddings,
        ones,
        np.ones(n_rows, np.float32),
        np.zeros((1, width), np.float32),
        precision,
        np.zeros((n_rows, width - 1), np.float32),
    ).means
    solved[:, -1] = 0
    return solved


@dataclass(frozen=True)
class FeatureMap:
    """Turns embeddings and counts into prior features: [1, direction…, log count], standardised.

    A row with fewer ratings than training saw gets a direction shrunk toward zero in proportion,
    and a clipped count: the prior is never extrapolated.
    """

    centre: Floats
    spread: Floats
    fewest: float
    most: float

    @classmethod
    def fit(cls, embeddings: Floats, counts: Longs) -> FeatureMap:
        rated = np.flatnonzero(counts)
        rated = rated[:: len(rated) // 100_000 + 1]
        fewest, most = float(np.quantile(counts[rated], 0.05)), float(counts.max())
        raw = _raw_features(embeddings[rated], counts[rated].clip(fewest, most))
        return cls(raw.mean(axis=0), raw.std(axis=0) + np.float32(0.01), fewest, most)

    def __call__(self, embeddings: Floats, counts: Longs) -> Floats:
        features = np.ones((len(counts), embeddings.shape[1] + 1), np.float32)
        raw = _raw_features(embeddings, np.minimum(np.maximum(counts, self.fewest), self.most))
        features[:, 1:] = (raw - self.centre) / self.spread
        features[:, 1:-1] *= np.minimum(counts / self.fewest, 1)[:, None]
        return features

    def of_user(self, embedding: Floats, count: int) -> Floats:
        """Someone with fewer ratings than training saw has only begun, and is not a light user."""
        features: Floats = self(embedding[None], np.array([count]))[0]
        features[-1] *= min(count / self.fewest, 1)
        return features


def _raw_features(embeddings: Floats, counts: Doubles | Longs) -> Floats:
    lengths = np.sqrt(np.einsum("ij,ij->i", embeddings, embeddings)) + np.float32(1e-12)
    raw: Floats = embeddings / lengths[:, None]
    raw[:, -1] = np.log(counts)
    return raw


@dataclass(frozen=True)
class Exposure:
    embeddings: Floats  # (items + 1, width); the last column and the last row are zero
    precision: Doubles  # λI + α VᵀV
    popularity: Floats  # (items + 1,): the share of users who rated each item
    popularity_weight: float  # of popularity, beside the ALS score
    power: float  # γ in a list's score, exposure^γ × P(like)

    @cached_property
    def _solver(self) -> tuple[Precisions, Floats]:
        return Precisions.shared(self.precision), np.ones(len(self.embeddings), np.float32)

    def embed(self, items: Indices) -> Floats:
        chosen = SparseRows(np.array((0, len(items))), items, np.empty(0, np.float32))
        embedding: Floats = embed(chosen, self.embeddings, *self._solver)[0]
        return embedding

    def of(self, embedding: Floats, items: Indices) -> Floats:
        """How likely a user with this embedding is to come to each item: positive, mostly < 1."""
        wanted = np.empty(len(items), np.float32)
        _wanted(embedding, self.embeddings, self.popularity, self.popularity_weight, items, wanted)
        return wanted


@kernel(
    *(reads("float32"), reads("float32", 2), reads("float32"), real, reads("int32")),
    writes("float32"),
)
def _wanted(
    embedding: Floats,
    embeddings: Floats,
    popularity: Floats,
    popularity_weight: float,
    items: Indices,
    out: Floats,
) -> None:
    weight = np.float32(popularity_weight)
    for n, item in enumerate(items):
        personal = dot(embedding, 0, embeddings, item * WIDTH, WIDTH)
        out[n] = max(personal, np.float32(0)) + weight * popularity[np.uint32(item)]
