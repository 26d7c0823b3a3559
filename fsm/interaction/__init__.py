"""Selecting a target, and running its timed effect."""
