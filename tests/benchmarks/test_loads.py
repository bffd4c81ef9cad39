"""The route benchmark keeps up with the API."""

import re

import pytest

from benchmarks import routes
from benchmarks.datasets import dataset

pytestmark = pytest.mark.sqlite_only


def test_every_route_has_a_load_that_it_accepts(api, tmp_path):
    data = dataset("small", tmp_path, tmp_path, trial=True)
    loads = [*routes.reads(data), *routes.writes(data)]
    api.post("/v1/items", items=[{"item_id": data.items[0]}])
    requests = [each.requests[0] for each in loads] + [request for _, request in routes.JOB]
    for request in requests:
        request.send(api.http)

    sent = [(request.method.lower(), request.target.partition("?")[0]) for request in requests]
    for path, methods in api.get("/openapi.json")["paths"].items():
        pattern = re.sub(r"{\w+}", "[^/]+", path)
        measured = {method for method, target in sent if re.fullmatch(pattern, target)}
        assert measured == set(methods), path
