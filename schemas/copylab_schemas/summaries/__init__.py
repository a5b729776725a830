"""The type of each step's summary, with one module for each package of `copylab.steps`.

A summary is stored as JSON, and `--json` prints it. So its keys are part of the public interface.
"""
