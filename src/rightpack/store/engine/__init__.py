"""Connections, transactions and file rights, alike on SQLite and PostgreSQL."""
