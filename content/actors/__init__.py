"""Players and plain enemies."""
