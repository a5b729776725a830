"""Reading, cleaning and writing corpora."""
