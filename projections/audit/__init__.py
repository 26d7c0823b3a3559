"""The rules' invariants, checked on the log alone."""
