"""Code that several steps use. Nothing here is a step."""
