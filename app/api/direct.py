"""A quicker way into the routes that are called most.

FastAPI resolves a route's parameters one at a time, given or not, which costs about as much as
making a top-10 list. Here pydantic checks them all in one call, against the same annotations.
"""

import inspect
from typing import Any, get_origin

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from pydantic import ValidationError, create_model

from app.api.routing import Handler, keyed_router
from app.keys import Role


class _DirectRoute(APIRoute):
    """For an `async` endpoint that takes `request` and then only path and query parameters, and
    returns a `Response`. Bad input goes the usual way, so that it gets the usual error."""

    def get_route_handler(self) -> Handler:
        usual, endpoint = super().get_route_handler(), self.endpoint
        _, *parameters = inspect.signature(endpoint).parameters.values()
        fields: dict[str, Any] = {
            each.name: (each.annotation, ... if each.default is each.empty else each.default)
            for each in parameters
        }
        model = create_model("Parameters", **fields)
        repeatable = {
            name
            for name, field in model.model_fields.items()
            if get_origin(field.annotation) is list
        }

        async def handle(request: Request) -> Response:
            query = request.query_params
            given: dict[str, Any] = {
                name: query.getlist(name) if name in repeatable else query[name] for name in query
            }
            try:
                checked = model.model_validate(given | request.path_params)
            except ValidationError:
                return await usual(request)
            response: Response = await endpoint(request, **vars(checked))
            return response

        return handle


def direct_router(role: Role, tag: str) -> APIRouter:
    router = keyed_router(role, tag)
    router.route_class = type("KeyedDirectRoute", (router.route_class, _DirectRoute), {})
    return router
