"""Tracks catalogs, fetches and reads their list pages, and exports their records."""
