"""`system train`."""
