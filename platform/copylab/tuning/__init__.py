"""Tuning the weights of a linear model on n-best lists."""
