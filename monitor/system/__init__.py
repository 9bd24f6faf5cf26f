"""Holds what all parts of the application share: errors, translation, certificates, host pacing and workers."""
