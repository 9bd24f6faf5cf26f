"""Finds what pages repeat, and turns it into proposals and suspects."""
