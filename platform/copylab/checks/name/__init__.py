"""The kind `name`: a name that was lost or replaced."""
