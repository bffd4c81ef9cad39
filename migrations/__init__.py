"""Alembic migrations, which run whenever the database is opened."""
