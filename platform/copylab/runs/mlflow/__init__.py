"""Copying runs to MLflow, and serving its web interface."""
