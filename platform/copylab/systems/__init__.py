"""Translation systems, behind one interface."""
