"""The state of the service."""

from fastapi import Request

from app.api.routing import keyed_router, service_of
from app.serving.status import Status, status

router = keyed_router("read", "status")


@router.get("/v1/status")
def get_status(request: Request) -> Status:
    """The scale, the live model and how well it is doing. It answers before the first model too."""
    return status(service_of(request))
