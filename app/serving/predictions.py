"""Predictions, as the API words them."""

from collections.abc import Sequence
from typing import Any

from app.serving.service import Service, View
from app.store import ratings, state
from posterior.recommender import DEFAULT_LEVEL

type Json = dict[str, Any]

_BASIS = (("personal", "new_item"), ("new_user", "new_user_and_item"))


def predict(
    view: View, item_ids: Sequence[str], level: float = DEFAULT_LEVEL, distribution: bool = False
) -> list[Json]:
    recommender, user = view.model.recommender, view.user.posterior
    rows = recommender.rows(item_ids)
    predicted = recommender.predict(user, rows, level)
    basis, unseen = _BASIS[len(user.items) == 0], recommender.snapshot.unseen_item
    replies = [
        {
            "user_id": view.user_id,
            "item_id": item_id,
            "rating": rating,
            "std": std,
            "model_std": model_std,
            "interval": {"low": low, "high": high, "probability": probability},
            "p_like": p_like,
            "basis": basis[row == unseen],
        }
        for item_id, row, rating, std, model_std, low, high, probability, p_like in zip(
            item_ids, rows.tolist(), *[column.tolist() for column in predicted[:-1]], strict=True
        )
    ]
    if distribution:
        levels = recommender.snapshot.scale.levels.tolist()
        for reply, chances in zip(replies, predicted.distribution.round(7).tolist(), strict=True):
            reply["distribution"] = [
                {"rating": rating, "probability": chance}
                for rating, chance in zip(levels, chances, strict=True)
            ]
    return replies


def predict_pairs(
    service: Service, pairs: Sequence[tuple[str, str]], level: float, distribution: bool
) -> Json:
    """All from one model, even if another goes live meanwhile."""
    asked: dict[str, list[str]] = {}
    for user_id, item_id in pairs:
        asked.setdefault(user_id, []).append(item_id)
    with service.database.read() as connection:
        head = state.head(connection)
        revisions = ratings.revisions(connection, list(asked))
    catalogue = service.catalogue(head)
    model, answers = catalogue.model, {}
    for user_id, item_ids in asked.items():
        view = View(model, catalogue, user_id, service.user(model, user_id, revisions.get(user_id)))
        answers[user_id] = iter(predict(view, item_ids, level, distribution))
    predictions = [next(answers[user_id]) for user_id, _ in pairs]
    return {"predictions": predictions, "model_version": model.version}
