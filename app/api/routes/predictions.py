"""Predicted ratings."""

from fastapi import APIRouter, Request, Response
from pydantic import Field

from app import limits
from app.api.direct import direct_router
from app.api.fields import Body, BodyId, Id, Level
from app.api.replies import FromModel, Prediction
from app.api.routing import keyed_router, reply, service_of
from app.serving.predictions import predict, predict_pairs
from posterior.errors import InputError
from posterior.recommender import DEFAULT_LEVEL

direct, usual = direct_router("read", "predictions"), keyed_router("read", "predictions")


class OnePrediction(Prediction, FromModel):
    pass


class Pair(Body):
    user_id: BodyId
    item_id: BodyId


class Pairs(Body):
    pairs: list[Pair] = Field(max_length=limits.BATCH)
    level: Level = DEFAULT_LEVEL
    distribution: bool = False


class Predictions(FromModel):
    predictions: list[Prediction]


@direct.get("/v1/predict", response_model=OnePrediction)
async def predict_one(
    request: Request,
    user_id: Id,
    item_id: Id,
    level: Level = DEFAULT_LEVEL,
    distribution: bool = False,
) -> Response:
    """What a user will make of an item, and how sure that is."""
    view = await service_of(request).view(user_id)
    (prediction,) = predict(view, [item_id], level, distribution)
    prediction["model_version"] = view.model.version
    return reply(prediction)


@usual.post("/v1/predict", response_model=Predictions)
def predict_many(request: Request, body: Pairs) -> Response:
    """Predictions for many pairs, in their order."""
    pairs = [(pair.user_id, pair.item_id) for pair in body.pairs]
    if len({user_id for user_id, _ in pairs}) > limits.BATCH_USERS:
        raise InputError(f"body.pairs: one request can name at most {limits.BATCH_USERS:,} users")
    return reply(predict_pairs(service_of(request), pairs, body.level, body.distribution))


router = APIRouter(routes=[*direct.routes, *usual.routes])
