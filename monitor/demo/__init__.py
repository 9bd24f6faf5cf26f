"""The whole product on a sample university, served on loopback."""
