"""Lists, adds and removes the constraints of an installation, and checks them against the stored pages."""
