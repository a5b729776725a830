"""The number check: reading each side, deciding what is carried over, and reporting the rest."""
