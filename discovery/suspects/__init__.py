"""Suspects: with no history to go by, places that look like one statement and differ in a value."""

KEY_PREFIX = "suspect:"  # of their findings; weak drifts are suspects too, under other keys
