"""What earlier releases wrote still opens, and gives the answers that it gave then."""

import json
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from app.api.application import create
from app.store.database import Database
from app.store.schema import FORMAT
from tests.support.postgres import programs
from tests.support.service import Api, bearer, snapshot_folder


def assert_holds(actual, expected):
    """Replies may have gained fields, and another processor rounds differently."""
    if isinstance(expected, dict):
        for name, value in expected.items():
            assert_holds(actual[name], value)
    elif isinstance(expected, list):
        for pair in zip(actual, expected, strict=True):
            assert_holds(*pair)
    else:
        assert actual == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_every_format_opens_and_answers_as_it_did(blank, bayesrec, number):
    fixture = Path(__file__).parents[1] / "fixtures" / f"format_{number}"
    blank.data_dir.mkdir()
    if blank.database_url:
        restore = [programs() / "pg_restore", "--no-owner", "--dbname", blank.database_url]
        subprocess.run([*restore, fixture / "database.pgdump"], check=True)
    else:
        shutil.copy(fixture / "database.sqlite", blank.data_dir / "bayesrec.db")
    with closing(Database(blank)) as database:
        shutil.copytree(fixture / "snapshot", snapshot_folder(blank, database, 1))

    with TestClient(create(blank), headers=bearer("admin")) as http:
        for path, answer in json.loads((fixture / "answers.json").read_text()).items():
            assert_holds(http.get(path).json(), answer)
        api = Api(http)
        api.rate("later still", {"A1": 5})
        bayesrec("train", "--sweeps", 20)
        assert [job["status"] for job in api.get("/v1/admin/jobs")["jobs"]] == ["succeeded"] * 2
        assert [model["live"] for model in api.get("/v1/admin/models")["models"]] == [True, False]
