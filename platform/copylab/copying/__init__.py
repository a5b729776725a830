"""What is copied from the source: in training data, and by systems."""
