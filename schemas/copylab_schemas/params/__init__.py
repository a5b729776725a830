"""The parameter models, with one module for each package of `copylab.steps`.

A step has one model. It is the step's Python signature, its command's arguments and help, its table
in an experiment file, its reuse key and its MLflow parameters. Fields before KW_ONLY are
positional, both in Python and on the command line.
"""
