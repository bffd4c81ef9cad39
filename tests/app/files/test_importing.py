import json
import random
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from sqlalchemy import delete, event, select

from app import limits
from app.files.importing import import_ratings
from app.files.layout import Layout
from app.store import erasures, jobs, ratings, schema, staging, state
from app.values import SECOND, RatingColumns
from posterior.errors import InputError
from posterior.scale import DEFAULT_SCALE
from tests.support.files import all_stored, as_csv, saved, values_stored
from training.options import Options

COUNTS = ("added", "replaced", "unchanged", "stale", "rejected")


@pytest.fixture
def load(bayesrec, tmp_path):
    """Imports rows or text, and gives the JSON report."""

    def run(rows, *options, status=0):
        path = saved(tmp_path, rows if isinstance(rows, str) else as_csv(rows))
        result = bayesrec("import", "ratings", path, "--json", *options, status=status)
        return json.loads(result.stdout)

    return run


def counts(report):
    return {name: report[name] for name in COUNTS if report[name]}


def rate_over_http(database, rows):
    with database.write() as connection:
        ratings.put(connection, rows, ratings.Counts(), over_http=True)


def erase(database, user_id):
    with database.write() as connection:
        erasures.erase(connection, user_id)


def test_an_import_counts_what_it_stores(load, database):
    report = load([("u", "i", 2), ("u", "j", 3), ("v", "i", 4), ("u", "i", 5)])
    assert counts(report) == {"added": 3, "replaced": 1}
    assert (report["scale"], report["scale_inferred"], report["stored"]) == ("1:5:1", True, True)
    assert values_stored(database) == {("u", "i"): 5, ("u", "j"): 3, ("v", "i"): 4}
    with database.read() as connection:
        assert ratings.total_changes(connection) == 4


@pytest.mark.sqlite_only
@pytest.mark.parametrize("rows", [[], [("u", "i", "x")], [("gone", "i", 4)]])
def test_storing_nothing_is_never_a_success(load, database, rows):
    erase(database, "gone")
    assert load(rows, "--skip-bad-rows", status=1)["stored"] is False


def test_a_header_a_mark_crlf_and_an_empty_time_all_load(load, database):
    load("\ufeffuser,item,rating,timestamp\r\nu,i,4,\r\nu,j,5,100\r\n\r\n")
    untimed, timed = all_stored(database)
    assert timed == ("u", "j", 5, 100 * SECOND)
    assert untimed[3] > 1_700_000_000 * SECOND


def test_a_bad_rating_is_named_by_line_and_column_and_nothing_is_stored(
    bayesrec, load, database, tmp_path
):
    rows = [*[("u", item, 4) for item in "abcde"], ("u", "f", "abc")]
    output = bayesrec("import", "ratings", saved(tmp_path, as_csv(rows)), status=1).output
    assert "line 7, column rating: the rating 'abc' is not a number" in output
    assert "Nothing was stored" in output
    assert counts(load(rows, status=1)) == {"rejected": 1}
    assert all_stored(database) == []

    report = load(rows, "--skip-bad-rows")
    assert counts(report) == {"added": 5, "rejected": 1}
    assert [(each["line"], each["column"]) for each in report["errors"]] == [(7, "rating")]
    assert len(all_stored(database)) == 5


@pytest.mark.sqlite_only
def test_ids_that_differ_by_zeros_stay_two_users(api, load):
    tastes = {"7": ("A", "B"), "007": ("B", "A")}
    load(
        (user, f"{camp}{number}", rating)
        for user, camps in tastes.items()
        for camp, rating in zip(camps, (5, 1), strict=True)
        for number in (1, 2, 3)
    )
    assert [api.top(user, n=1)[0][0] for user in tastes] == ["A", "B"]
    pairs = [{"user_id": user, "item_id": "A9"} for user in (7, "07")]
    seven, unknown = api.post("/v1/predict", pairs=pairs)["predictions"]
    assert (seven["rating"], unknown["basis"]) == (api.predict("7", "A9")["rating"], "new_user")


def test_repeats_in_a_file_leave_one_rating_and_the_same_uncertainty(api, load):
    before = api.predict("a1", "A2")
    load([("a1", "A1", 1)], "--overwrite")
    assert api.predict("a1", "A2") != before  # a running service sees an import at once
    load([("u", "A1", 2), ("u", "A1", 5)])
    once = api.predict("u", "A2")
    assert counts(load([("u", "A1", 5)] * 100)) == {"unchanged": 100}
    assert api.predict("u", "A2") == once


