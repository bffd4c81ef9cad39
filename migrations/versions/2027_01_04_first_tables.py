"""The first tables."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

Id = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    state = op.create_table(
        "state",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("token", sa.Text, nullable=False),
        sa.Column("scale", sa.Text),
        sa.Column("live_version", sa.Integer),
        sa.Column("catalogue_revision", sa.BigInteger, nullable=False),
        sa.Column("erasures", sa.BigInteger, nullable=False),
        sa.Column("retraining_paused", sa.Boolean, nullable=False),
    )
    op.bulk_insert(
        state,
        [
            {
                "id": 1,
                "token": secrets.token_hex(4),
                "catalogue_revision": 0,
                "erasures": 0,
                "retraining_paused": False,
            }
        ],
    )
    op.create_table(
        "ratings",
        sa.Column("user_id", Id, primary_key=True),
        sa.Column("item_id", Id, primary_key=True),
        sa.Column("rating", sa.Double, nullable=False),
        sa.Column("rated_at", sa.BigInteger, nullable=False),
        sa.Column("over_http", sa.Boolean, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "users",
        sa.Column("user_id", Id, primary_key=True),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "rating_changes",
        sa.Column("stripe", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("total", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "erasures",
        sa.Column("digest", Id, primary_key=True),
        sa.Column("erased_at", sa.BigInteger, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "items",
        sa.Column("item_id", Id, primary_key=True),
        sa.Column("title", sa.Text),
        sa.Column("search_key", sa.Text),
        sa.Column("categories", sa.JSON, nullable=False),
        sa.Column("hidden", sa.Boolean, nullable=False),
        sa.Column("deleted", sa.Boolean, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False, index=True),
    )
    op.create_table(
        "models",
        sa.Column("version", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("folder", sa.Text, nullable=False),
        sa.Column("created_at", sa.BigInteger, nullable=False),
        sa.Column("report", sa.JSON, nullable=False),
        sa.Column("scale", sa.Text, nullable=False),
        sa.Column("changes", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "live_scores",
        sa.Column("model_version", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("ratings", sa.BigInteger, nullable=False),
        sa.Column("squared_error", sa.Double, nullable=False),
        sa.Column("covered", sa.BigInteger, nullable=False),
        sa.Column("stated", sa.Double, nullable=False),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("active", sa.Boolean, unique=True),
        sa.Column("reason", sa.Text),
        sa.Column("options", sa.JSON, nullable=False),
        sa.Column("progress", sa.Double, nullable=False),
        sa.Column("model_version", sa.Integer),
        sa.Column("error", sa.Text),
        sa.Column("created_at", sa.BigInteger, nullable=False),
        sa.Column("finished_at", sa.BigInteger),
        sa.Column("lease_until", sa.BigInteger),
    )
