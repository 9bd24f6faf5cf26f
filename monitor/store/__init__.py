"""The database. Each module holds the tables of one subject and the statements on them."""
