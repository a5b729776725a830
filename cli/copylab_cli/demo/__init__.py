"""The demo: the whole path on a small synthetic corpus, through the public API alone."""
