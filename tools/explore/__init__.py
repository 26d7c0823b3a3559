"""Plays a game by itself in search of bugs, and shrinks what it finds to a short scenario."""
