"""One module a screen. `opening` says which screen shows a run or a result."""
