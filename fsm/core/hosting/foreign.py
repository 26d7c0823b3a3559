"""Values of other libraries that a host may hold. None can be saved, but a copy can have them."""

from collections.abc import Callable
from copy import copy
from functools import partial
from typing import Any
from zlib import crc32

_COPIED = {
    "pygame.Rect", "pygame.FRect", "pygame.Vector2", "pygame.Vector3", "pygame.Color",
    "pygame.Mask", "random.Random", "numpy.ndarray",
}  # fmt: skip
"""These hold only numbers."""
_SHARED = {"pygame.Sound", "pygame.Font", "_thread.lock", "_thread.RLock"}
"""These hold nothing of the game's state."""
_IMAGE = "pygame.Surface"


class SharedImages:
    """The images that a tool's copies of a host share, as they are too big to copy each time."""

    def __init__(self) -> None:
        self._checksums: dict[Any, int] = {}

    def add(self, image: Any) -> None:
        """Note how an image looks, as it is first shared."""
        if image not in self._checksums:
            self._checksums[image] = crc32(image.get_buffer())

    def were_painted(self) -> bool:
        """Say whether one has changed since. The copies have then upset each other."""
        return any(crc32(image.get_buffer()) != was for image, was in self._checksums.items())


def maker_of(value: Any, images: SharedImages | None) -> Callable[[], Any] | None:
    """Return what gives each copy of a host this value as it is now. None if nothing can."""
    kind = type(value)
    name = f"{kind.__module__.partition('.')[0]}.{kind.__name__}"
    if name == _IMAGE and images:
        images.add(value)
        return lambda: value
    if name in _SHARED:
        return lambda: value
    # An array may be a view of another, or hold objects.
    is_entangled = name == "numpy.ndarray" and (value.base is not None or value.dtype.hasobject)
    return partial(copy, copy(value)) if name in _COPIED and not is_entangled else None
