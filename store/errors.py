"""What goes wrong with a store."""

from ..base.errors import HitstopError


class StoreError(HitstopError):
    """The store cannot be opened, read or written. A commit that it refused can be retried."""


class ConflictError(StoreError):
    """Another writer has added to the same run."""


class DamageError(StoreError):
    """What was stored has been changed, or part of it is missing."""


class UnreachableError(StoreError):
    """The server does not answer, for now."""
