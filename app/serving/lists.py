"""Lists of items, as the API words them: recommendations, questions and similar items."""

import heapq
import secrets
from collections.abc import Collection, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from app.errors import NotFoundError
from app.serving.catalogue import Catalogue
from app.serving.predictions import Json, predict
from app.serving.service import View
from posterior.arrays import Doubles, Indices, Longs
from posterior.explanations import explain
from posterior.questions import questions
from posterior.recommender import DEFAULT_LEVEL, Recommender
from posterior.similar import Similarity
from posterior.strategy import Strategy


class Filter(NamedTuple):
    """What may be in a list. Hidden and deleted items never are."""

    categories: Collection[str] = ()  # any of them; none means all
    exclude: Collection[str] = ()
    candidates: Sequence[str] | None = None
    include_rated: bool = False


class Detail(NamedTuple):
    """What each entry of a list says."""

    level: float = DEFAULT_LEVEL
    distribution: bool = False
    explain: bool = False


class Pool(NamedTuple):
    """The items that pass a filter."""

    rows: Indices  # in the model
    unseen: list[str]  # the ids of the last rows, which the model has not seen


NO_FILTER, PLAIN = Filter(), Detail()
_similarities: WeakKeyDictionary[Recommender, Similarity] = WeakKeyDictionary()


def recommend(
    view: View,
    n: int,
    strategy: Strategy,
    only: Filter = NO_FILTER,
    detail: Detail = PLAIN,
    seed: int | None = None,
) -> Json:
    recommender, user = view.model.recommender, view.user.posterior
    if seed is None:
        seed = secrets.randbits(64) if strategy == "explore" else 0
    pool = _pool(view, only, n)
    positions, scores = recommender.rank(user, pool.rows, n, strategy, seed)
    entries = _entries(view, pool, positions, scores, detail)
    if detail.explain:
        explained = explain(recommender, user, pool.rows[positions], strategy, seed)
        for entry, reasons in zip(entries, explained, strict=True):
            entry["because"] = [
                _named(view.catalogue, reason.item)
                | {
                    "rating": float(str(np.float32(reason.rating))),  # 0.1, not 0.10000000149
                    "effect": reason.effect,
                    "rating_effect": round(reason.rating_effect, 10),
                }
                for reason in reasons
            ]
    return {"items": entries, "model_version": view.model.version}


def ask(view: View, n: int, only: Filter) -> Json:
    """What is excluded is taken to be unknown to the user."""
    snapshot, excluded = view.model.recommender.snapshot, view.model.recommender.rows(only.exclude)
    skipped = excluded[excluded != snapshot.unseen_item]
    pool = _pool(view, only, 0)  # an answer about an unseen item would teach nothing yet
    chosen = questions(snapshot, view.user.posterior, skipped, pool.rows, n)
    return {"items": _entries(view, pool, *chosen, PLAIN), "model_version": view.model.version}


def neighbours(catalogue: Catalogue, item_id: str, n: int, categories: Collection[str]) -> Json:
    """An item that the model has not seen has none yet."""
    snapshot, entries = catalogue.model.recommender.snapshot, []
    item, slot = catalogue.items.get(item_id), catalogue.slot(item_id)
    if slot is None or (item and item.deleted):
        raise NotFoundError(f"There is no item {item_id!r}.")
    if slot < snapshot.unseen_item:
        allowed = catalogue.allowed(categories, [item_id])[: snapshot.unseen_item]
        rows = allowed.nonzero()[0].astype(np.int32)
        positions, scores = _similarity(catalogue.model.recommender).nearest(slot, rows, n)
        entries = [
            _named(catalogue, row) | {"score": score}
            for row, score in zip(rows[positions].tolist(), scores.round(4).tolist(), strict=True)
        ]
    return {"items": entries, "model_version": catalogue.model.version}


def _similarity(recommender: Recommender) -> Similarity:
    if recommender not in _similarities:
        _similarities[recommender] = Similarity(recommender.snapshot)
    return _similarities[recommender]


def _pool(view: View, only: Filter, fill_to: int) -> Pool:
    """Nothing tells apart the items that the model has not seen. So unless they are candidates,
    they are taken only to make up `fill_to`, in the order of their ids."""
    catalogue, seen = view.catalogue, view.model.recommender.snapshot.unseen_item
    exclude = only.exclude if only.include_rated else (*only.exclude, *view.user.unseen_rated)
    allowed = catalogue.allowed(only.categories, exclude)
    if not only.include_rated:
        allowed[view.user.posterior.items] = False

    if only.candidates is None:
        rows = allowed[:seen].nonzero()[0].astype(np.int32)
        if len(rows) >= fill_to:
            return Pool(rows, [])
        spare = (allowed[seen:].nonzero()[0] + seen).tolist()
        unseen = heapq.nsmallest(fill_to - len(rows), map(catalogue.ids.__getitem__, spare))
    else:
        known, unseen = [], []
        for item_id in sorted(set(only.candidates).difference(exclude)):
            slot = catalogue.slot(item_id)
            if not (allowed[slot] if slot is not None else not only.categories):
                continue
            if slot is not None and slot < seen:
                known.append(slot)
            else:
                unseen.append(item_id)
        rows = np.array(known, np.int32)
    return Pool(np.append(rows, np.full(len(unseen), seen, np.int32)), unseen)


def _entries(
    view: View, pool: Pool, positions: Longs, scores: Doubles, detail: Detail
) -> list[Json]:
    catalogue, seen = view.catalogue, len(pool.rows) - len(pool.unseen)
    item_ids = [
        catalogue.ids[row] if position < seen else pool.unseen[position - seen]
        for position, row in zip(positions.tolist(), pool.rows[positions].tolist(), strict=True)
    ]
    entries = predict(view, item_ids, detail.level, detail.distribution)
    for entry, item_id, score in zip(entries, item_ids, scores.tolist(), strict=True):
        entry["score"], entry["title"] = score, catalogue.title(item_id)
    return entries


def _named(catalogue: Catalogue, row: int) -> Json:
    return {"item_id": catalogue.ids[row], "title": catalogue.title(catalogue.ids[row])}
