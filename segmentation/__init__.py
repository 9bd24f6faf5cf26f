"""Cuts a list page into records with fields, and finds where they disagree with their detail pages."""
