"""Phrase-based systems on the user's own installation of Moses, mgiza and KenLM."""