@pytest.mark.sqlite_only
def test_no_step_of_an_import_sorts_in_memory(database, tmp_path):
    """SQLite's sorter here never spills to disk, so it would grow with the file."""
    statements, plans = [], []

    @event.listens_for(database.engine, "checkout")
    def trace(driver, *_):
        driver.set_trace_callback(statements.append)

    with staging.staging(database, tmp_path, None) as staged:
        staged.add(RatingColumns("uuv", "iii", [1, 2, 3], [1, 2, 3]))
        staged.weigh()
        staged.commit(DEFAULT_SCALE)
        for statement in [each for each in statements if "SELECT" in each]:
            plans += staged._connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {statement}").all()
    assert "SCAN staged" in str(plans)
    assert not re.search("TEMP B-TREE|MATERIALIZE|AUTOMATIC", str(plans))


def test_a_dry_run_counts_and_changes_nothing(load, database):
    rows = [("u", "i", 8, 1), ("u", "i", 9, 2)]
    dry = load(rows, "--dry-run")
    with database.read() as connection:
        assert (state.stored_scale(connection), ratings.total_changes(connection)) == (None, 0)
    assert all_stored(database) == []
    assert load(rows) == dry | {"stored": True}


def test_a_file_gives_what_its_rows_would_give_one_by_one(
    settings, database, tmp_path, monkeypatch
):
    monkeypatch.setattr(staging, "ROWS_PER_COPY", 7)
    monkeypatch.setattr(staging, "ROWS_PER_INSERT", 2)
    monkeypatch.setattr(ratings, "CHUNK", 5)
    rng = random.Random(0)

    def some_rows():
        draw = rng.randint
        return [(f"u{draw(1, 20)}", f"i{draw(1, 9)}", draw(1, 2), draw(1, 4)) for _ in range(200)]

    first, second = some_rows(), some_rows()
    expected = ratings.Counts()
    with database.write() as connection:
        for rows, tally in ((first, ratings.Counts()), (second, expected)):
            timed = [(*row[:3], row[3] * SECOND) for row in rows]
            ratings.put(connection, timed, tally, over_http=False)
    one_by_one = all_stored(database)
    with database.write() as connection:
        connection.execute(delete(schema.ratings))
    for rows in (first, second):
        report = import_ratings(settings, database, saved(tmp_path, as_csv(rows)), Layout())
    assert (report.counts, all_stored(database)) == (vars(expected), one_by_one)


@pytest.mark.parametrize("copies", [1, 2])
def test_a_file_without_times_yields_to_a_rating_made_over_http(load, database, copies):
    rate_over_http(database, [("u", "i", 5, SECOND)])
    load([("u", "i", 5, 2)] * copies)  # the same rating, as from an export, is still the user's
    report = load([("u", "i", 1)] * copies)
    assert (counts(report), report["protected"]) == ({"stale": copies}, copies)
    assert values_stored(database) == {("u", "i"): 5}
    assert load([("u", "i", 1)] * copies, "--overwrite")["replaced"] == 1
    assert load([("u", "i", 2)] * copies)["replaced"] == 1  # by now it is a file's rating


def test_a_later_time_in_a_file_replaces_a_rating_made_over_http(load, database):
    rate_over_http(database, [("u", "i", 5, 10 * SECOND), ("u", "j", 5, 10 * SECOND)])
    assert counts(load([("u", "i", 1, 9), ("u", "j", 1, 11)])) == {"stale": 1, "replaced": 1}
    assert values_stored(database) == {("u", "i"): 5, ("u", "j"): 1}


def test_an_erased_user_stays_erased_unless_restored(load, database):
    rows = [("u", "i", 4, 1), ("u", "j", 4, 1), ("v", "i", 2, 1)]
    load(rows)
    erase(database, "u")
    with database.read() as connection:
        assert state.head(connection, "u").user_revision is None
        assert ratings.total_changes(connection) == 5
    rate_over_http(database, [("u", "k", 3, None)])
    report = load(rows)
    assert (counts(report), report["erased"]) == ({"unchanged": 1, "rejected": 2}, 2)
    assert values_stored(database) == {("u", "k"): 3, ("v", "i"): 2}
    assert load(rows, "--restore-erased")["added"] == 2
    assert counts(load(rows)) == {"unchanged": 3}


def test_writes_go_on_while_a_file_is_read_and_weighed(settings, database, tmp_path):
    """The progress function runs in the import's own thread, so a held lock would stop it."""
    calls = []

    def meanwhile(done):
        rate_over_http(database, [("other", f"i{len(calls)}", 3, None)])
        calls.append(done)
        if done > 0.8:  # all is weighed
            erase(database, "gone")
            rate_over_http(database, [("u", "timed", 5, None), ("u", "untimed", 5, SECOND)])

    rows = [("gone", "i", 1, 1), ("u", "timed", 1, 1), ("u", "untimed", 1, ""), ("u", "j", 1, 1)]
    import_ratings(settings, database, saved(tmp_path, as_csv(rows)), Layout(), meanwhile)
    assert values_stored(database) == {("other", f"i{n}"): 3 for n in range(len(calls))} | {
        ("u", "timed"): 5,
        ("u", "untimed"): 5,
        ("u", "j"): 1,
    }
    with database.read() as connection:
        assert state.head(connection, "gone").user_revision is None


