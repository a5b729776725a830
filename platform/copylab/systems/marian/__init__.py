"""Marian, in a subprocess."""
