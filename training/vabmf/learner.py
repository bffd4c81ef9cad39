"""Trains VABMF in rounds of Adam, each under a stricter objective than the last, and stops when
a round does no better on the held-out ratings."""

import logging
import math
from copy import deepcopy
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
import torch

from posterior.factors import Factors
from posterior.likelihood import Likelihood
from training.item_gaussians import LEAST_NOISE, UNTUNED_NOISE, as_factors, standardised
from training.learner import Fitted, Progress, Stage, part_of
from training.least_squares import Choice, LeastSquares
from training.options import Options
from training.ratings import Ratings
from training.torch_setup import device_named, torch_threads
from training.vabmf.batches import Batch, minibatches
from training.vabmf.network import Counts, Network
from training.vabmf.objective import AS_WRITTEN, Objective
from training.workers import Workers

log = logging.getLogger(__name__)

DEFAULT_RANK = 30
ROUGH_SWEEPS, ROUGH_RIDGES = 6, (0.45, 3.0)  # of the PMF that it starts from
STEPS_A_ROUND = 40  # unless the number of sweeps is given
MOST_ROUNDS = 12
LEARNING_RATE = 0.15
ACTIVE_VARIANCE = 0.01  # of E[z_k] over items: above it a unit is active (Burda et al., 2016)


class State(NamedTuple):
    network: Network
    objective: Objective
    noise_variance: float  # the mean squared error on held-out ratings


class Data(NamedTuple):
    batches: list[Batch]
    counts: Counts


class Vabmf:
    def __init__(
        self, options: Options, workers: Workers, objective: Objective | None = None
    ) -> None:
        self.options, self.workers, self.device = options, workers, device_named(options.device)
        self.rank = options.rank or DEFAULT_RANK
        self.first_objective = objective or (
            AS_WRITTEN if options.objective == "as-written" else Objective()
        )
        self.generator = torch.Generator(self.device).manual_seed(options.seed)
        self.likelihood: Likelihood | None = None
        self.state: State | None = None
        self.rounds: list[dict[str, Any]] = []
        self.held_out_errors: list[float] = []

    def fit(self, stage: Stage, progress: Progress) -> Fitted:
        self.likelihood, ratings, held_out = standardised(stage, self.likelihood)
        with torch_threads(self.options.threads):
            batches = minibatches(ratings, self.options.seed, self.device)
            data = Data(batches, Counts.of(ratings, self.device))
            state = self.state or self._start(ratings, held_out)
            if held_out is None:
                self._round(state, data, progress)
            else:
                state = self._tune(state, data, Batch.of(held_out, self.device), progress)
            self.state = state
            factors, latent_report = self._summarise(state, data.counts)
        diagnostics = {
            "rank": self.rank,
            **latent_report,
            "rounds": list(self.rounds),
            "trace": {"held_out_error": self.held_out_errors},
        }
        return Fitted(self.likelihood, factors, diagnostics)

    def _start(self, ratings: Ratings, held_out: Ratings | None) -> State:
        seed, objective = self.options.seed, self.first_objective
        problem = LeastSquares(ratings, self.workers, ROUGH_SWEEPS, seed)
        rough = problem.solve(Choice(self.rank, ROUGH_RIDGES))
        counts, generator = Counts.of(ratings, "cpu"), torch.Generator()
        network = Network(rough, self.rank, objective.tau, counts, generator.manual_seed(seed))
        noise = rough.mean_squared_error(held_out) + LEAST_NOISE if held_out else UNTUNED_NOISE
        return State(network.to(self.device), objective, noise)

    def _tune(self, state: State, data: Data, held_out: Batch, progress: Progress) -> State:
        best: State | None = None
        for number in range(MOST_ROUNDS):
            self._round(state, data, part_of(progress, 1 - 0.75**number, 1 - 0.75 ** (number + 1)))
            with torch.no_grad():
                latents = state.network.latents(data.counts.items)
                squares = float(state.network.squared_error(held_out, latents))
            error = squares / len(held_out.ratings)
            self.held_out_errors.append(round(error, 5))
            state = state._replace(noise_variance=error + LEAST_NOISE)
            if best is not None and not state.noise_variance < best.noise_variance:
                break
            best, state = deepcopy(state), state._replace(objective=state.objective.stricter())
        return best or state

    def _round(self, state: State, data: Data, progress: Progress) -> None:
        """The learning rate rises over the first steps, and falls to zero over the last half."""
        network, objective, noise_variance = state
        sweeps = self.options.sweeps or math.ceil(STEPS_A_ROUND / len(data.batches))
        steps = sweeps * len(data.batches)
        adam = torch.optim.Adam(network.groups(LEARNING_RATE), betas=(0.9, 0.99), fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            adam, lambda step: min((step + 1) / 5, 1, 2 * (1 - step / steps))
        )
        for step, batch in zip(range(steps), cycle(data.batches)):
            noise = torch.randn(network.items.shape, generator=self.generator, device=self.device)
            terms = objective.terms(network, batch, data.counts, noise_variance, noise)
            torch.autograd.backward(objective.total(terms, noise_variance))
            adam.step()
            adam.zero_grad()
            schedule.step()
            progress((step + 1) / steps)
        self.rounds.append(
            {
                "sweeps": sweeps,
                "tau": objective.tau,
                "weight": round(objective.weight(noise_variance), 4),
                "terms": {name: float(f"{term.item():.6g}") for name, term in terms.items()},
            }
        )
        log.info("VABMF round %d: %s", len(self.rounds), self.rounds[-1])

    @torch.no_grad()
    def _summarise(self, state: State, counts: Counts) -> tuple[Factors, dict[str, Any]]:
        """What serving needs, and whether z is in use."""
        network, objective, noise_variance = state
        latents, bias_variances = network.latents(counts.items), network.log_bias_variances.exp()
        bias_precisions = 1 / bias_variances[1] + counts.items / noise_variance
        means = torch.column_stack([network.items + latents.mean, network.item_biases])
        spreads = torch.column_stack([(latents.log_variance / 2).exp(), bias_precisions.rsqrt()])
        # The refresh weighs a user's prior against their ratings as training did.
        precisions = np.r_[np.full(self.rank, objective.tau), 1 / bias_variances[0].item()]
        precisions *= objective.weight(noise_variance) / (2 * noise_variance)
        items = (means.cpu().numpy(), spreads.cpu().numpy())
        return as_factors(*items, precisions, 1 / noise_variance, self.options.seed), {
            "kl_per_item": round(latents.divergences().sum(1).mean().item(), 3),
            "active_units": int((latents.mean.var(0) > ACTIVE_VARIANCE).sum()),
        }
