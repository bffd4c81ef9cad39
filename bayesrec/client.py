"""A client of the HTTP API."""

import time
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any, Self, cast
from urllib.parse import quote

import httpx

from bayesrec.ids import Id, as_text
from bayesrec.shapes import (
    Counts,
    Factors,
    Item,
    Job,
    Neighbour,
    NewItem,
    NewRating,
    Prediction,
    Rating,
    Recommendation,
    Strategy,
    TrainedModel,
    Who,
)
from bayesrec.transport import Transport

POLL_SECONDS = 0.25


class Client:
    """One pool of connections, safe across threads.

    A refusal raises `ServiceError`, and a network fault an `httpx.TransportError`. `timeout` is in
    seconds, for each try. Reads are retried. A write is retried only if it never left, or if it
    holds ratings that all have timestamps: any other might undo a write made between the tries.
    `options` go to `httpx.Client`.
    """

    def __init__(
        self, url: str, key: str, *, timeout: float = 30, retries: int = 2, **options: Any
    ) -> None:
        if not (key and key.strip()):
            raise ValueError("The key is empty. The admin key is in the data folder's admin.key.")
        root = url.rstrip("/").removesuffix("/v1")
        http = httpx.Client(base_url=root, timeout=timeout, **options)
        http.headers["Authorization"] = f"Bearer {key.strip()}"
        self._transport = Transport(http, retries)

    def close(self) -> None:
        self._transport.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def predict(
        self, user_id: Id, item_id: Id, *, level: float | None = None, distribution: bool = False
    ) -> Prediction:
        """What a user will make of an item, and how sure that is."""
        pair = {"user_id": as_text(user_id), "item_id": as_text(item_id)}
        reply = self._get("/v1/predict", **pair, level=level, distribution=distribution)
        return cast(Prediction, reply)

    def predict_many(
        self,
        pairs: Iterable[tuple[Id, Id]],
        *,
        level: float | None = None,
        distribution: bool = False,
    ) -> list[Prediction]:
        """For (user, item) pairs, in their order, all from one model."""
        named = [{"user_id": as_text(user), "item_id": as_text(item)} for user, item in pairs]
        reply = self._ask("/v1/predict", pairs=named, level=level, distribution=distribution)
        return _entries(reply, "predictions")

    def recommend(
        self,
        who: Who,
        n: int = 10,
        *,
        strategy: Strategy = "best",
        seed: int | None = None,
        categories: Iterable[str] | None = None,
        candidates: Iterable[Id] | None = None,
        exclude: Iterable[Id] | None = None,
        include_rated: bool = False,
        explain: bool = False,
        level: float | None = None,
        distribution: bool = False,
    ) -> list[Recommendation]:
        """The best items for a user, or for a visitor with the ratings `{item: rating}`."""
        reply = self._ask(
            "/v1/recommendations",
            **_someone(who),
            n=n,
            strategy=strategy,
            seed=seed,
            categories=_texts(categories),
            candidates=_texts(candidates),
            exclude=_texts(exclude),
            include_rated=include_rated,
            explain=explain,
            level=level,
            distribution=distribution,
        )
        return _entries(reply, "items")

    def questions(
        self,
        who: Who,
        n: int = 10,
        *,
        categories: Iterable[str] | None = None,
        exclude: Iterable[Id] | None = None,
    ) -> list[Recommendation]:
        """What to ask a user, or a visitor, to rate next."""
        only = {"categories": _texts(categories), "exclude": _texts(exclude)}
        return _entries(self._ask("/v1/questions", **_someone(who), n=n, **only), "items")

    def similar(
        self, item_id: Id, n: int = 10, *, categories: Iterable[str] | None = None
    ) -> list[Neighbour]:
        path = f"/v1/items/{_segment(item_id)}/similar"
        return _entries(self._get(path, n=n, categories=_texts(categories)), "items")

    def factors(self, user_id: Id) -> Factors:
        return cast(Factors, self._get(f"/v1/users/{_segment(user_id)}/factors"))

    def ratings(self, user_id: Id) -> Iterator[Rating]:
        """All of a user's ratings, fetched a page at a time."""
        return self._pages(f"/v1/users/{_segment(user_id)}/ratings", "ratings")

    def items(self, search: str | None = None) -> Iterator[Item]:
        """The catalogue, or the items with `search` in their title, a page at a time."""
        return self._pages("/v1/items", "items", search=search)

    def item(self, item_id: Id) -> Item:
        return cast(Item, self._get(f"/v1/items/{_segment(item_id)}"))

    def status(self) -> dict[str, Any]:
        """The scale, the live model's version and its accuracy on new ratings."""
        return dict(self._get("/v1/status"))

    def rate(
        self,
        user_id: Id,
        item_id: Id,
        rating: float,
        timestamp: datetime | str | float | None = None,
    ) -> Counts:
        return self.rate_many(
            [{"user_id": user_id, "item_id": item_id, "rating": rating, "timestamp": timestamp}]
        )

    def rate_many(self, ratings: Iterable[NewRating]) -> Counts:
        """Store all of the ratings or none."""
        rows = [
            {**row, "user_id": as_text(row["user_id"]), "item_id": as_text(row["item_id"])}
            for row in ratings
        ]
        # A missing time is not filled in here: by a slow clock, a new rating would count as stale.
        dated = all(row.get("timestamp") is not None for row in rows)
        reply = self._transport.send("POST", "/v1/ratings", {"ratings": rows}, repeatable=dated)
        return cast(Counts, reply)

    def delete_rating(self, user_id: Id, item_id: Id) -> None:
        self._write("DELETE", f"/v1/users/{_segment(user_id)}/ratings/{_segment(item_id)}")

    def erase_user(self, user_id: Id) -> None:
        self._write("DELETE", f"/v1/users/{_segment(user_id)}")

    def put_items(self, items: Iterable[NewItem]) -> None:
        """Add or change items. A field that is left out keeps its value."""
        self._write(
            "POST",
            "/v1/items",
            items=[{**item, "item_id": as_text(item["item_id"])} for item in items],
        )

    def delete_item(self, item_id: Id) -> None:
        self._write("DELETE", f"/v1/items/{_segment(item_id)}")

    def retrain(self, **options: Any) -> Job:
        """Start training, with the options of `bayesrec train`."""
        return cast(Job, self._write("POST", "/v1/admin/retrain", **options))

    def job(self, job_id: int) -> Job:
        return cast(Job, self._get(f"/v1/admin/jobs/{job_id:d}"))

    def wait(self, job_id: int, timeout: float = 3600) -> Job:
        """The job once it has ended, whatever its `status`. A timeout leaves it running."""
        deadline = time.monotonic() + timeout
        while (job := self.job(job_id))["status"] in ("queued", "running"):
            if time.monotonic() >= deadline:
                raise TimeoutError(f"Job {job_id} is still {job['status']} after {timeout:g} s.")
            time.sleep(POLL_SECONDS)
        return job

    def cancel(self, job_id: int) -> Job:
        return cast(Job, self._write("DELETE", f"/v1/admin/jobs/{job_id:d}"))

    def models(self) -> list[TrainedModel]:
        """Newest first."""
        return list(self._get("/v1/admin/models")["models"])

    def activate(self, version: int) -> None:
        """Roll back or forward."""
        self._write("POST", f"/v1/admin/models/{version:d}/activate")

    def _get(self, path: str, **query: Any) -> Any:
        return self._transport.send("GET", path, query, repeatable=True)

    def _ask(self, path: str, **body: Any) -> Any:
        """A POST that changes nothing."""
        return self._transport.send("POST", path, body, repeatable=True)

    def _write(self, method: str, path: str, **body: Any) -> Any:
        return self._transport.send(method, path, body, repeatable=False)

    def _pages(self, path: str, name: str, **query: Any) -> Iterator[Any]:
        while True:
            page = self._get(path, **query)
            yield from page[name]
            if page["next_cursor"] is None:
                return
            query["cursor"] = page["next_cursor"]


def _segment(value: Id) -> str:
    """An id as one segment of a path. `..` would make deleting a rating erase its user."""
    if (text := as_text(value)) in ("", ".", ".."):
        raise ValueError(f"{text!r} is not an id.")
    return quote(text, safe="")


def _texts(values: Iterable[Id] | None) -> list[str] | None:
    if isinstance(values, str):
        raise TypeError(f"Give a list, such as [{values!r}], not one string.")
    return None if values is None else [as_text(value) for value in values]


def _someone(who: Who) -> dict[str, Any]:
    if not isinstance(who, Mapping):
        return {"user_id": as_text(who)}
    return {"ratings": [{"item_id": as_text(item), "rating": each} for item, each in who.items()]}


def _entries(reply: dict[str, Any], name: str) -> list[Any]:
    return [entry | {"model_version": reply["model_version"]} for entry in reply[name]]
