"""A whole world as bytes, taken between two steps."""
