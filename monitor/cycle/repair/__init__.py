"""Plans the repair of a site's own files, writes it, and takes it back."""
