"""The errors that hitstop raises. All of them are a `HitstopError`."""

from .base.errors import DeclarationError, HitstopError, InputError
from .content.core.findings import ContentError
from .fsm.core.errors import RunawayError, WorldError
from .store.errors import ConflictError, DamageError, StoreError, UnreachableError

__all__ = [
    "ConflictError",
    "ContentError",
    "DamageError",
    "DeclarationError",
    "HitstopError",
    "InputError",
    "RunawayError",
    "StoreError",
    "UnreachableError",
    "WorldError",
]
