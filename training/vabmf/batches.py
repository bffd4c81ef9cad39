"""Minibatches of ratings, and the one operation on them: a dot product for each rated pair.

Indexing the factors by rating would hold ratings × rank numbers and scatter as many back. The
sampled product here holds one number a rating, and its gradients are two sparse products.
"""

import warnings
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from training.ratings import Ratings

RATINGS_A_ROW = 25


class Batch(NamedTuple):
    by_user: Tensor  # (users, items + 1), sparse CSR: the standardised ratings
    item_order: Tensor  # the ratings' positions, sorted by item
    item_starts: Tensor  # where each item's run starts in that order
    raters: Tensor  # the users, in that order

    @classmethod
    def of(cls, ratings: Ratings, device: torch.device) -> Batch:
        shape = (len(ratings.user_ids), len(ratings.item_ids) + 1)
        starts, items, values = ratings.by_user()
        order = ratings.items.argsort(kind="stable")
        item_starts = np.searchsorted(ratings.items[order], np.arange(shape[1]))

        def indices(array: Any) -> Tensor:
            return torch.as_tensor(array, dtype=torch.int32, device=device)

        with warnings.catch_warnings(action="ignore"):  # "sparse CSR support is in beta"
            by_user = torch.sparse_csr_tensor(
                indices(starts), indices(items), torch.as_tensor(values, device=device), shape
            )
        return cls(by_user, indices(order), indices(item_starts), indices(ratings.users[order]))

    @property
    def ratings(self) -> Tensor:
        return self.by_user.values()

    def dots(self, users: Tensor, items: Tensor) -> Tensor:
        """users[i] · items[j] for each rated pair (i, j)."""
        dots: Tensor = _Dots.apply(users, items, self)
        return dots


def minibatches(ratings: Ratings, seed: int, device: torch.device) -> list[Batch]:
    """A random partition. Every step also pays for each user and item, so batches are as large
    as makes the two costs alike, and a pass takes time in proportion to ratings and rows."""
    rows = len(ratings.user_ids) + len(ratings.item_ids)
    count = max(1, round(len(ratings) / (RATINGS_A_ROW * rows)))
    lots = np.random.default_rng(seed).integers(count, size=len(ratings), dtype=np.int32)
    return [Batch.of(ratings.select(lots == lot), device) for lot in range(count)]


class _Dots(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, users: Tensor, items: Tensor, batch: Batch) -> Tensor:
        ctx.save_for_backward(users, items)
        ctx.batch = batch
        dots: Tensor = torch.sparse.sampled_addmm(batch.by_user, users, items.T, beta=0).values()
        return dots

    @staticmethod
    def backward(ctx: Any, slopes: Tensor) -> tuple[Tensor, Tensor, None]:
        (users, items), (by_user, item_order, item_starts, raters) = ctx.saved_tensors, ctx.batch
        slopes, rated, starts = slopes.contiguous(), by_user.col_indices(), by_user.crow_indices()
        reordered = slopes.index_select(0, item_order)
        return (
            embedding_bag(rated, items, starts[:-1], mode="sum", per_sample_weights=slopes),
            embedding_bag(raters, users, item_starts, mode="sum", per_sample_weights=reordered),
            None,
        )
