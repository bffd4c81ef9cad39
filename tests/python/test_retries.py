"""What the client does when the network or a proxy fails it."""

import json
import subprocess
import sys

import httpx
import pytest

from bayesrec import Client, ServiceError, transport

REPEATABLE = {
    "prediction": lambda client: client.predict("u", "i"),
    "list": lambda client: client.recommend("u"),
    "dated rating": lambda client: client.rate("u", "i", 5, timestamp=0),
}
ONCE_ONLY = {
    "undated rating": lambda client: client.rate("u", "i", 5),
    "partly dated ratings": lambda client: client.rate_many(
        [{"user_id": "u", "item_id": "i", "rating": 5} | time for time in ({"timestamp": 1}, {})]
    ),
    "deletion": lambda client: client.delete_rating("u", "i"),
    "erasure": lambda client: client.erase_user("u"),
    "items": lambda client: client.put_items([{"item_id": "i"}]),
    "retrain": lambda client: client.retrain(),
    "activation": lambda client: client.activate(1),
}
MAYBE_RECEIVED = [httpx.ReadTimeout("slow"), httpx.RemoteProtocolError("cut"), 502, 503]


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr(transport, "FIRST_PAUSE", 0)


def failing(*faults):
    """A client that meets these faults and then succeeds, and the requests that it has made."""
    sent = []

    def answer(request):
        sent.append(request)
        if len(sent) > len(faults):
            return httpx.Response(200, json={"items": [], "model_version": 1})
        if isinstance(fault := faults[len(sent) - 1], Exception):
            raise fault
        return httpx.Response(fault, html="<h1>From a proxy</h1>")

    return Client("http://127.0.0.1/prefix", "key", transport=httpx.MockTransport(answer)), sent


@pytest.mark.parametrize("fault", MAYBE_RECEIVED)
@pytest.mark.parametrize("name", REPEATABLE)
def test_what_is_safe_to_repeat_is_retried(name, fault):
    client, sent = failing(fault, fault)
    REPEATABLE[name](client)
    assert len(sent) == 3
    assert len({(request.url, request.content) for request in sent}) == 1


@pytest.mark.parametrize("fault", MAYBE_RECEIVED)
@pytest.mark.parametrize("name", ONCE_ONLY)
def test_a_write_that_may_have_arrived_is_not_repeated(name, fault):
    client, sent = failing(fault)
    with pytest.raises((httpx.TransportError, ServiceError)):
        ONCE_ONLY[name](client)
    assert len(sent) == 1


@pytest.mark.parametrize("name", ONCE_ONLY)
def test_a_write_that_never_left_is_retried(name):
    client, sent = failing(httpx.ConnectError("refused"))
    ONCE_ONLY[name](client)
    assert len(sent) == 2


@pytest.mark.parametrize(("status", "tries"), [(502, 3), (404, 1), (500, 1), (301, 1)])
def test_retries_end_with_the_status(status, tries):
    client, sent = failing(*[status] * 5)
    with pytest.raises(ServiceError) as caught:
        client.status()
    assert (caught.value.status, len(sent)) == (status, tries)


def test_a_request_keeps_the_prefix_has_a_timeout_and_leaves_the_time_to_the_service():
    client, sent = failing()
    client.rate("u", "i", 5)
    assert sent[0].url.path == "/prefix/v1/ratings"
    assert sent[0].extensions["timeout"]["read"] == 30
    assert json.loads(sent[0].content)["ratings"][0]["timestamp"] is None


@pytest.mark.parametrize("item_id", ["..", ".", "", None, True, float("nan")])
def test_what_is_no_id_is_never_put_in_a_path(item_id):
    client, sent = failing()
    with pytest.raises(ValueError, match="id"):
        client.delete_rating("u", item_id)
    assert not sent


def test_the_client_imports_none_of_the_numerical_stack():
    code = "import sys; from bayesrec import Client; Client('http://x', 'k'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "httpx" in loaded
    assert not {"numpy", "scipy", "numba", "pyarrow", "fastapi", "app", "training"} & set(loaded)
