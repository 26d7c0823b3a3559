"""Opens an address in the user's browser, and keeps its token from other users."""

import sys
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from html import escape
from pathlib import Path
from tempfile import NamedTemporaryFile
from threading import Thread, Timer

from ...base.logger import logger

SECONDS_TO_OPEN = 60


@contextmanager
def opened_in_browser(url: str) -> Iterator[None]:
    """Start the browser, and go on at once."""
    with ExitStack() as stack:
        try:
            # Elsewhere the address would be in a command line, which any user can read.
            is_private = sys.platform in ("win32", "darwin")
            address = url if is_private else stack.enter_context(_redirect_file(url))
        except OSError as error:
            logger.warning("open the address yourself, as no browser can be started: %s", error)
        else:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        yield


@contextmanager
def _redirect_file(url: str) -> Iterator[str]:
    """Give the address of a short-lived file that leads to the URL. Only this user can read it."""
    # A browser that is a snap can read neither /tmp nor a hidden file.
    with NamedTemporaryFile("w", prefix="hitstop-view-", suffix=".html", dir=Path.home()) as file:
        file.write(f'<!doctype html><meta http-equiv="refresh" content="0; url={escape(url)}">')
        file.flush()
        removal = Timer(SECONDS_TO_OPEN, file.close)
        removal.daemon = True
        removal.start()
        yield Path(file.name).as_uri()
