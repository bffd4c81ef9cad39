"""The variational autoencoder over the columns x_j = U v_j of the latent matrix X = UVᵀ.

    encoder Φ:  h = tanh(W x_j + b),   q(z_j) = N(A h + a, diag(exp(S h + s) / (1 + n_j ρ)))
    decoder Θ:  g = tanh(G z_j + c),   x_j ~ N(D g, τ⁻¹ I)

n_j is the item's number of ratings, which a column of X does not reveal. W and D have a column or
a row for each user, yet X is never built: W x_j is (WU) v_j, and the squared error expands into
matrices of the rank's size.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from training.vabmf.weights import Weights

FEWEST_HIDDEN = 32
GAIN = 0.5  # of the hidden layers at the start: small enough that tanh is nearly straight


class Latents(NamedTuple):
    """q(z), as (items, rank) arrays."""

    mean: Tensor
    log_variance: Tensor

    def draw(self, noise: Tensor) -> Tensor:
        """The reparameterisation trick: standard normal noise in, a differentiable draw out."""
        return self.mean + (self.log_variance / 2).exp() * noise

    def divergences(self) -> Tensor:
        """KL(q ‖ N(0, 1)) of each coordinate."""
        return (self.mean.square() + self.log_variance.exp() - 1 - self.log_variance) / 2


class Encoder(Weights):
    def __init__(self, users: Tensor, mixing: Tensor, z_per_v: float, evidence: Tensor) -> None:
        """Starts as E[z_j] ≈ z_per_v · v_j. mixing: (hidden, rank), with orthonormal columns.
        evidence: (rank,), the precision ρ that one rating adds."""
        super().__init__()
        hidden, rank = mixing.shape
        gram = users.T @ users
        inverse = torch.linalg.solve(gram + 1e-3 * gram.trace() / rank * torch.eye(rank), users.T)
        self.first = self.weight(GAIN * z_per_v * mixing @ inverse, share=0.1)  # W
        self.first_bias = self.weight(torch.zeros(hidden), pace=0.01)
        self.mean = self.weight(mixing / GAIN, share=0.1)  # Aᵀ
        self.mean_bias = self.weight(torch.zeros(rank), pace=0.1)
        self.log_variance = self.weight(torch.zeros(hidden, rank), pace=0.03)  # Sᵀ
        self.log_variance_bias = self.weight(torch.zeros(rank), pace=0.03)
        self.log_evidence = self.weight(evidence.log(), pace=0.5)

    def forward(self, users: Tensor, items: Tensor, counts: Tensor) -> Latents:
        hidden = torch.addmm(self.first_bias, items, (self.first @ users).T).tanh()
        log_variance = torch.addmm(self.log_variance_bias, hidden, self.log_variance)
        known = torch.outer(counts, self.log_evidence.exp()).log1p()
        return Latents(torch.addmm(self.mean_bias, hidden, self.mean), log_variance - known)


class Decoder(Weights):
    def __init__(self, users: Tensor, mixing: Tensor, z_per_v: float) -> None:
        """Starts as the encoder's inverse."""
        super().__init__()
        self.first = self.weight(GAIN * mixing.T, share=0.3)  # Gᵀ
        self.first_bias = self.weight(torch.zeros(len(mixing)), pace=0.01)
        self.last = self.weight(users @ mixing.T / (GAIN * z_per_v), share=0.3)  # D

    def forward(self, users: Tensor, items: Tensor, latents: Tensor) -> Tensor:
        """Σ_j ‖U v_j - D g_j‖² = ⟨UᵀU, VᵀV⟩ - 2 ⟨UᵀD, Vᵀg⟩ + ⟨DᵀD, gᵀg⟩."""
        hidden, last = torch.addmm(self.first_bias, latents, self.first).tanh(), self.last
        return (
            ((users.T @ users) * (items.T @ items)).sum()
            - 2 * ((users.T @ last) * (items.T @ hidden)).sum()
            + ((last.T @ last) * (hidden.T @ hidden)).sum()
        )


def random_mixing(rank: int, generator: torch.Generator) -> Tensor:
    noise = torch.randn(max(rank, FEWEST_HIDDEN), rank, generator=generator)
    mixing: Tensor = torch.linalg.qr(noise).Q
    return mixing
