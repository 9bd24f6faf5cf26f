"""Finds drift, where a fact changed in one place and other places still state the old one."""
