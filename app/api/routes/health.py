"""Liveness and readiness. Neither needs a key."""

from fastapi import APIRouter, Request

from app.api.problems import MEDIA_TYPE
from app.api.routing import service_of

router = APIRouter(tags=["health"])


@router.get("/healthz")
async def alive() -> dict[str, str]:
    """The process answers."""
    return {"status": "alive"}


@router.get("/readyz", responses={503: {"description": "Not ready", "content": {MEDIA_TYPE: {}}}})
def ready(request: Request) -> dict[str, str | int]:
    """The database answers and a model is loaded."""
    return {"status": "ready", "model_version": service_of(request).load_view("").model.version}
