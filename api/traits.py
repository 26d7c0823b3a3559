"""What an event or command class can say about itself, in its `traits` list."""

from .channels.core.traits import (
    Decides,
    Ends,
    Identity,
    Imposed,
    Labels,
    Lasts,
    Mark,
    Plots,
    Reported,
    Starts,
    Tone,
    Totals,
)

__all__ = [
    "Decides",
    "Ends",
    "Identity",
    "Imposed",
    "Labels",
    "Lasts",
    "Mark",
    "Plots",
    "Reported",
    "Starts",
    "Tone",
    "Totals",
]
