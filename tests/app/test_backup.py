import shutil
import threading
from contextlib import closing

import pytest
from fastapi.testclient import TestClient
from sqlalchemy import select

from app import backup
from app.api.application import create
from app.settings import load_settings
from app.store import copying, ratings, schema
from app.store.database import Database
from tests.support.service import Api, bearer


def tables(settings):
    with closing(Database(settings)) as database, database.read() as connection:
        return {
            table.name: connection.execute(select(table).order_by(*table.primary_key)).all()
            for table in schema.metadata.sorted_tables
        }


def fingerprint(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(params=["to_sqlite", "to_postgres"])
def new_home(request, tmp_path):
    """The environment of a service that has never run."""
    home = {"BAYESREC_DATA_DIR": str(tmp_path / "new"), "BAYESREC_DATABASE_URL": ""}
    if request.param == "to_sqlite":
        yield home
    else:
        with request.getfixturevalue("postgres").database() as url:
            yield home | {"BAYESREC_DATABASE_URL": url}


def test_a_restored_service_gives_the_same_answers_and_goes_on(
    api, settings, bayesrec, new_home, tmp_path, monkeypatch
):
    odd = 'a/b\\N "50%" 映画'
    api.post("/v1/items", items=[{"item_id": "A1", "title": odd, "categories": [odd]}])
    api.http.delete("/v1/users/b1")
    api.rate(odd, {"A2": 5})
    bayesrec("train", "--sweeps", 20)
    api.http.app_state["service"].scorer.score_waiting()
    answers = api.recommend(odd, n=30)

    assert "2 models" in bayesrec("backup", tmp_path / "backup").output
    assert (tmp_path / "backup").stat().st_mode & 0o077 == 0
    untouched, stored = fingerprint(tmp_path / "backup"), tables(settings)
    shutil.rmtree(settings.snapshots)

    for name, value in new_home.items():
        monkeypatch.setenv(name, value)
    bayesrec("restore", tmp_path / "backup")
    assert tables(load_settings()) == stored
    assert fingerprint(tmp_path / "backup") == untouched
    with TestClient(create(), headers=bearer("admin")) as http:
        assert Api(http).recommend(odd, n=30) == answers
    assert "Model 3 is live" in bayesrec("train", "--sweeps", 20).output


def test_a_backup_is_of_one_moment_and_holds_no_writer_up(api, settings, tmp_path, monkeypatch):
    before, copy, written = tables(settings), copying._copy, []

    def write_between_tables(source, target, table):
        user_id = f"during {table.name}"
        writer = threading.Thread(target=lambda: written.append(api.rate(user_id, {"A1": 5})))
        writer.start()
        writer.join(30)
        copy(source, target, table)

    monkeypatch.setattr(copying, "_copy", write_between_tables)
    backup.back_up(settings, tmp_path / "backup")
    assert len(written) == len(before)
    as_data_folder = {"data_dir": tmp_path / "backup", "database_url": None}
    assert tables(settings.model_copy(update=as_data_folder)) == before


def test_nothing_is_overwritten(api, bayesrec, database, tmp_path):
    bayesrec("backup", tmp_path / "backup")
    api.rate("later", {"A1": 5})
    assert "exists already" in bayesrec("backup", tmp_path / "backup", status=1).output
    assert "not empty" in bayesrec("restore", tmp_path / "backup", status=1).output
    assert "not a backup" in bayesrec("restore", tmp_path, status=1).output
    with database.read() as connection:
        assert ratings.of_user(connection, "later")


@pytest.mark.sqlite_only
def test_a_damaged_model_is_named_and_the_ratings_are_kept(api, settings, bayesrec, tmp_path):
    next(settings.snapshots.glob("*/manifest.json")).unlink()
    output = bayesrec("backup", tmp_path / "backup").output
    assert "1,080 ratings" in output
    assert "Model 1 is missing or damaged" in output


@pytest.mark.sqlite_only
def test_the_wrong_data_folder_gives_no_empty_backup(bayesrec, tmp_path):
    assert "no database" in bayesrec("backup", tmp_path / "backup", status=1).output
    assert list(tmp_path.iterdir()) == []
