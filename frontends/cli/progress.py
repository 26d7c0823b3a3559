"""How far long work has come."""

from rich.progress import Progress, ProgressColumn

from .drawing import console


def progress_bar(*columns: str | ProgressColumn) -> Progress:
    """Return a bar for a terminal. It has no thread, as workers may be forked while it shows."""
    terminal = console(stderr=True)
    is_hidden = not terminal.is_terminal
    return Progress(
        *columns, console=terminal, auto_refresh=False, transient=True, disable=is_hidden
    )
