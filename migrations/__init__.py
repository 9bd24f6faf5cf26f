"""Alembic revisions of the database, applied when it is opened."""
