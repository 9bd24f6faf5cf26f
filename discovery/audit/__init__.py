"""Audits a site for what is wrong as it stands, with no history to go by."""
