"""`check`: the table of findings, the changes since a baseline, and the worst examples."""
