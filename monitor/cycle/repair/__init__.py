"""Repairs of a site's own files: plan, apply and undo."""
