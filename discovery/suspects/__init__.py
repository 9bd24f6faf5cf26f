"""Suspects: with no history to go by, places that look like one statement and differ in a value."""
