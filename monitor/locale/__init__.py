"""The translations, one .po file for each language. Refresh them with `python -m monitor.locale`."""
