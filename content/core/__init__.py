"""Reads, checks and holds the content of any game."""
