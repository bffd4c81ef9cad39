"""What VABMF minimises. As written (after Aldhubri et al., 2021),

    J = Σ (r_ij - r̂_ij)² + τ/2 (‖U‖² + ‖V‖²) - ELBO + λ_Φ ‖Φ‖² + λ_Θ ‖Θ‖²
    -ELBO = τ/2 Σ_j E_q ‖x_j - decoder(z_j)‖² + Σ_j KL(q(z_j) ‖ N(0, I))

There the ratings never see q's variance, so z is only a second point estimate. The default makes
J a variational bound on the ratings, with three changes:

- The squared error is its expectation under q(z), which adds `score_variance`, Σ u_ik² σ_jk².
- Each u_i is integrated out around its estimate, which adds `user_doubt` (see `_doubt`).
- The other terms are in nats, so they are weighted by twice the noise variance, times a
  temperature that held-out ratings choose.
"""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from training.vabmf.batches import Batch
from training.vabmf.network import Counts, Network

DATA_TERMS = ("squared_error", "score_variance")
WEIGHT_DECAY = 1e-3  # λ_Φ and λ_Θ


@dataclass(frozen=True)
class Objective:
    tau: float = 100.0
    temperature: float | None = 0.6  # None: every term has the weight 1
    without: frozenset[str] = frozenset()  # terms that are logged, but left out of the sum

    def stricter(self) -> Objective:
        """The next on a path from too little regularisation to too much."""
        if self.temperature is None:
            return replace(self, tau=self.tau * 1.5)
        return replace(self, temperature=self.temperature * 1.15)

    def weight(self, noise_variance: float) -> float:
        """Of the terms in nats, against the squared error."""
        return 1.0 if self.temperature is None else 2 * noise_variance * self.temperature

    def total(self, terms: dict[str, Tensor], noise_variance: float) -> Tensor:
        weight = self.weight(noise_variance)
        kept = [name for name in terms if name not in self.without]
        return torch.stack([terms[n] * (1 if n in DATA_TERMS else weight) for n in kept]).sum()

    def terms(
        self, network: Network, batch: Batch, counts: Counts, noise_variance: float, noise: Tensor
    ) -> dict[str, Tensor]:
        """The terms over ratings are estimated from the batch, and the reconstruction from one
        draw of z, made from `noise`. The others are exact."""
        users, items, latents = network.users, network.items, network.latents(counts.items)
        variances, n_ratings = latents.log_variance.exp(), counts.items.sum()
        batches = n_ratings / len(batch.ratings)
        second_moments = counts.items @ ((items + latents.mean).square() + variances) / n_ratings
        biases = (network.user_biases, network.item_biases)
        bias_variances = network.log_bias_variances.exp()
        bias_priors = [
            side.square().sum() / (2 * variance) + _doubt(n, variance[None] / noise_variance)
            for side, n, variance in zip(biases, counts, bias_variances, strict=True)
        ]
        return {
            "squared_error": batches * network.squared_error(batch, latents),
            "score_variance": batches * batch.dots(users.square(), variances).sum(),
            "user_prior": self.tau / 2 * users.square().sum(),
            "user_doubt": _doubt(counts.users, second_moments / (self.tau * noise_variance)),
            "item_prior": self.tau / 2 * items.square().sum(),
            "bias_prior": bias_priors[0] + bias_priors[1],
            "reconstruction": self.tau / 2 * network.decoder(users, items, latents.draw(noise)),
            "kl": latents.divergences().sum(),
            "encoder_decay": WEIGHT_DECAY * network.encoder.squared_norm(),
            "decoder_decay": WEIGHT_DECAY * network.decoder.squared_norm(),
        }


AS_WRITTEN = Objective(temperature=None, without=frozenset({"score_variance", "user_doubt"}))


def _doubt(counts: Tensor, evidence: Tensor) -> Tensor:
    """The cost of integrating Gaussian coordinates out: ½ log(posterior / prior precision) each,
    where one rating adds `evidence` to that ratio. For factors it takes the average rated item."""
    return torch.outer(counts, evidence).log1p().sum() / 2
