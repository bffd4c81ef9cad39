"""When the service retrains by itself, on a clock that the tests move."""

import shutil
from dataclasses import replace

import pytest

from app import registry
from app.jobs import schedule
from app.jobs.schedule import Schedule
from app.store import jobs, state
from app.values import SECOND, now
from posterior.scale import Scale
from tests.support.camps import camp_rows

HOUR = 3_600


@pytest.fixture
def due(settings, database, monkeypatch):
    """The job that is queued so many seconds from now, if any. It then fails."""
    plan = Schedule(settings, database)

    def due(seconds=0):
        monkeypatch.setattr(schedule, "now", lambda: now() + seconds * SECOND)
        if job := plan.enqueue_if_due():
            with database.write() as connection:
                jobs.end(connection, job.id, "failed")
        return job

    return due


def rate(api, count):
    api.store([(f"new{number}", "A1", 5) for number in range(count)])


def test_the_first_ratings_start_a_training_and_failures_back_off(empty_api, due, monkeypatch):
    monkeypatch.setattr(schedule, "FIRST_RETRY_SECONDS", HOUR)
    assert not due()
    rate(empty_api, 1)
    assert due().reason == "There is no model yet."
    for hours in (1, 2, 4, 6, 6):
        assert not due((hours - 0.5) * HOUR)
        assert due(hours * HOUR)


def test_a_few_changes_wait_a_day_and_none_wait_for_ever(api, due):
    assert not due(1_000 * HOUR)
    rate(api, 32)  # just under 3%
    assert not due(23 * HOUR)
    assert due(24 * HOUR).reason == "Changes to the ratings since model 1: 32."


def test_a_few_percent_wait_only_for_a_rest_and_keep_the_options(
    empty_api, settings, database, camps_snapshot, due
):
    empty_api.store(camp_rows())
    options = camps_snapshot.report["options"] | {"model": "vabmf", "rank": 7}
    elsewhere = options | {"device": "cuda", "threads": 64}
    report = camps_snapshot.report | {"options": elsewhere, "seconds": 600}
    registry.add(settings, database, replace(camps_snapshot, report=report))
    rate(empty_api, 33)
    assert not due(0.5 * HOUR)
    assert due(HOUR).options == options


def test_twice_the_ratings_do_not_wait(api, due, monkeypatch):
    monkeypatch.setattr(schedule, "REST_SECONDS", HOUR)
    rate(api, len(camp_rows()))
    assert due()


def test_a_widened_scale_does_not_wait(api, database, due):
    with database.write() as connection:
        state.adopt_scale(connection, Scale(0.5, 5, 0.5))
    assert due().reason == "The scale was widened."


def test_activating_pauses_it_until_someone_trains(api, bayesrec, due):
    api.post("/v1/admin/models/1/activate")
    rate(api, 2_000)
    assert not due(1_000 * HOUR)
    bayesrec("train", "--sweeps", 20)
    assert not due(1_000 * HOUR)
    api.rate("one more", {"A1": 5})
    assert due(1_000 * HOUR)


def test_a_lost_snapshot_is_replaced_even_in_a_pause(api, settings, due):
    api.post("/v1/admin/models/1/activate")
    assert not due()
    shutil.rmtree(settings.snapshots)
    assert "damaged or missing" in due().reason


def test_a_model_from_elsewhere_is_not_replaced_by_one_of_a_few_ratings(
    empty_api, settings, database, camps_snapshot, due
):
    registry.add(settings, database, camps_snapshot)
    rate(empty_api, 100)
    assert not due(1_000 * HOUR)
    empty_api.store(camp_rows())
    assert due(1_000 * HOUR)
