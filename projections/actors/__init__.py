"""What the log says of health, power and the save."""
