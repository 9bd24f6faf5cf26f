"""Repairs: from a finding's stale quotes to the bytes of a corrected page."""
