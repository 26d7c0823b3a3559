"""Pure folds over the log. The same code serves a live world and a replay."""
