"""The database: all SQL and migrations."""
