"""Typed events and commands, and the blinker bus that carries them."""
