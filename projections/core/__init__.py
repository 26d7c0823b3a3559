"""The folds that work on any game."""
