"""Schemathesis over every operation: no server error, and no reply that breaks the schema."""

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.support.camps import ITEMS

CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]
EXAMPLES = 12  # of each operation, valid and not
# Random ids name nothing, so these stand in for them part of the time.
KNOWN = {"user_id": "a1", "item_id": "A1", "version": 1, "job_id": 1}


def fuzz(http, operation, mode, statuses):
    @settings(
        max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    @given(operation.as_strategy(generation_mode=mode), st.booleans())
    def send(case, known):
        if known:
            case.path_parameters = {name: KNOWN[name] for name in case.path_parameters or ()}
        request = case.as_transport_kwargs(base_url=str(http.base_url))
        request["headers"] = {**request["headers"], "Authorization": http.headers["Authorization"]}
        del request["cookies"]
        response = http.request(**request)
        statuses.add(response.status_code)
        case.validate_response(response, checks=CHECKS)

    send()


def test_no_request_breaks_the_service_or_its_schema(api):
    api.post("/v1/items", items=[{"item_id": i, "title": i, "categories": [i[0]]} for i in ITEMS])
    schema = schemathesis.openapi.from_dict(api.get("/openapi.json"))
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) > 20
    statuses = set()
    for operation in sorted(operations, key=lambda each: each.method.upper() == "DELETE"):
        fuzz(api.http, operation, GenerationMode.POSITIVE, statuses)
        if operation.body or operation.query:
            fuzz(api.http, operation, GenerationMode.NEGATIVE, statuses)
    assert statuses >= {200, 202, 204, 404, 422}
