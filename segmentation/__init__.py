"""A list page and its detail pages become records, their fields and mismatches."""
