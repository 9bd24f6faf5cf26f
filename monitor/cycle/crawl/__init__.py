"""Fetches pages, politely, and stores what changed as unchecked versions."""
