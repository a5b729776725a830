"""Tokenising, casing, subwords and word alignment."""
