"""Text in the output that translates nothing of the source."""
