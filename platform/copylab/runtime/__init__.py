"""Processes, threads, progress, plug-in registries and safe file writing."""
