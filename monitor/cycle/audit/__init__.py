"""Looks at the pages that changed since the last audit for what is wrong with them as they stand."""
