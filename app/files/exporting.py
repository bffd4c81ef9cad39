"""From the database and the live model into a file. Each function gives the number of rows."""

from collections.abc import Iterator
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Any

import pyarrow as pa

from app import registry
from app.errors import NotReadyError
from app.files.formats import Progress
from app.files.writing import TIME, write_table
from app.serving.catalogue import Catalogue
from app.serving.lists import recommend
from app.serving.live_model import Model
from app.serving.service import View
from app.serving.user_cache import User
from app.settings import Settings
from app.store import items, ratings, state
from app.store.database import Database
from posterior.recommender import Recommender
from posterior.strategy import Strategy

USERS_PER_READ = 500
TEXT, NUMBER = pa.string(), pa.float32()
RATINGS = pa.schema({"user_id": TEXT, "item_id": TEXT, "rating": pa.float64(), "timestamp": TIME})
RECOMMENDATIONS = pa.schema(
    {"user_id": TEXT, "rank": pa.int32(), "item_id": TEXT, "title": TEXT}
    | dict.fromkeys(("score", "rating", "std", "p_like"), NUMBER)
)


def export_ratings(database: Database, path: Path, progress: Progress) -> int:
    """As of one moment, by user and then item."""
    with database.read() as connection:
        if not (total := ratings.count(connection)):
            raise NotReadyError("The database holds no ratings. Is BAYESREC_DATA_DIR right?")

        def chunks() -> Iterator[Any]:
            done = 0
            for chunk in ratings.in_key_order(connection):
                yield chunk
                progress((done := done + len(chunk)) / max(total, done))

        return write_table(path, RATINGS, chain.from_iterable(chunks()))


def export_recommendations(
    settings: Settings,
    database: Database,
    path: Path,
    progress: Progress,
    n: int = 10,
    strategy: Strategy = "best",
) -> int:
    """Each user's list, as the service would give it."""
    model, columns = _live_model(settings, database), itemgetter(*RECOMMENDATIONS.names)
    with database.read() as connection:
        catalogue = Catalogue.empty(model).updated(0, items.changed_since(connection, 0))

    def rows() -> Iterator[tuple[Any, ...]]:
        for user_id, user in _users(database, model, progress):
            listed = recommend(View(model, catalogue, user_id, user), n, strategy)
            for rank, entry in enumerate(listed["items"], 1):
                yield columns(entry | {"rank": rank})

    return write_table(path, RECOMMENDATIONS, rows())


def export_factors(settings: Settings, database: Database, path: Path, progress: Progress) -> int:
    """Users' and items' coordinates in the mean basis. Their dot product is the mean score."""
    model = _live_model(settings, database)
    item_ids, basis = model.recommender.snapshot.item_ids, model.recommender.snapshot.factors.basis
    factors = {f"factor_{number + 1}": NUMBER for number in range(basis.shape[1])}
    users = _users(database, model, progress)
    rows = chain(
        (("user", user_id, *user.posterior.coordinates.tolist()) for user_id, user in users),
        (("item", item_id, *basis[row].tolist()) for row, item_id in enumerate(item_ids)),
    )
    return write_table(path, pa.schema({"kind": TEXT, "id": TEXT} | factors), rows)


def _live_model(settings: Settings, database: Database) -> Model:
    with database.read() as connection:
        version = state.head(connection).live_version
    if version is None:
        raise NotReadyError("There is no model yet. Run `bayesrec train` first.")
    snapshot = registry.load(settings, database, version)
    return Model(version, Recommender(snapshot, settings.liked_from))


def _users(database: Database, model: Model, progress: Progress) -> Iterator[tuple[str, User]]:
    """Everyone who has a rating. Short reads keep a long export from holding a transaction open."""
    with database.read() as connection:
        total = ratings.count_users(connection)
    done, after = 0, ""
    while True:
        with database.read() as connection:
            user_ids = ratings.users_after(connection, after, USERS_PER_READ)
            rated = {user_id: ratings.of_user(connection, user_id) for user_id in user_ids}
        if not user_ids:
            return
        yield from ((user_id, User.of(model, own)) for user_id, own in rated.items() if own)
        done, after = done + len(user_ids), user_ids[-1]
        progress(done / max(total, done))
