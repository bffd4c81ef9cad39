"""What holds for every route."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from app import limits
from app.serving.service import MOST_WRITING
from tests.support.service import wait_for

pytestmark = pytest.mark.sqlite_only
JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize("name", ["a/b", "50%", "%2F", "a/ratings", "x y+é?#映"])
def test_an_id_in_any_path_reaches_its_own_route(api, name):
    routes = [
        (method, path)
        for path, methods in api.get("/openapi.json")["paths"].items()
        for method in methods
        if re.search("{(user|item)_id}", path)
    ]
    assert len(routes) >= 9
    for method, path in routes:
        api.rate(name, {name: 4, "A1": 5})
        api.post("/v1/items", items=[{"item_id": name}])
        response = api.http.request(method, re.sub("{.*?}", quote(name, safe=""), path))
        assert response.is_success, (method, path, response.text)
    api.http.delete(f"/v1/users/{quote(name, safe='')}")
    assert api.predict(name, "A2")["basis"] == "new_user"


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_may_reach_the_limit_but_not_pass_it(empty_api, chunked):
    def post(size):
        body = json.dumps({"ratings": [{"user_id": "u", "item_id": "i", "rating": 4}]}).encode()
        body = body.ljust(size)
        return empty_api.http.post(
            "/v1/ratings", content=iter([body]) if chunked else body, headers=JSON
        )

    assert post(limits.BODY_BYTES).status_code == 200
    refusal = post(limits.BODY_BYTES + 1)
    assert (refusal.status_code, refusal.json()["status"]) == (413, 413)
    assert refusal.headers["content-type"] == "application/problem+json"
    assert "32 MiB" in refusal.json()["detail"]


def test_json_sent_as_a_form_is_told_which_header_it_lacks(empty_api):
    headers = {"Content-Type": "application/x-www-form-urlencoded"}  # as `curl -d` sends it
    response = empty_api.http.post("/v1/ratings", content='{"ratings": []}', headers=headers)
    assert response.status_code == 415
    assert "Content-Type: application/json" in response.json()["detail"]


def test_writes_that_wait_for_the_database_do_not_hold_up_reads(api, database):
    turns = api.http.app_state["service"].turn_to_write
    with ThreadPoolExecutor(51) as pool:
        with database.write():
            writes = [pool.submit(api.rate, f"u{n}", {"A1": 5}) for n in range(50)]
            wait_for(lambda: turns.statistics().tasks_waiting == 50 - MOST_WRITING)
            assert len(pool.submit(api.top, "a1").result(30)) == 10
        assert all(write.result()["added"] == 1 for write in writes)
