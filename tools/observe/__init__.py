"""Observed runs, which hold another program's events and have no rules behind them."""
