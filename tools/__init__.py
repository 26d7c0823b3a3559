"""What stands on the engine, the store and the projections together."""

DEFAULT_STORE = "hitstop.db"
