"""The checks of a cycle. Each reads a snapshot and returns an outcome, so it can be run again."""
