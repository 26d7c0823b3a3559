"""Many bot fights, for balancing."""
