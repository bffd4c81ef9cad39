"""Every request is timed for Prometheus. Those that fail or are slow are logged."""

import logging
from collections.abc import Awaitable
from functools import cache
from http import HTTPMethod
from time import perf_counter

from prometheus_client import Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app import logs, metrics

SLOW_SECONDS = 5
_METHODS = frozenset(HTTPMethod)


class Observed:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        start, replied = perf_counter(), False

        def observing_send(message: Message) -> Awaitable[None]:
            nonlocal replied
            if not replied:
                replied = True
                _record(scope, message["status"], perf_counter() - start)
            return send(message)

        try:
            await self.app(scope, receive, observing_send)
        finally:
            if not replied:
                _record(scope, 500, perf_counter() - start)


def _record(scope: Scope, status: int, seconds: float) -> None:
    """No label is the client's own text, so there are only so many series."""
    method = scope["method"] if scope["method"] in _METHODS else "other"
    route = scope["route"].path_format if "route" in scope else "other"
    _series(method, route, status).observe(seconds)
    level = logging.WARNING if status >= 500 or seconds >= SLOW_SECONDS else logging.INFO
    if logs.requests.isEnabledFor(level):
        fields = {"method": method, "route": route, "status": status, "seconds": round(seconds, 6)}
        message = "%(method)s %(route)s gave %(status)s in %(seconds).4f s"
        logs.requests.log(level, message, fields, extra={"fields": fields})


@cache
def _series(method: str, route: str, status: int) -> Histogram:
    return metrics.REQUESTS.labels(method, route, status)
