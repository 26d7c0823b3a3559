"""Scripted fights: a file of timed commands, and what is expected of them."""
