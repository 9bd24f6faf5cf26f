"""Serves the review pages and the JSON API."""
