"""Arrow, ragged arrays and compiled loops."""
