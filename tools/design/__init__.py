"""Aids for writing a game: JSON Schemas of its files, and a lint for its tables."""
