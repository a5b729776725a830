"""An example plug-in for copylab, with one system and one metric."""
