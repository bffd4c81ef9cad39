"""Runs the chain, and keeps of it what serving needs."""

import numpy as np
from scipy.sparse import csr_array

from posterior.arrays import Floats, SparseRows
from posterior.conditional import aligned_zeros, padded
from posterior.factors import Factors
from posterior.likelihood import Likelihood, is_lopsided
from training.basis import orthonormal, projections
from training.bpmf.sampler import Data, Model, Rows, State, initial_state, sweep
from training.convergence import convergence
from training.learner import DRAWS, Fitted, Progress, Stage
from training.options import Options
from training.workers import Workers

DEFAULT_RANK = 30
DEFAULT_SWEEPS = 200
WATCHED_PAIRS = 200
IMAGINED_RATERS = 5  # average ones, added to each item's


class Bpmf:
    """`bpmf`, or with `plain` the paper's model: no biases, features or noise weights."""

    def __init__(self, options: Options, workers: Workers, *, plain: bool) -> None:
        self.model = Model(options.rank or DEFAULT_RANK, biases=not plain, noise_weights=not plain)
        self.plain, self.workers, self.seed = plain, workers, options.seed
        self.sweeps = options.sweeps or DEFAULT_SWEEPS
        self.state: State | None = None
        self.likelihood: Likelihood | None = None
        self.trace: list[float] = []

    def fit(self, stage: Stage, progress: Progress) -> Fitted:
        data = self._place(stage)
        state = self.state or initial_state(self.model, data, self.seed)
        stop = self.sweeps if stage.held_out is None else self.sweeps * 2 // 5
        first = state.sweeps
        burn_in = max(1, self.sweeps // 5 if first == 0 else self.sweeps // 40)

        def advance(state: State) -> State:
            state = sweep(self.model, data, state)
            self.trace.append(state.noise_precision**-0.5)
            progress((state.sweeps - first) / (stop - first))
            return state

        for _ in range(burn_in):
            state = advance(state)
        kept = Collector(self.model, state, stop - state.sweeps)
        while state.sweeps < stop:
            kept.add(state := advance(state))
        self.state = state
        diagnostics = {
            "rank": self.model.rank,
            "sweeps": stop,
            "likelihood": "ordinal" if data.likelihood.ordinal else "gaussian",
            "convergence": convergence(np.array(kept.watched_scores)),
            "trace": {"noise_std": [round(value, 4) for value in self.trace]},
        }
        return Fitted(data.likelihood, kept.factors(stage), diagnostics)

    def _place(self, stage: Stage) -> Data:
        ratings = stage.ratings
        if self.likelihood is None:
            # Ratings too few to hold any out are too few to pin an ordinal model's scores down.
            enough = stage.held_out is not None
            ordinal = enough and not self.plain and is_lopsided(ratings.values, ratings.scale)
            self.likelihood = Likelihood.fit(ratings.values, ratings.scale, ordinal=ordinal)
        likelihood = self.likelihood

        def rows(side: SparseRows, features: Floats) -> Rows:
            encoded = side._replace(values=likelihood.encode(side.values, ratings.scale))
            return Rows.place(
                self.workers, encoded, features[:, :1].copy() if self.plain else features
            )

        users = rows(ratings.by_user(), stage.user_features)
        return Data(users, rows(ratings.by_item(), stage.item_features), likelihood)


class Collector:
    """Thinned draws of the item side, and the sums behind the mean basis."""

    def __init__(self, model: Model, start: State, sweeps: int) -> None:
        n_items, width = start.items.vectors.shape
        n_draws = min(sweeps, DRAWS)
        self.model = model
        self.due = {start.sweeps + sweeps - k * sweeps // n_draws: k for k in range(n_draws)}
        self.designs = aligned_zeros(n_items, n_draws, width)
        self.item_roots = np.empty((n_items, n_draws), np.float32)
        self.noise_precisions = np.empty(n_draws, np.float32)
        self.links = aligned_zeros(n_draws, len(start.users.prior.link), width)
        self.precisions = np.empty((n_draws, model.dim, model.dim), np.float32)
        self.weight_shapes: list[float] = []
        self.item_noise = np.zeros(n_items, np.float32)
        self.probe = orthonormal(start.users.means)
        self.range = np.zeros((n_items, width), np.float32)
        rng = np.random.default_rng(start.seed)
        self.watched = rng.integers([len(start.users.vectors), n_items], size=(WATCHED_PAIRS, 2)).T
        self.watched_scores: list[Floats] = []

    def add(self, state: State) -> None:
        users, items = state.users, state.items
        pairs = users.vectors[self.watched[0]] * self.model.design(items.vectors[self.watched[1]])
        self.watched_scores.append(pairs.sum(axis=1))
        self.range += self.model.design(items.means) @ (users.vectors.T @ self.probe)
        self.item_noise += 1 / items.weights
        self.weight_shapes.append(users.weight_shape)
        if (k := self.due.get(state.sweeps)) is not None:
            self.designs[:, k] = self.model.design(items.vectors)
            self.item_roots[:, k] = np.sqrt(items.weights)
            self.noise_precisions[k] = state.noise_precision
            self.links[k] = padded(users.prior.link, self.links.shape[2])
            self.precisions[k] = users.prior.precision

    def factors(self, stage: Stage) -> Factors:
        basis = orthonormal(self.range)
        return Factors(
            self.designs,
            self.item_roots,
            self.item_noise / len(self.weight_shapes),
            self.noise_precisions,
            float(np.mean(self.weight_shapes)) if self.model.noise_weights else None,
            self.links,
            self.precisions,
            basis,
            projections(self.designs, basis),
            self._rater_shifts(stage),
        )

    def _rater_shifts(self, stage: Stage) -> Floats:
        """Each item's score under the mean prior of those who rated it, less the average user's."""
        ratings, (n_items, n_draws, _) = stage.ratings, self.designs.shape
        rated = (np.ones(len(ratings), np.float32), ratings.items, ratings.by_user().starts)
        features = stage.user_features[:, : self.links.shape[1]]
        sums = csr_array(rated, shape=(len(features), n_items)).T @ features
        raters = sums[:, 1:] / (sums[:, :1] + IMAGINED_RATERS)
        shifts = np.zeros(n_items, np.float32)
        for k in range(n_draws):
            shifts += np.einsum("ij,ij->i", raters @ self.links[k, 1:], self.designs[:, k])
        shifts /= n_draws
        return shifts
