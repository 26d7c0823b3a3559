"""Playing a stored run back, and checking it."""
