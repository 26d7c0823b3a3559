"""Entries, their encoding, and the channels that carry them, for any game."""
