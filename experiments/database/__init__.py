"""The database: its tables, transactions, revisions and backups."""
