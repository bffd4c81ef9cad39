"""Top-N lists, as the API words them."""

from app.serving.predictions import Json, predict
from app.serving.service import View
from posterior.strategy import Strategy


def recommend(view: View, n: int, strategy: Strategy) -> Json:
    recommender, user = view.model.recommender, view.user.posterior
    rows = recommender.unrated(user, view.catalogue.listed)
    positions, scores = recommender.rank(user, rows, n, strategy)
    item_ids = [recommender.snapshot.item_ids[row] for row in rows[positions].tolist()]
    entries = predict(view, item_ids)
    for entry, score in zip(entries, scores.tolist(), strict=True):
        entry["score"], entry["title"] = score, view.catalogue.title(entry["item_id"])
    return {"items": entries, "model_version": view.model.version}
