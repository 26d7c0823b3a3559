"""What a world raises when it cannot go on."""

from ...base.errors import HitstopError


class WorldError(HitstopError, RuntimeError):
    """The world is closed or faulted, or is asked for a history that it does not have."""


class RunawayError(HitstopError, RuntimeError):
    """A step keeps causing more of itself, and no time passes."""
