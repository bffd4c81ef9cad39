"""One Gibbs sweep.

    score_ui = u · v (+ b_u + b_i),   observation_ui ~ N(score_ui, 1 / (τ w_u w_i))

A row is its factors and, if the model has biases, its bias as one more coordinate under the
same prior (`hyperprior.py`). The two sides are treated alike.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from posterior.arrays import Doubles, Floats, SparseRows
from posterior.conditional import Precisions, aligned_zeros, draw_rows, padded, width_for
from posterior.likelihood import Likelihood
from training.bpmf.hyperprior import Hyperprior, RowPrior, RowSums, draw_row_prior
from training.bpmf.noise import NoisePrior, draw_precision, draw_weight_shape, draw_weights
from training.workers import Block, Placed, Workers, cut_into_blocks

USERS, ITEMS, NOISE = range(3)  # keys of the random streams
INITIAL_PRECISION = 2.0
WARM_UP_SWEEPS = 5  # τ waits for the factors: drawn at once, it would put everything down to noise


@dataclass(frozen=True)
class Model:
    rank: int
    biases: bool
    noise_weights: bool
    hyperprior: Hyperprior = field(default_factory=Hyperprior)
    noise: NoisePrior = field(default_factory=NoisePrior)

    @property
    def dim(self) -> int:
        return self.rank + self.biases

    def design(self, vectors: Floats) -> Floats:
        """Rows as the other side sees them: [factors, bias, 1] becomes [factors, 1, bias]."""
        design = aligned_zeros(*vectors.shape)
        design[:] = vectors
        design[:, self.dim] = 0
        if self.biases:
            design[:, self.rank], design[:, self.dim] = 1, vectors[:, self.rank]
        return design


class Rows(NamedTuple):
    """One side's encoded ratings and prior features, with the workers."""

    blocks: Placed
    feature_sums: Doubles  # FᵀF
    n_rows: int
    n_ratings: int

    @classmethod
    def place(cls, workers: Workers, encoded: SparseRows, features: Floats) -> Rows:
        blocks = cut_into_blocks(encoded, features)
        sums = np.sum([(f := block.features.astype(float)).T @ f for block in blocks], axis=0)
        return cls(workers.place(blocks), sums, encoded.n_rows, len(encoded.values))


class Data(NamedTuple):
    users: Rows
    items: Rows
    likelihood: Likelihood


class Side(NamedTuple):
    vectors: Floats  # (rows, width)
    means: Floats  # of the conditionals that `vectors` were drawn from
    weights: Floats  # w
    weight_shape: float  # a
    prior: RowPrior


class State(NamedTuple):
    seed: int
    sweeps: int
    users: Side
    items: Side
    noise_precision: float  # τ
    squared_error: float = 0.0  # the mean over ratings, weighted by both sides


def initial_state(model: Model, data: Data, seed: int) -> State:
    rng = np.random.default_rng(seed)

    def side(rows: Rows) -> Side:
        vectors = padded(rng.standard_normal((rows.n_rows, model.dim), "f"), width_for(model.dim))
        vectors *= 0.1
        vectors[:, model.dim] = 1
        link = np.zeros((len(rows.feature_sums), model.dim))
        prior = RowPrior(link, 10 * np.eye(model.dim), link_strength=100.0)
        return Side(
            vectors, vectors, np.ones(rows.n_rows, "f"), model.noise.least_weight_shape, prior
        )

    return State(seed, 0, side(data.users), side(data.items), INITIAL_PRECISION)


def sweep(model: Model, data: Data, state: State) -> State:
    key, tau = (state.seed, state.sweeps), state.noise_precision
    users, _ = draw_side(
        (*key, USERS), model, data.likelihood, data.users, state.users, state.items, tau
    )
    items, error = draw_side(
        (*key, ITEMS), model, data.likelihood, data.items, state.items, users, tau
    )
    if state.sweeps >= WARM_UP_SWEEPS:
        tau = draw_precision(_stream(*key, NOISE), data.items.n_ratings, error, model.noise)
    return State(state.seed, state.sweeps + 1, users, items, tau, error / data.items.n_ratings)


class HalfSweep(NamedTuple):
    """What every block needs to draw its rows."""

    key: tuple[int, ...]
    likelihood: Likelihood
    design: Floats
    column_roots: Floats
    vectors: Floats | None  # the rows as they stand, which only an ordinal likelihood reads
    weights: Floats
    weight_shape: float | None
    noise_precision: float
    link: Floats
    precisions: Precisions
    dim: int


class BlockDraws(NamedTuple):
    vectors: Floats
    means: Floats
    weights: Floats
    squared_error: float
    cross_sums: Floats  # FᵀX
    row_sums: Floats  # XᵀX


def draw_side(
    key: tuple[int, ...],
    model: Model,
    likelihood: Likelihood,
    rows: Rows,
    side: Side,
    other: Side,
    noise_precision: float,
) -> tuple[Side, float]:
    """Draw one side's rows and weights, then the prior over them. Also gives the squared error."""
    step = HalfSweep(
        key,
        likelihood,
        model.design(other.vectors),
        np.sqrt(other.weights),
        side.vectors if likelihood.ordinal else None,
        side.weights,
        side.weight_shape if model.noise_weights else None,
        noise_precision,
        padded(side.prior.link, side.vectors.shape[1]),
        Precisions.shared(side.prior.precision),
        model.dim,
    )
    vectors, means, weights, errors, cross_sums, row_sums = zip(
        *rows.blocks.map(draw_block, step), strict=True
    )
    sums = RowSums(
        rows.n_rows, rows.feature_sums, *(np.sum(s, 0, float) for s in (cross_sums, row_sums))
    )
    rng, all_weights, a = _stream(*key), np.concatenate(weights), side.weight_shape
    prior = draw_row_prior(rng, sums, side.prior.link_strength, model.hyperprior)
    if model.noise_weights:
        a = draw_weight_shape(rng, all_weights, a, model.noise)
    return Side(np.concatenate(vectors), np.concatenate(means), all_weights, a, prior), sum(errors)


def draw_block(block: Block, step: HalfSweep) -> BlockDraws:
    rng = _stream(*step.key, 1 + block.rows.start)
    ratings, weights, tau = block.ratings, step.weights[block.rows], step.noise_precision
    given = (step.design, step.column_roots, np.float32(tau) * weights)
    if step.vectors is not None:
        ratings = step.likelihood.observe(rng, ratings, step.vectors[block.rows], *given)
    prior_means = block.features @ step.link if len(step.link) > 1 else step.link
    noise = rng.standard_normal((ratings.n_rows, step.dim), np.float32)
    vectors, means, errors = draw_rows(ratings, *given, prior_means, step.precisions, noise)
    if step.weight_shape is not None:
        weights = draw_weights(rng, ratings.counts, errors, tau, step.weight_shape)
    x = vectors[:, : step.dim]
    return BlockDraws(
        vectors, means, weights, float(weights @ errors), block.features.T @ x, x.T @ x
    )


def _stream(*key: int) -> np.random.Generator:
    return np.random.Generator(np.random.SFC64(key))
