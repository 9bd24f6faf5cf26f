"""The first format: the base for later revisions.

A new database is made from `schema.sql`, so nothing upgrades to this one.
"""

revision = "0001"
down_revision = None
