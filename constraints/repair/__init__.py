"""Turns a finding's stale quotes into the bytes of a corrected page."""
