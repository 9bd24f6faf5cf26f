"""Checks whether a constraint holds, what exactly differs, and which side is stale."""
