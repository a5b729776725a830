"""Data selection, and the coverage that measures it."""
