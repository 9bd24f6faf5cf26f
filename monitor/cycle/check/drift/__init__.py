"""The check for drift. Start at `follow.check`."""
