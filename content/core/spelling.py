"""Unicode can spell one text in several ways: `é` is one character, or `e` and an accent.

An id keeps the spelling of its definition, and whatever names it is changed to that spelling. So
stored runs, and code that uses the ids of its own files, see no difference.
"""

from collections.abc import Collection
from unicodedata import normalize


def composed(text: str) -> str:
    """Return the one spelling (NFC) by which texts are compared."""
    return normalize("NFC", text)


def spelling_in(known: Collection[str], name: str) -> str:
    """Return the name as `known` spells it, or unchanged if `known` does not have it."""
    # Plain letters have one spelling, and the search below reads every known name.
    if name in known or name.isascii():
        return name
    wanted = composed(name)
    for usual in (wanted, normalize("NFD", name)):
        if usual in known:
            return usual
    return next((each for each in known if composed(each) == wanted), name)
