"""Asks a language model to decide the doubtful places, for users who have configured one."""
