"""Shows whether rules draw from a generator that is outside their world.

One rerun cannot show it: in a new process, a seeded generator starts where it did when the run was
recorded.
"""

import random
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from types import FrameType
from typing import Any


class DrawWatch:
    """Notices draws from `random`, even those that change no entry, as a rare drop seldom does.

    It watches the shared generator, and those in these classes and their modules.
    """

    def __init__(self, classes: Sequence[type]) -> None:
        modules = filter(None, {sys.modules.get(kind.__module__) for kind in classes})
        values = [value for holder in (*classes, *modules) for value in vars(holder).values()]
        values.append(random.random.__self__ if classes else None)  # type: ignore[attr-defined]
        self._states = {each: each.getstate() for each in values if type(each) is random.Random}

    def find(self, rerun: Callable[[], object]) -> str | None:
        """Return the file and line at which `rerun` draws, if any code has since this was made."""
        used = [each for each, state in self._states.items() if each.getstate() != state]
        if not used:
            return None
        places = []

        def on_call(frame: FrameType, event: str, function: Any) -> None:
            if event == "c_call" and any(function.__self__ is each for each in used):
                while frame.f_back and frame.f_globals is vars(random):
                    frame = frame.f_back
                places.append(f"{frame.f_code.co_filename}:{frame.f_lineno}")
                sys.setprofile(None)

        # Another thread may have drawn, so it runs once more with its calls traced. It does so
        # in a thread of its own, which leaves the caller's profiler alone.
        with ThreadPoolExecutor(1, initializer=sys.setprofile, initargs=(on_call,)) as thread:
            thread.submit(rerun).result()
        return places[0] if places else None
