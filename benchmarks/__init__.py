"""Races hitstop beside its fastest peer. Run `python -m benchmarks`."""
