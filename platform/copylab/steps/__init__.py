"""The steps, in one package for each topic. A step loads, calls an algorithm, and saves."""
