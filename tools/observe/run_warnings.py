"""What the user should know about the lines of an observed run."""

from collections import Counter
from unicodedata import normalize

from ...base.logger import logger

MAX_WARNINGS = 50
MAX_NAMES = 50_000
"""All names are forgotten past this many, so that memory stays flat."""


class RunWarnings:
    """Counts each warning, and finds names that are likely meant to be one."""

    def __init__(self, run_id: str) -> None:
        self.counts: Counter[str] = Counter()
        self.unlogged: list[str] = []
        self._run_id = run_id
        self._names: set[tuple[str, ...]] = set()
        self._first_spellings: dict[tuple[str, ...], str] = {}

    def add(self, warning: str, cause: Exception | None = None) -> None:
        """Count a warning. The logger gets it once, with its first cause."""
        if warning not in self.counts:
            if len(self.counts) == MAX_WARNINGS:
                return
            self.unlogged.append(f"{warning}: {cause}" if cause else warning)
        self.counts[warning] += 1

    def log_new(self) -> None:
        """Pass the warnings that are new since the last call on to the logger."""
        while self.unlogged:
            logger.warning("run %s: %s", self._run_id, self.unlogged.pop(0))

    def check_spelling(self, *name: str) -> None:
        """Warn of a name that differs from an earlier one only in case or spaces.

        The name comes after what it names: `("state", kind, machine, "Idle")`.
        """
        if name in self._names:
            return
        if len(self._names) >= MAX_NAMES:
            self._names.clear()
            self._first_spellings.clear()
        self._names.add(name)
        *sort, text = name
        folded = "".join(normalize("NFKC", text).casefold().split())
        first = self._first_spellings.setdefault((*sort, folded), text)
        if first != text:
            self.add(
                f"the {sort[0]} {text!r} differs from {first!r} only in case or spaces, "
                "and is kept apart from it"
            )
