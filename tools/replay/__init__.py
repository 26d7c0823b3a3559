"""What happened, why, and what if: the tools for a stored run."""
