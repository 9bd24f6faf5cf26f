"""Catalogs: which are tracked, fetching and reading their pages, and exporting their records."""

from monitor.catalogs.export import records_csv
from monitor.catalogs.tracked import all_catalogs, catalog_named, track, untrack

__all__ = ["all_catalogs", "catalog_named", "records_csv", "track", "untrack"]
