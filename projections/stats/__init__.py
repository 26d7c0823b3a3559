"""The HUD panel, report and invariants of the stats kit."""
