"""The commands and events of the boss kit."""
