"""What the log says of lanterns and souls."""
