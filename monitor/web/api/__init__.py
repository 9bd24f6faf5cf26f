"""The JSON API: the publish hook, and findings for other programs."""
