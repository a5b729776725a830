"""The only code that opens DuckDB. Every function takes a Database and holds it only briefly."""
