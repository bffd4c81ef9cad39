"""A test that touches the database runs on SQLite and on PostgreSQL, unless it is marked."""

import os

import pytest

from app.settings import Settings
from app.store.database import Database
from tests.support.postgres import programs, running_postgres

KINDS = ("sqlite", "postgres")


def pytest_configure(config):
    for kind in KINDS:
        config.addinivalue_line("markers", f"{kind}_only: run on this database alone")


def pytest_generate_tests(metafunc):
    if "database_kind" in metafunc.fixturenames:
        only = [kind for kind in KINDS if metafunc.definition.get_closest_marker(f"{kind}_only")]
        metafunc.parametrize("database_kind", only or KINDS)


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    """The server, with a migrated database named `migrated` to copy."""
    if programs() is None:
        required = os.environ.get("BAYESREC_TEST_POSTGRES") == "required"
        (pytest.fail if required else pytest.skip)(
            "PostgreSQL's server is not on PATH or in /usr/lib/postgresql (apt install postgresql)"
        )
    with running_postgres(fsync="off") as server:
        server.execute("CREATE DATABASE migrated")
        folder = tmp_path_factory.mktemp("template")
        Database(Settings(data_dir=folder, database_url=server.url("migrated"))).close()
        yield server


@pytest.fixture
def database_url(request, database_kind):
    """None: SQLite, in the data folder."""
    if database_kind == "sqlite":
        yield None
    else:
        with request.getfixturevalue("postgres").database("migrated") as url:
            yield url


@pytest.fixture
def blank(request, settings, database_kind, monkeypatch):
    """Settings for a database that has not been migrated."""
    if database_kind == "sqlite":
        yield settings
    else:
        with request.getfixturevalue("postgres").database() as url:
            monkeypatch.setenv("BAYESREC_DATABASE_URL", url)
            yield Settings()
