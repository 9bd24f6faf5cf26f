"""Reads spreadsheets into tables with headers, which are stored and laid out as a page."""
