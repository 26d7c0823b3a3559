"""Time, errors, exact arithmetic and the logger, which every other layer uses."""
