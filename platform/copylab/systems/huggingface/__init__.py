"""Hugging Face sequence-to-sequence models, run by CTranslate2 or transformers in a subprocess."""
