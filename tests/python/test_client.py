"""The client against the service."""

import pickle
from datetime import UTC, datetime
from typing import get_args

import numpy as np
import pytest

from bayesrec import Client, ServiceError, shapes
from posterior.strategy import Strategy
from tests.support.camps import ITEMS, LIKES_A
from tests.support.listening import listening
from tests.support.service import KEYS

pytestmark = pytest.mark.sqlite_only


@pytest.fixture
def client(api, settings):
    with listening(settings) as url, Client(url, KEYS["admin"]) as client:
        yield client


def test_replies_have_the_declared_fields(client):
    (entry, *_) = client.recommend("a1", explain=True, distribution=True)
    client.put_items([{"item_id": "A1"}])
    replies = {
        shapes.Recommendation: [entry, *client.questions("a1"), *client.questions(LIKES_A)],
        shapes.Prediction: [client.predict("a1", "A1"), *client.predict_many([("a1", "A1")])],
        shapes.Interval: [entry["interval"]],
        shapes.Chance: entry["distribution"],
        shapes.Reason: entry["because"],
        shapes.Neighbour: client.similar("A1"),
        shapes.Factors: [client.factors("a1")],
        shapes.Rating: list(client.ratings("a1")),
        shapes.Item: [client.item("A1"), *client.items()],
        shapes.Counts: [client.rate("u", "i", 3)],
        shapes.Job: [client.retrain()],
        shapes.TrainedModel: client.models(),
    }
    for shape, examples in replies.items():
        assert examples, shape
        assert all(shape.__required_keys__ <= each.keys() for each in examples), shape
    assert get_args(shapes.Strategy) == get_args(Strategy)


def test_lists_for_users_and_visitors_take_filters(client, api):
    def top(*arguments, **options):
        return [entry["item_id"] for entry in client.recommend(*arguments, **options)]

    assert top("a1", 5, strategy="rating") == api.top("a1", n=5, strategy="rating")
    assert top(LIKES_A, candidates=["B4", "A4", "A5", "A1"], exclude=["A5"]) == ["A4", "B4"]
    assert top(LIKES_A, candidates=["A1"], include_rated=True) == ["A1"]
    assert top({}, candidates=[]) == []
    client.put_items([{"item_id": "B9", "categories": ["x"]}])
    assert top({}, categories=["x"]) == ["B9"]
    assert [each["item_id"] for each in client.similar("B1", categories=["x", "y"])] == ["B9"]
    with pytest.raises(TypeError, match="Give a list"):
        top({}, categories="x")


def test_any_id_is_written_read_and_deleted(client):
    for name in ("a/b", "x y", "p+q&r", "50%", "%2F", "?#", "映画", "...", 7, np.int64(8)):
        client.rate_many({"user_id": name, "item_id": i, "rating": 4} for i in (name, "A1"))
        client.put_items([{"item_id": name, "title": "Odd"}])
        assert client.item(name)["item_id"] == str(name)
        assert client.predict(name, name)["basis"] == "new_item"
        client.delete_rating(name, name)
        assert [each["item_id"] for each in client.ratings(name)] == ["A1"]
        client.erase_user(name)
        client.delete_item(name)
        assert not list(client.ratings(name))
    assert not list(client.items())


def test_pages_are_followed_to_the_end(client):
    item_ids = sorted(f"item/{number}" for number in range(250))
    client.rate_many({"user_id": "u", "item_id": each, "rating": np.int8(3)} for each in item_ids)
    client.put_items({"item_id": each, "title": "Wanted"} for each in item_ids)
    client.put_items({"item_id": f"z{each}", "title": "Other"} for each in ITEMS)
    assert [each["item_id"] for each in client.ratings("u")] == item_ids
    assert [each["item_id"] for each in client.items("wanted")] == item_ids


def test_a_datetime_with_no_zone_is_refused(client):
    with pytest.raises(ValueError, match="time zone"):
        client.rate("u", "A1", 5, timestamp=datetime(2020, 5, 17))


def test_a_datetime_is_kept(client):
    moment = datetime(2020, 5, 17, 9, 30, 1, 250, UTC)
    client.rate("u", "i", 5, moment)
    assert datetime.fromisoformat(next(client.ratings("u"))["timestamp"]) == moment


def test_an_error_carries_the_problem_details(client):
    with pytest.raises(ServiceError, match=r"422: body\.n") as caught:
        client.recommend("a1", n=0)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.status, error.errors[0]["field"]) == (422, "body.n")
    assert error.detail == error.problem["detail"]


def test_a_job_is_awaited_and_cancelled(client):
    job = client.retrain(rank=6)
    with pytest.raises(TimeoutError, match="still queued"):
        client.wait(job["id"], timeout=0)
    client.cancel(job["id"])
    assert client.wait(job["id"])["status"] == "cancelled"
    client.activate(1)
    assert client.status()["model_version"] == 1


def test_the_address_may_end_in_the_apis_version(api, settings):
    with listening(settings) as url, Client(f"{url}/v1/", KEYS["read"]) as client:
        assert client.status()["model_version"] == 1


@pytest.mark.parametrize("key", ["", "\n", None])
def test_a_missing_key_is_said_at_once(key):
    with pytest.raises(ValueError, match="key is empty"):
        Client("http://127.0.0.1", key)
