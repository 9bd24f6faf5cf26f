"""The translations, a .po file and its compiled .mo for each language. Refresh both with `python -m monitor.locale`."""
