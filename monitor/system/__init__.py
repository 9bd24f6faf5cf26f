"""What the application needs of the machine, and what all its parts share: errors, languages, trust and workers."""
