"""Gives a check the pages to read, takes its conclusions, and applies them to the stored findings."""
