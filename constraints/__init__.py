"""Findings, and what gives rise to them: constraints, drift and repairs."""
