"""Spreadsheets: their files are read into tables with headers, which are stored and laid out as a page."""
