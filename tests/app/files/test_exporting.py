import csv

import numpy as np
import pytest
from hypothesis import HealthCheck, example, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from pyarrow import parquet
from sqlalchemy import delete

from app.files.exporting import RATINGS, export_ratings
from app.files.importing import import_ratings
from app.files.layout import Layout
from app.files.writing import write_table
from app.store import items, ratings, schema
from app.values import DAY
from posterior.predictive import moments
from posterior.recommender import Recommender
from tests.support.camps import rated_by
from tests.support.files import all_stored

AWKWARD = st.text("=+-@'\" ,;|:.07\\\xa0é{[", min_size=1, max_size=6)
ANY_TEXT = st.text(st.characters(exclude_categories=("Cc", "Cs")), min_size=1, max_size=256)
IDS = (AWKWARD | ANY_TEXT).filter(lambda text: text not in (".", ".."))
TIMES = st.integers(-25_567 * DAY, 19_000 * DAY)
ROWS = st.lists(st.tuples(IDS, IDS, st.floats(-10, 10), TIMES), min_size=1, max_size=8)


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("ending", ["csv", "csv.gz", "parquet"])
@hypothesis_settings(max_examples=30, suppress_health_check=list(HealthCheck))
@given(rows=ROWS)
@example(rows=[(" =a ", "'=b", 0.1, 0), ("user_id", "item_id", -1e-300, 1), ("'", "NULL", 0, -1)])
@example(rows=[("7.0", "1,000", 1, 0)])
def test_exported_ratings_import_back_whole(settings, database, tmp_path, ending, rows):
    path = tmp_path / f"ratings.{ending}"
    with database.write() as connection:
        connection.execute(delete(schema.ratings))
        ratings.put(connection, rows, ratings.Counts(), over_http=True)
    before = all_stored(database)
    assert export_ratings(database, path, lambda _: None) == len(before)
    with database.write() as connection:
        connection.execute(delete(schema.ratings))
    import_ratings(settings, database, path, Layout(scale="-10:10"))
    assert all_stored(database) == before


@pytest.mark.sqlite_only
def test_exported_ratings_are_plain_to_other_programs(bayesrec, empty_api, tmp_path):
    path = tmp_path / "ratings.csv"
    assert "no ratings" in bayesrec("export", "ratings", path, status=1).output
    empty_api.store([("007", "=1+1", 4, "2024-01-31T12:00:00Z")])
    assert "--scale 1:5:1" in bayesrec("export", "ratings", path).output
    expected = """user_id,item_id,rating,timestamp\n"007","'=1+1",4,"2024-01-31T12:00:00Z"\n"""
    assert path.read_text() == expected
    assert ".parquet" in bayesrec("export", "ratings", tmp_path / "a.txt", status=1).output


def test_exported_lists_are_those_of_the_service(bayesrec, api, database, tmp_path):
    hidden, deleted, titled = api.top("a1", n=3)
    title = '=HYPERLINK("x")'
    with database.write() as connection:
        changes = [("hidden", True, hidden), ("deleted", True, deleted), ("title", title, titled)]
        items.put(connection, [{"item_id": each, name: value} for name, value, each in changes])
    bayesrec("export", "recommendations", tmp_path / "lists.csv", "-n", 3)
    rows = read_csv(tmp_path / "lists.csv")
    assert len(rows) == 60 * 3
    assert not {hidden, deleted} & {row["item_id"] for row in rows}
    mine, served = [row for row in rows if row["user_id"] == "a1"], api.recommend("a1", n=3)
    assert (mine[0]["rank"], mine[0]["title"]) == ("1", f"'{title}")
    for row, entry in zip(mine, served, strict=True):
        assert row["item_id"] == entry["item_id"]
        for name in ("score", "rating", "std", "p_like"):
            assert float(row[name]) == pytest.approx(entry[name], abs=1e-4)


@pytest.mark.sqlite_only
def test_an_exported_list_is_filled_with_new_items_as_the_services_is(bayesrec, api, tmp_path):
    api.post("/v1/items", items=[{"item_id": "new"}])
    bayesrec("export", "recommendations", tmp_path / "lists.csv", "-n", 100)
    mine = [row["item_id"] for row in read_csv(tmp_path / "lists.csv") if row["user_id"] == "a1"]
    assert "new" in mine
    assert mine == api.top("a1", n=100)


@pytest.mark.sqlite_only
def test_exported_factors_multiply_to_the_mean_score(bayesrec, api, camps_snapshot, tmp_path):
    bayesrec("export", "factors", tmp_path / "factors.parquet")
    rows = (row.values() for row in parquet.read_table(tmp_path / "factors.parquet").to_pylist())
    factors = {(kind, name): values for kind, name, *values in rows}
    recommender = Recommender(camps_snapshot)
    user = recommender.user(rated_by("a1"))
    [score] = moments(camps_snapshot.factors, user, recommender.rows(["B2"])).mean
    assert len(factors) == 60 + 30
    assert np.dot(factors["user", "a1"], factors["item", "B2"]) == pytest.approx(score, abs=1e-4)


def test_a_failed_export_leaves_the_old_file(tmp_path):
    def rows():
        yield from [("u", "i", 4, 0)] * 70_000
        raise OSError("the database went away")

    (path := tmp_path / "ratings.csv").write_text("old")
    with pytest.raises(OSError, match="went away"):
        write_table(path, RATINGS, rows())
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
