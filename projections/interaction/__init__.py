"""What the log says of prompts and items."""
