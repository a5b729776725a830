"""Part-of-speech tags: from HanTa, spaCy or a CoNLL-U file, or word shapes in their place."""
