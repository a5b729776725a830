"""The demo: from selecting data to probing a system, on a small synthetic corpus."""
