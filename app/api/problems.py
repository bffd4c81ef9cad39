"""Every error, as RFC 9457 problem details."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

import orjson
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from app.errors import RefusalError
from app.store.database import describe
from posterior.errors import InputError

log = logging.getLogger(__name__)
MEDIA_TYPE = "application/problem+json"
MOST_FAULTS = 20
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "5"}}


class Fault(BaseModel):
    field: str
    message: str


class Problem(BaseModel):
    type: str
    title: str
    status: int
    detail: str
    errors: list[Fault] = []


def problem(
    status: int, detail: str, headers: Mapping[str, str] | None = None, **more: Any
) -> Response:
    body = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status}
    content = orjson.dumps(body | {"detail": _printable(detail), **more})
    return Response(content, status, headers or _HEADERS.get(status), MEDIA_TYPE)


def _printable(text: str) -> str:
    """A message may quote input, which may hold a lone surrogate."""
    return text.encode(errors="backslashreplace").decode()


def _invalid(error: RequestValidationError) -> Response:
    faults = [
        {
            "field": _printable(".".join(map(str, fault["loc"]))),
            "message": _printable(fault["msg"].removeprefix("Value error, ")),
        }
        for fault in error.errors()[:MOST_FAULTS]
    ]
    return problem(422, f"{faults[0]['field']}: {faults[0]['message']}", errors=faults)


async def _handle(_: Request, error: Exception) -> Response:
    match error:
        case RequestValidationError(body=bytes()):
            return problem(415, "Send JSON, with the header 'Content-Type: application/json'.")
        case RequestValidationError():
            return _invalid(error)
        case InputError():
            return problem(422, str(error))
        case RefusalError():
            return problem(error.status, str(error))
        case HTTPException():
            return problem(error.status_code, error.detail, error.headers)
        case ClientDisconnect():
            return problem(400, "The connection closed before the body ended.")
        case OperationalError():
            log.error("The database failed: %s", describe(error))
            return problem(503, "The database is unavailable. Try again shortly.")
    return problem(500, "Something went wrong in the service. Its log has the details.")


def install(application: FastAPI) -> None:
    kinds = (RequestValidationError, InputError, RefusalError, HTTPException, OperationalError)
    for kind in (*kinds, ClientDisconnect, Exception):
        application.add_exception_handler(kind, _handle)
