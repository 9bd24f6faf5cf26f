"""Finds what was replaced, added or removed between two versions of a page. Start reading at `find`."""
