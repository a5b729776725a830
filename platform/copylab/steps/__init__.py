"""One module a step: load from the store, call an algorithm, save."""
