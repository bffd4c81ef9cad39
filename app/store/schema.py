"""The tables. `migrations/` builds them. Times are microseconds since 1970 (`app.values`)."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Integer, MetaData, Table, Text

FORMAT = 1  # the number of the last migration
metadata = MetaData()

# Ids compare byte by byte on every database: exact, quick, and in one order.
Id = Text().with_variant(Text(collation="C"), "postgresql")

# One row, so that a request learns what is current in one read.
state = Table(
    "state",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("token", Text, nullable=False),  # random; it marks this database's snapshot folders
    Column("scale", Text),
    Column("live_version", Integer),
    Column("catalogue_revision", BigInteger, nullable=False),
    Column("erasures", BigInteger, nullable=False),  # how many there have been
    Column("retraining_paused", Boolean, nullable=False),  # someone chose the live model
)

ratings = Table(
    "ratings",
    metadata,
    Column("user_id", Id, primary_key=True),
    Column("item_id", Id, primary_key=True),
    Column("rating", Double, nullable=False),
    Column("rated_at", BigInteger, nullable=False),
    Column("over_http", Boolean, nullable=False),
    sqlite_with_rowid=False,
)

# A revision changes in the same transaction as the user's ratings. It is random, so it does not
# repeat after an erasure or a restore.
users = Table(
    "users",
    metadata,
    Column("user_id", Id, primary_key=True),
    Column("revision", BigInteger, nullable=False),
    sqlite_with_rowid=False,
)

# How many ratings have ever changed: the sum over stripes, which spare writers one shared row.
rating_changes = Table(
    "rating_changes",
    metadata,
    Column("stripe", Integer, primary_key=True, autoincrement=False),
    Column("total", BigInteger, nullable=False),
)

# Digests of erased users' ids, so that an old file does not bring them back.
erasures = Table(
    "erasures",
    metadata,
    Column("digest", Id, primary_key=True),
    Column("erased_at", BigInteger, nullable=False),
    sqlite_with_rowid=False,
)

# `revision` is the catalogue revision that last changed the row: workers read only what is new.
items = Table(
    "items",
    metadata,
    Column("item_id", Id, primary_key=True),
    Column("title", Text),
    Column("search_key", Text),  # the title, without case or accents
    Column("categories", JSON, nullable=False),
    Column("hidden", Boolean, nullable=False),
    Column("deleted", Boolean, nullable=False),
    Column("revision", BigInteger, nullable=False, index=True),
)

models = Table(
    "models",
    metadata,
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("folder", Text, nullable=False),  # within the snapshot folder
    Column("created_at", BigInteger, nullable=False),
    Column("report", JSON, nullable=False),
    Column("scale", Text, nullable=False),
    Column("changes", BigInteger, nullable=False),  # the total of `rating_changes` that it saw
)

# Sums over incoming ratings, each scored before it was learnt.
live_scores = Table(
    "live_scores",
    metadata,
    Column("model_version", Integer, primary_key=True, autoincrement=False),
    Column("ratings", BigInteger, nullable=False),
    Column("squared_error", Double, nullable=False),
    Column("covered", BigInteger, nullable=False),  # ratings that fell within their interval
    Column("stated", Double, nullable=False),  # the probabilities of those intervals
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("status", Text, nullable=False),
    Column("active", Boolean, unique=True),  # true until it ends, then null: one at a time
    Column("reason", Text),  # why it started by itself; null if someone asked for it
    Column("options", JSON, nullable=False),
    Column("progress", Double, nullable=False),
    Column("model_version", Integer),
    Column("error", Text),
    Column("created_at", BigInteger, nullable=False),
    Column("finished_at", BigInteger),
    Column("lease_until", BigInteger),
)
