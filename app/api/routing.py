"""What every route shares: its key, strict parameters, a limit on its body, ids in the path."""

from collections.abc import Callable, Coroutine
from typing import Any
from urllib.parse import quote, unquote

import orjson
from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from starlette.convertors import Convertor, register_url_convertor
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app import limits
from app.api.problems import MEDIA_TYPE, Problem
from app.errors import TooLargeError
from app.keys import Role
from app.serving.service import Service
from posterior.errors import InputError

type Handler = Callable[[Request], Coroutine[Any, Any, Response]]


class RawPath:
    """Route on the path as it was sent, so that the id `a/b`, sent as `a%2Fb`, is one segment."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            scope["path"] = scope["raw_path"].decode(errors="surrogateescape")
        await self.app(scope, receive, send)


class _IdConvertor(Convertor[str]):
    """`{name:id}` in a path: one segment, decoded once it has been matched."""

    regex = "[^/]+"

    def convert(self, value: str) -> str:
        return unquote(value, errors="surrogateescape")

    def to_string(self, value: str) -> str:
        return quote(value, safe="")


register_url_convertor("id", _IdConvertor())


def service_of(request: Request) -> Service:
    service: Service = request.scope["state"]["service"]
    return service


def reply(content: object, status: int = 200) -> Response:
    """JSON that skips FastAPI's own encoding. The route's `response_model` documents it."""
    return Response(orjson.dumps(content), status, media_type="application/json")


async def _with_body(request: Request) -> Request:
    """Read the body, but no more of it than the limit, and none if it is declared too long."""
    declared, received = int(request.headers.get("content-length", 0)), 0

    async def receive() -> Message:
        nonlocal received
        if declared <= limits.BODY_BYTES:
            message = await request.receive()
            if (received := received + len(message.get("body", b""))) <= limits.BODY_BYTES:
                return message
        raise TooLargeError(
            f"A request's body can have at most {limits.BODY_BYTES // 2**20} MiB. "
            "Send smaller batches, or use `bayesrec import`."
        )

    limited = Request(request.scope, receive)
    await limited.body()
    return limited


def keyed_router(role: Role, tag: str) -> APIRouter:
    """Its routes check the key before reading the body, and refuse unknown parameters."""

    class KeyedRoute(APIRoute):
        def __init__(self, *args: Any, **options: Any) -> None:
            options["openapi_extra"] = {"security": [{"key": []}], "x-role": role}
            super().__init__(*args, **options)

        def get_route_handler(self) -> Handler:
            handle = super().get_route_handler()
            known = {parameter.alias for parameter in self.dependant.query_params}
            takes_body = self.body_field is not None
            writes = role != "read" and self.methods != {"GET"}

            async def guarded(request: Request) -> Response:
                authorization = dict(request.scope["headers"]).get(b"authorization", b"")
                service_of(request).keys.check(authorization, role)
                if unknown := request.query_params.keys() - known:
                    raise InputError(f"query.{min(unknown)}: this route has no such parameter")
                if takes_body:
                    request = await _with_body(request)
                if writes:
                    async with service_of(request).turn_to_write:
                        return await handle(request)
                return await handle(request)

            return guarded

    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    problem = {"description": "Problem details", "model": Problem, "content": content}
    return APIRouter(tags=[tag], route_class=KeyedRoute, responses={"4XX": problem, 503: problem})
