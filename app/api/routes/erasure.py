"""Erasing a user."""

from fastapi import Request

from app.api.fields import Id
from app.api.routing import keyed_router, service_of
from app.store import erasures

router = keyed_router("write", "users")


@router.delete("/v1/users/{user_id:id}", status_code=204)
def erase_user(request: Request, user_id: Id) -> None:
    """Delete all of a user's ratings, and keep file imports from bringing them back."""
    service = service_of(request)
    with service.database.write() as connection:
        erasures.erase(connection, user_id)
    service.scrubber.empty_log()  # the workers' upkeep does the rest
