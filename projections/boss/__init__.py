"""What the log says of bosses."""
