"""The constraints of an installation: listing, adding, removing, rehearsing and following them."""
