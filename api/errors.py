"""The errors that hitstop raises. All of them are a `HitstopError`."""

from .content.errors import DeclarationError, HitstopError, InputError
from .content.findings import ContentError
from .fsm.engine.errors import RunawayError, WorldError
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
