import asyncio
from contextlib import closing

import pytest
from sqlalchemy.exc import OperationalError

from app.store import heads, ratings, state

NAMES = ["", "7", "007", 'a,"b"}', "NULL", "映画", "a\\b"]


def expected(database, user_id):
    with database.read() as connection:
        return state.head(connection, user_id)


def test_requests_that_come_together_each_get_their_own_current_head(database, monkeypatch):
    monkeypatch.delattr(heads, "_slowly")  # the quick path must answer by itself

    async def scenario():
        with closing(heads.open_heads(database)) as head:
            for name in NAMES[1:]:
                with database.write() as connection:
                    ratings.touch(connection, [name])
                found = await asyncio.gather(*map(head, NAMES * 2))
                assert found == [expected(database, each) for each in NAMES * 2]
        assert len({each.user_revision for each in found}) == len(NAMES)

    asyncio.run(scenario())


@pytest.mark.postgres_only
def test_the_quick_path_heals_after_a_restart(database, postgres, monkeypatch):
    async def scenario():
        with closing(heads.open_heads(database)) as head:
            before = await head("u")
            postgres.stop()
            try:
                with pytest.raises(OperationalError):
                    await head("u")
            finally:
                postgres.start()
            monkeypatch.delattr(heads, "_slowly")
            assert await head("u") == before

    asyncio.run(scenario())
