"""Gives a scenario's texts the Unicode form that the content or the scenario first has."""

import re
from typing import Any

from ...content.core.content import Content
from ...content.core.spelling import composed
from .texts import texts_in

_PART = re.compile(r"[^./\[\]]+")


class Spellings:
    """Remembers the first form of each text that is not ASCII."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}
        self._unread: list[Content] = []

    def add(self, content: Content) -> None:
        """Let this content's forms count from now on."""
        self._unread.append(content)

    def respell(self, value: Any) -> Any:
        """Return plain data with each of its texts in its first form."""
        if isinstance(value, dict):
            return {self.respell(key): self.respell(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.respell(item) for item in value]
        if not isinstance(value, str) or value.isascii():
            return value
        while self._unread:
            for text in texts_in(self._unread.pop(0).data()):
                self._first_form(text)
        return self._first_form(value)

    def _first_form(self, text: str) -> str:
        # An id can be part of a longer text: `hud.boss.health`, `boss/shot/1`, `window[cleave.0]`.
        return _PART.sub(lambda part: self._first.setdefault(composed(part[0]), part[0]), text)
