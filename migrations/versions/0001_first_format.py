"""The first format."""

import importlib
import pkgutil

from alembic import op

import monitor.store
from monitor.store.schema import metadata

revision = "0001"
down_revision = None


def upgrade() -> None:
    for module in pkgutil.iter_modules(monitor.store.__path__):
        importlib.import_module(f"monitor.store.{module.name}")
    metadata.create_all(op.get_bind())
