"""The study folder: what a researcher has decided, read and checked. Knows no database."""
