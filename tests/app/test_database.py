"""Opening a database: its URL, its format, and its migration."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import MetaData
from sqlalchemy.exc import OperationalError

import migrations
from app.errors import NotReadyError
from app.settings import Settings
from app.store import engines, schema, state
from app.store.database import Database
from posterior.errors import InputError
from tests.support.postgres import free_port

OPEN_WHEN_TOLD = """
import sys
from app.settings import load_settings
from app.store.database import Database
print(flush=True), input(), Database(load_settings())
print("alembic" in sys.modules)
"""


def test_the_migrations_build_the_schema(database):
    with database.read() as connection:
        context = MigrationContext.configure(connection, opts={"compare_type": True})
        assert compare_metadata(context, schema.metadata) == []
        built = MetaData()
        built.reflect(connection)
        for table in schema.metadata.sorted_tables:  # Alembic does not compare keys
            assert built.tables[table.name].primary_key.c.keys() == table.primary_key.c.keys()
    assert int(ScriptDirectory(migrations.__path__[0]).get_current_head()) == schema.FORMAT


def open_at_once(count):
    """Whether each of so many processes had to load Alembic."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    processes = [
        subprocess.Popen([sys.executable, "-c", OPEN_WHEN_TOLD], **pipes) for _ in range(count)
    ]
    for process in processes:
        process.stdout.readline()
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(lambda process: process.communicate("\n")[0].strip(), processes))


def test_replicas_may_start_at_once_and_a_restart_migrates_nothing(blank):
    outcomes = open_at_once(3)
    assert "True" in outcomes
    assert set(outcomes) <= {"True", "False"}
    assert open_at_once(1) == ["False"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("UPDATE alembic_version SET version_num = '0999'", "format 999.*Upgrade bayesrec"),
        ("UPDATE alembic_version SET version_num = 'ae1027a6acf'", "another program's tables"),
        ("DROP TABLE alembic_version", "another program's tables"),
    ],
)
def test_a_newer_or_foreign_database_is_refused(settings, database, change, message):
    with database.write() as connection:
        connection.exec_driver_sql(change)
    with pytest.raises(InputError, match=message):
        Database(settings)


@pytest.mark.postgres_only
@pytest.mark.parametrize("scheme", ["postgres", "postgresql", "postgresql+psycopg2"])
def test_the_usual_postgresql_urls_work(tmp_path, database_url, scheme):
    url = database_url.replace("postgresql", scheme, 1)
    database = Database(Settings(data_dir=tmp_path, database_url=url))
    with database.read() as connection:
        assert state.head(connection).live_version is None
    database.close()


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("postgresql://shop:hunter2@127.0.0.1:{port}/shop", "Cannot open.*refused"),
        ("postgresql://127.0.0.1:{port}/shop?password=hunter2", "Cannot open.*refused"),
        ("postgresql://shop:x@hunter2@127.0.0.1:{port}/shop", "%40"),
        ("postgresql://shop:x@y/hunter2@127.0.0.1:{port}/shop", "%40"),
        ("postgresql://shop:x@y?hunter2@127.0.0.1:{port}/shop", "%40"),
        ("postgresql://shop:hunter2/shop", "must look like"),
        ("mysql://shop:hunter2@127.0.0.1:{port}/shop", "must look like"),
        ("host=127.0.0.1 password=hunter2", "must look like"),
        ("sqlite://", "must look like"),
        ("sqlite:///{folder}/no/such/folder.db", "Cannot open.*folder.db"),
    ],
)
def test_a_bad_url_gets_a_message_without_its_password(tmp_path, url, message):
    url = url.format(port=free_port(), folder=tmp_path)
    with pytest.raises((InputError, NotReadyError), match=message) as refusal:
        Database(Settings(data_dir=tmp_path, database_url=url))
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("version", [(3, 40, 1), (3, 44, 5), (3, 45, 9), (3, 50, 6), (3, 51, 2)])
def test_an_sqlite_that_can_lose_commits_is_refused(tmp_path, monkeypatch, version):
    monkeypatch.setattr(engines.sqlite3, "sqlite_version_info", version)
    with pytest.raises(InputError, match="can lose commits"):
        Database(Settings(data_dir=tmp_path))


def test_a_write_gives_up_on_a_lock_that_is_never_released(settings, database, monkeypatch):
    other = Database(settings)
    monkeypatch.setattr(engines, "BUSY_SECONDS", 0.2)
    with database.write() as connection:
        state.lock(connection)
        with pytest.raises(OperationalError, match="lock"), other.write() as waiting:
            state.lock(waiting)
    with other.write() as connection:
        state.lock(connection)
    other.close()


@pytest.mark.sqlite_only
def test_sqlite_syncs_every_commit_and_overwrites_what_is_deleted(database):
    with database.read() as connection:
        names = ("journal_mode", "synchronous", "secure_delete")
        assert [connection.exec_driver_sql(f"PRAGMA {n}").scalar() for n in names] == ["wal", 2, 1]