def test_imports_writers_and_erasures_do_not_deadlock(settings, database, tmp_path):
    users, done = [f"{letter}{n}" for letter in "aBé" for n in range(100)], threading.Event()
    with database.write() as connection:
        state.adopt_scale(connection, DEFAULT_SCALE)

    def write(seed):
        rng = random.Random(seed)
        for number in count():
            rate_over_http(database, [(user, "0", 5, None) for user in rng.sample(users, 30)])
            erase(database, f"{seed}-{number}")
            if done.wait(0.01):
                return

    def load(time):
        rows = [(user, item, time, time) for user in users[:: (-1) ** time] for item in range(5)]
        import_ratings(settings, database, saved(tmp_path, as_csv(rows), f"{time}"), Layout())

    with ThreadPoolExecutor(4) as pool:
        writers = [pool.submit(write, seed) for seed in range(2)]
        try:
            list(pool.map(load, range(1, 5)))
        finally:
            done.set()
        for writer in writers:
            writer.result()
    assert {value for (_, item), value in values_stored(database).items() if item != "0"} == {4}


def test_a_failure_at_the_last_step_stores_nothing(settings, database, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError("no space left")

    monkeypatch.setattr(ratings, "count_changes", fail)
    with pytest.raises(OSError, match="no space"):
        import_ratings(settings, database, saved(tmp_path, "u,i,4"), Layout())
    with database.write() as connection:
        assert (state.stored_scale(connection), ratings.count_users(connection)) == (None, 0)
    assert all_stored(database) == []


@pytest.mark.sqlite_only
def test_a_job_does_not_lose_its_lease_to_an_import(load, database, monkeypatch):
    with database.write() as connection:
        jobs.enqueue(connection, Options())
        jobs.claim(connection, 30)
        before = connection.scalar(select(schema.jobs.c.lease_until))
    monkeypatch.setattr(staging, "now", count(0, 100 * SECOND).__next__)
    load([("u", "i", 4)])
    with database.read() as connection:
        assert connection.scalar(select(schema.jobs.c.lease_until)) == before + 100 * SECOND


def test_a_user_cannot_pass_the_limit_by_either_door(
    bayesrec, empty_api, database, tmp_path, monkeypatch
):
    monkeypatch.setattr(limits, "RATINGS_PER_USER", 2)
    empty_api.rate("u", {"a": 1, "b": 1})
    with pytest.raises(InputError, match="'u' would have more than 2 ratings"):
        rate_over_http(database, [("v", "a", 1, None), ("u", "c", 1, None)])
    path = saved(tmp_path, "v,a,1\nu,c,1\nu,c,2")
    assert "'u' would have more than 2" in bayesrec("import", "ratings", path, status=1).output
    assert empty_api.rate("u", {"a": 2})["replaced"] == 1
    bayesrec("import", "ratings", saved(tmp_path, "u,b,3\nv,a,1\nv,b,1\nv,b,2"), "--overwrite")
    assert list(values_stored(database).values()) == [2, 3, 1, 2]


def test_the_scale_widens_and_never_narrows(bayesrec, load, tmp_path, monkeypatch):
    monkeypatch.setenv("BAYESREC_SCALE", "1:5:1")
    load([("u", "i", 4)])
    assert "not on the scale 1:5:1" in load([("u", "j", 0.5)], status=1)["errors"][0]["reason"]
    bayesrec("scale", "2:10:1", status=1)
    bayesrec("scale", "-5:5:0.5")
    assert bayesrec("scale").output == "-5:5:0.5\n"
    assert load([("u", "j", 0.5)])["added"] == 1
    bayesrec("import", "ratings", saved(tmp_path, "u,k,4"), "--scale", "1:5:1", status=1)


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("folder", "ending", "added", "scale", "items"),
    [
        ("ml-latest-small", "csv", 100_836, "0.5:5:0.5", 9_742),
        ("movietweetings", "dat", 100_000, "0:10:1", 10_506),
    ],
)
def test_real_data_sets_import_as_they_are(
    bayesrec, real_data, folder, ending, added, scale, items
):
    def run(kind, name):
        path = real_data / folder / f"{name}.{ending}"
        return json.loads(bayesrec("import", kind, path, "--json").stdout)

    report = run("ratings", "ratings")
    assert (counts(report), report["scale"]) == ({"added": added}, scale)
    assert run("items", "movies")["items"] == items
