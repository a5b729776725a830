"""Phrase-based systems, on the aligner, phrase extraction and decoder of Thot."""
