"""Catalogs: which are tracked, fetching and reading their pages, and exporting their records."""
