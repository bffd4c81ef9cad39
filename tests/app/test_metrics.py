import pytest

from app.api.routes import status
from tests.support.metrics import Scrape
from tests.support.service import bearer, wait_for

LISTS = "/v1/users/{user_id}/recommendations"


@pytest.mark.sqlite_only
def test_requests_are_counted_by_template_and_never_by_the_clients_text(api):
    before = Scrape(api)
    for path in ("/v1/users/private/recommendations", "/private", "/static-offline-docs/private"):
        api.http.get(path)
        api.http.request("PRIVATE", path)
    api.http.get("/v1/users/a1/recommendations?n=0")
    after = Scrape(api)
    for labels in (
        {"method": "GET", "route": LISTS, "status": "200"},
        {"method": "GET", "route": LISTS, "status": "422"},
        {"method": "other", "route": LISTS, "status": "405"},
    ):
        assert after.requests(**labels) - before.requests(**labels) == 1
    assert after.requests() - before.requests() == 8  # with the first scrape
    assert "private" not in after.text.lower()


@pytest.mark.sqlite_only
def test_a_crash_counts_as_a_500_and_is_logged(empty_api, monkeypatch, caplog):
    before = Scrape(empty_api).requests(status="500")
    monkeypatch.setattr(status, "status", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        empty_api.get("/v1/status")
    assert Scrape(empty_api).requests(status="500") == before + 1
    assert "GET /v1/status gave 500" in caplog.text


@pytest.mark.sqlite_only
def test_each_lookup_is_one_hit_or_one_miss(api):
    before = Scrape(api)
    for _ in range(4):
        api.top("a1")
    after = Scrape(api)
    assert after("cache_misses_total") - before("cache_misses_total") == 1
    assert after("cache_hits_total") - before("cache_hits_total") == 3


def test_the_models_metrics_agree_with_the_status(api):
    api.rate("new", {"A1": 5, "B1": 5})
    accuracy = wait_for(lambda: api.get("/v1/status")["live_accuracy"])
    scrape = Scrape(api)
    assert scrape("database_up") == scrape("model_version") == 1
    assert scrape("ratings_since_training") == scrape("live_ratings_total") == 2
    assert 0 < scrape("model_age_seconds") < 600
    for name in ("rmse", "interval_coverage", "interval_probability"):
        assert scrape(f"live_{name}") == accuracy[name]


@pytest.mark.postgres_only
def test_a_scrape_succeeds_while_the_database_is_down(empty_api, postgres):
    postgres.stop()
    try:
        assert "bayesrec_database_up 0.0" in Scrape(empty_api).text
    finally:
        postgres.start()
    assert Scrape(empty_api)("database_up") == 1


@pytest.mark.sqlite_only
def test_metrics_need_their_own_key_or_the_admins(empty_api):
    def answer(role):
        return empty_api.http.get("/metrics", headers=bearer(role)).status_code

    assert [answer(role) for role in ("read", "write", "admin", "metrics")] == [403, 403, 200, 200]
