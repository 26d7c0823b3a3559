"""Many bot fights, for balancing any game that has a host and a bot."""
