"""What was replaced, added or removed between two versions of a page. Start at `find`."""
