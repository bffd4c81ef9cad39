"""The counters that each worker keeps for Prometheus.

With several workers, `bayesrec serve` names a folder in PROMETHEUS_MULTIPROC_DIR. The counters
then live in files there, and whichever worker is scraped adds them all up.
"""

import os
from collections.abc import Iterable

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, disable_created_metrics
from prometheus_client.multiprocess import MultiProcessCollector

disable_created_metrics()  # several workers have none, so neither should one
_registry = CollectorRegistry()

REQUESTS = Histogram(
    "bayesrec_request_duration_seconds",
    "From the start of a request to the start of its reply",
    ["method", "route", "status"],
    buckets=(0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30),
    registry=_registry,
)
CACHE_HITS = Counter("bayesrec_cache_hits", "Users' posteriors found cached", registry=_registry)
CACHE_MISSES = Counter("bayesrec_cache_misses", "Users' posteriors computed", registry=_registry)


def of_all_workers() -> Iterable[Metric]:
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        return list(MultiProcessCollector(None).collect())
    return _registry.collect()
