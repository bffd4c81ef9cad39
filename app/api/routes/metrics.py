"""Metrics for Prometheus."""

from collections.abc import Iterator
from dataclasses import dataclass

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

from app import metrics
from app.api.routing import keyed_router, service_of
from app.serving.service import Service
from app.serving.status import LiveAccuracy, untrained_ratings
from app.store import jobs, live_scores, models
from app.store.database import UNAVAILABLE
from app.values import SECOND, now

router = keyed_router("metrics", "status")


@router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(request: Request) -> Response:
    """Prometheus's text format, for all of this server's workers."""
    text = generate_latest(_Scrape(service_of(request)))
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)


@dataclass
class _Scrape:
    service: Service

    def collect(self) -> Iterator[Metric]:
        """A scrape succeeds without the database, since that is when it is needed most."""
        yield from metrics.of_all_workers()
        try:
            stored = list(self._stored())
        except UNAVAILABLE:
            stored = []
        yield _gauge("database_up", "Whether the database answered", bool(stored))
        yield from stored

    def _stored(self) -> Iterator[Metric]:
        with self.service.database.read() as connection:
            untrained, model = untrained_ratings(connection), models.live(connection)
            scores = live_scores.of_model(connection, model.version) if model else None
            training = jobs.active(connection) is not None
        yield _gauge("ratings_since_training", "Ratings added, changed or deleted", untrained)
        yield _gauge("training", "Whether a job is queued or running", training)
        if model:
            age = (now() - model.created_at) / SECOND
            yield _gauge("model_version", "The live model", model.version)
            yield _gauge("model_age_seconds", "Since the live model was trained or added", age)
        if scores:
            live = LiveAccuracy.of(scores)
            yield _gauge("live_rmse", "On new ratings, before they were learnt", live.rmse)
            yield _gauge("live_interval_coverage", "Within interval", live.interval_coverage)
            yield _gauge("live_interval_probability", "As promised", live.interval_probability)
            yield CounterMetricFamily("bayesrec_live_ratings", "Ratings scored", scores.ratings)


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"bayesrec_{name}", meaning, value)
