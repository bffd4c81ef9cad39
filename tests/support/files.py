"""Files to import, and what an import leaves in the database."""

from itertools import chain

from app.store import ratings


def all_stored(database):
    """(user, item, rating, time), in order."""
    with database.read() as connection:
        return [tuple(row) for row in chain.from_iterable(ratings.in_key_order(connection))]


def values_stored(database):
    return {(user, item): rating for user, item, rating, _ in all_stored(database)}


def as_csv(rows, header="user_id,item_id,rating,timestamp"):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def saved(folder, content, name="file.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
