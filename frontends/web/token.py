"""The secret that a server asks of its clients."""

import os
import secrets
import sys
from pathlib import Path

from ...base.errors import InputError

SHORTEST_TOKEN = 16
_OWNER_ONLY = 0o600


def new_token() -> str:
    """Return a token that nobody can guess."""
    return secrets.token_urlsafe(24)


def kept_token(file: Path) -> str:
    """Return the token in a file, which is made if it is missing. Only its owner may then read it.

    Raises `InputError` if the file cannot be used, or its token is short.
    """
    try:
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            with open(file, "x", opener=lambda path, how: os.open(path, how, _OWNER_ONLY)) as out:
                out.write(new_token() + "\n")
        token = file.read_text("utf-8-sig").strip()
        if len(token) < SHORTEST_TOKEN:
            raise InputError(
                f"--token-file {file}: a token needs {SHORTEST_TOKEN} characters or more"
            )
        # On Windows a file's rights come from its folder.
        if sys.platform != "win32" and file.stat().st_mode & 0o077:
            file.chmod(_OWNER_ONLY)
    except (OSError, UnicodeError) as error:
        raise InputError(f"--token-file {file}: {error}") from None
    return token
