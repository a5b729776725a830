"""Experiment files: reading, sweeping, planning and running them, and writing runs back out."""
