"""Attributes, statuses and abilities, for any game."""
