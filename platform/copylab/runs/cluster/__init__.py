"""Sending work to the workers of a Dask scheduler."""
