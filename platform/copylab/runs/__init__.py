"""Running steps: records, reuse, workers and the MLflow mirror."""
