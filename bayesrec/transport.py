"""Sending one request: its retries and its errors."""

import json
import random
import time
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import httpx

FIRST_PAUSE, LONGEST_PAUSE = 0.2, 5.0  # seconds
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
_PASSING = (502, 503, 504)


class ServiceError(Exception):
    """The service, or a proxy before it, refused a request. `problem` is as in RFC 9457."""

    def __init__(self, problem: dict[str, Any]) -> None:
        super().__init__(problem)
        self.problem = problem
        self.status: int = problem["status"]
        self.detail: str = problem["detail"]
        self.errors: list[dict[str, str]] = problem.get("errors", [])  # each `field` and `message`

    def __str__(self) -> str:
        return f"{self.status}: {self.detail}"

    @classmethod
    def of(cls, response: httpx.Response) -> ServiceError:
        problem = {"status": response.status_code, "detail": response.reason_phrase}
        if response.headers.get("content-type", "").startswith("application/problem+json"):
            problem |= response.json()
        return cls(problem)


class Transport:
    def __init__(self, http: httpx.Client, retries: int) -> None:
        self.http, self.retries = http, retries

    def send(self, method: str, path: str, fields: Mapping[str, Any], *, repeatable: bool) -> Any:
        """The reply's JSON. `fields`, less those that are None, are the query or a POST's body.

        A request that may have reached the service is sent again only if it is `repeatable`.
        """
        given = {name: value for name, value in fields.items() if value is not None}
        if method == "POST":
            body, headers = json.dumps(given, default=_plain), {"Content-Type": "application/json"}
            request = self.http.build_request(method, path, content=body, headers=headers)
        else:
            request = self.http.build_request(method, path, params=given)
        for attempt in range(self.retries):
            try:
                return self._send_once(request)
            except (httpx.TransportError, ServiceError) as error:
                passing = not isinstance(error, ServiceError) or error.status in _PASSING
                if not (isinstance(error, _NEVER_SENT) or (repeatable and passing)):
                    raise
            time.sleep(min(FIRST_PAUSE * 2**attempt, LONGEST_PAUSE) * random.uniform(0.5, 1))
        return self._send_once(request)

    def _send_once(self, request: httpx.Request) -> Any:
        response = self.http.send(request)
        if not response.is_success:
            raise ServiceError.of(response)
        return response.json() if response.content else None


def _plain(value: Any) -> Any:
    """What `json` does not know: times, and NumPy's numbers."""
    if isinstance(value, datetime):
        if value.tzinfo is None:
            raise ValueError(f"{value} may be local time or UTC. Give it a time zone.")
        return value.timestamp()
    if hasattr(value, "item"):
        return value.item()
    raise TypeError(f"{value!r} cannot be sent as JSON.")
