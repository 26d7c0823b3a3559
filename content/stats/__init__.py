"""The content of the stats kit."""
