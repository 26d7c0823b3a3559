"""Boss content: its vocabulary, schemas and design rules."""
