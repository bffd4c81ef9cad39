"""VABMF's parameters, and its prediction  r̂_ij = ⟨u_i, v_j + E[z_j]⟩ + b_i + b_j."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from training.least_squares import Solution
from training.ratings import Ratings
from training.vabmf.autoencoder import Decoder, Encoder, Latents, random_mixing
from training.vabmf.batches import Batch
from training.vabmf.weights import Weights


class Counts(NamedTuple):
    """How many ratings each row has."""

    users: Tensor
    items: Tensor

    @classmethod
    def of(cls, ratings: Ratings, device: torch.device | str) -> Counts:
        users = np.bincount(ratings.users, minlength=len(ratings.user_ids))
        items = np.bincount(ratings.items, minlength=len(ratings.item_ids) + 1)
        return cls(*(torch.tensor(n, dtype=torch.float32, device=device) for n in (users, items)))


class Network(Weights):
    def __init__(
        self, start: Solution, rank: int, tau: float, counts: Counts, generator: torch.Generator
    ) -> None:
        """Starts by predicting as a rough PMF does.

        The priors τ‖v‖² and ‖z‖² are least, for a given v + z, at z = τ v, so that is how PMF's
        item factors are shared out. They are turned to their principal axes, as q(z) is diagonal.
        """
        super().__init__()
        pmf_users, pmf_items = torch.tensor(start.users), torch.tensor(start.items)
        users, items = pmf_users[:, :rank], pmf_items[:, :rank]
        axes, stretch = torch.linalg.eigh(items.T @ items).eigenvectors, 1.4 * tau**0.25

        def nudged(factors: Tensor, spread: float) -> Tensor:
            """A factor that PMF left at zero would have no gradient."""
            return factors + 0.05 * spread * torch.randn(factors.shape, generator=generator)

        users = nudged(users @ axes / stretch, tau**-0.5)
        self.users = self.weight(users, pace=0.5 * tau**-0.5)  # U
        self.items = self.weight(nudged(items @ axes * stretch, 1) / tau, pace=0.5 / tau)  # V
        self.user_biases = self.weight(pmf_users[:, rank], pace=0.1)
        self.item_biases = self.weight(pmf_items[:, rank + 1], pace=0.1)
        self.log_bias_variances = self.weight(torch.full((2,), math.log(0.1)), pace=0.5)

        mixing = random_mixing(rank, generator)
        evidence = counts.users @ users.square() / counts.users.sum()
        self.encoder = Encoder(users, mixing, tau, evidence)
        self.decoder = Decoder(users, mixing, tau)

    def latents(self, item_counts: Tensor) -> Latents:
        latents: Latents = self.encoder(self.users, self.items, item_counts)
        return latents

    def squared_error(self, batch: Batch, latents: Latents) -> Tensor:
        user_biases, item_biases = self.user_biases[:, None], self.item_biases[:, None]
        users = torch.hstack([self.users, user_biases, torch.ones_like(user_biases)])
        items = torch.hstack([self.items + latents.mean, torch.ones_like(item_biases), item_biases])
        return (batch.dots(users, items) - batch.ratings).square().sum()
