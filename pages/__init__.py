"""Bytes become pages: elements, passages, words, values, links, places and edits."""
