"""Copying every table from one database to another, of either kind."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import JSON, Connection, Table, Text, cast, delete, literal, select

from app.store import schema
from app.store.database import Database

ROWS_AT_A_TIME = 20_000


@contextmanager
def at_one_moment(database: Database) -> Iterator[Connection]:
    """A connection that sees no later commit. Writers do not wait for it."""
    with database.read() as connection:
        if database.is_sqlite:
            connection.exec_driver_sql("BEGIN")
        else:
            connection.execution_options(isolation_level="REPEATABLE READ")
        yield connection


def is_empty(connection: Connection) -> bool:
    """Whether it holds no more than the migrations put there."""
    tables = (table for table in schema.metadata.sorted_tables if table is not schema.state)
    return not any(connection.scalar(select(literal(1)).select_from(t).limit(1)) for t in tables)


def copy_tables(source: Connection, target: Connection) -> None:
    """`target` is a write transaction on an empty database."""
    target.execute(delete(schema.state))
    for table in schema.metadata.sorted_tables:
        _copy(source, target, table)


def _copy(source: Connection, target: Connection, table: Table) -> None:
    """Rows go to the driver as plain tuples, with JSON as its text."""
    columns = (cast(each, Text) if isinstance(each.type, JSON) else each for each in table.c)
    rows = source.execute(select(*columns).execution_options(yield_per=ROWS_AT_A_TIME))
    into = f"{table.name} ({', '.join(table.c.keys())})"
    if target.dialect.name == "sqlite":
        insert = f"INSERT INTO {into} VALUES ({', '.join('?' * len(table.c))})"
        for chunk in rows.partitions():
            target.exec_driver_sql(insert, [tuple(row) for row in chunk])
        return
    driver: Any = target.connection.driver_connection
    with driver.cursor() as cursor, cursor.copy(f"COPY {into} FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)
