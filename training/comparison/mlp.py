"""Non-linear factorisation: the standardised rating is MLP[p ⊕ q], as in neural collaborative
filtering (He et al., 2017). Held-out ratings choose the ridge on p and q, and when to stop."""

import math
from collections.abc import Iterator
from copy import deepcopy
from functools import cache
from itertools import islice

import torch
from torch import Tensor, nn

from posterior.arrays import Floats, Indices
from training.comparison.regressor import Regression, Tuning
from training.learner import Progress
from training.options import Options
from training.ratings import Ratings
from training.search import descend
from training.torch_setup import device_named, torch_threads

EMBEDDING, HIDDEN = 32, 64
FIRST_RIDGE, RATIO = 15.0, 2.0
LEARNING_RATE, LAYER_DECAY = 0.01, 1e-4
FEWEST_IN_BATCH, MOST_BATCHES = 512, 100  # a step moves every embedding, so their number is capped
MOST_EPOCHS, PATIENCE = 40, 3
UNTUNED = (3.0, None, 40)  # what stands for `_tune` where too few ratings are held out
AVERAGING = 0.03  # each step's share in the running average of the weights, which is what predicts


class Mlp(nn.Module):
    def __init__(self, n_users: int, n_items: int) -> None:
        """Each side has one more row, for the unseen. No rating moves it from zero."""
        super().__init__()
        self.users, self.items = (
            nn.Parameter(torch.vstack([0.05 * torch.randn(n, EMBEDDING), torch.zeros(EMBEDDING)]))
            for n in (n_users, n_items)
        )
        self.layers = nn.Sequential(
            *(nn.Linear(2 * EMBEDDING, HIDDEN), nn.ReLU()),
            *(nn.Linear(HIDDEN, HIDDEN // 2), nn.ReLU()),
            nn.Linear(HIDDEN // 2, 1),
        )

    def forward(self, users: Tensor, items: Tensor) -> Tensor:
        embeddings = self.users.index_select(0, users), self.items.index_select(0, items)
        scores: Tensor = self.layers(torch.hstack(embeddings))
        return scores[:, 0]

    @torch.no_grad()
    def predict(self, users: Indices, items: Indices) -> Floats:
        pairs = (torch.tensor(each, device=self.users.device) for each in (users, items))
        return self.forward(*pairs).cpu().numpy()


def mlp(
    options: Options, ratings: Ratings, tuning: Tuning | None, progress: Progress
) -> Regression:
    with torch_threads(options.threads):
        ridge, error, epochs = _tune(tuning, options, progress) if tuning else UNTUNED
        model = next(islice(_epochs(ratings, ridge, options), epochs - 1, None))
    return Regression(model.predict, error, {"ridge": round(ridge, 3), "epochs": epochs})


def _tune(tuning: Tuning, options: Options, progress: Progress) -> tuple[float, float, int]:
    """The best ridge, its held-out error, and after how many epochs it had that."""
    kept, held_out = tuning

    @cache
    def stopped_early(ridge: float) -> tuple[float, int]:
        progress(1 - 0.75 ** stopped_early.cache_info().currsize)
        best = (math.inf, 0)
        for epoch, model in enumerate(_epochs(kept, ridge, options), 1):
            errors = model.predict(held_out.users, held_out.items) - held_out.values
            best = min(best, (float((errors**2).mean()), epoch))
            if epoch == min(best[1] + PATIENCE, MOST_EPOCHS):
                break
        return best

    (ridge,) = descend(lambda ridges: stopped_early(*ridges)[0], (FIRST_RIDGE,), (RATIO,))
    return ridge, *stopped_early(ridge)


def _epochs(ratings: Ratings, ridge: float, options: Options) -> Iterator[Mlp]:
    """The model after each pass over the ratings."""
    device, generator = device_named(options.device), torch.Generator().manual_seed(options.seed)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(options.seed)
        model = Mlp(len(ratings.user_ids), len(ratings.item_ids)).to(device)
    average = deepcopy(model).requires_grad_(False)
    columns = [
        torch.tensor(c, device=device) for c in (ratings.users, ratings.items, ratings.values)
    ]
    embeddings = {"params": [model.users, model.items], "weight_decay": 2 * ridge / len(ratings)}
    layers = {"params": model.layers.parameters(), "weight_decay": LAYER_DECAY}
    adam = torch.optim.Adam([embeddings, layers], LEARNING_RATE, fused=True)
    size = max(FEWEST_IN_BATCH, math.ceil(len(ratings) / MOST_BATCHES))
    while True:
        order = torch.randperm(len(ratings), generator=generator).to(device)
        for batch in torch.split(order, size):
            users, items, values = (column[batch] for column in columns)
            torch.autograd.backward(nn.functional.mse_loss(model(users, items), values))
            adam.step()
            adam.zero_grad()
            for kept, moved in zip(average.parameters(), model.parameters(), strict=True):
                kept.lerp_(moved.detach(), AVERAGING)
        yield average
