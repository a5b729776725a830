"""One module a screen: runs, then sentences, then one sentence."""
