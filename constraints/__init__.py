"""Defines findings, checks constraints, follows drift and makes repairs."""
