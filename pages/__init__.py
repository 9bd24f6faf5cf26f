"""Parses documents into pages, and finds their passages, words, values, links, places and edits."""
