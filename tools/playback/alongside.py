"""Runs a long control on another core, while the experiment runs on this one."""

import gc
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

Control = Callable[[], str | None]
"""Returns why it failed, if it did."""
_STANDARD_OUTPUTS = (1, 2)


def has_spare_core() -> bool:
    """Say whether `alongside` is safe and of use: on Linux, in a process with one thread."""
    # A child would wait for ever for a lock that another thread holds, even one of a C library's.
    threads = list(Path("/proc/self/task").glob("*"))
    return len(threads) == 1 and len(os.sched_getaffinity(0)) > 1


@contextmanager
def alongside(control: Control) -> Iterator[Control]:
    """Start the control in a child process, and give what waits for its result.

    If the child cannot start, raises or dies, that call runs the control itself.
    What the rules print or log in the child is dropped.
    """
    # It takes long to import, and few commands need it.
    from multiprocessing import Pipe

    receiver, sender = Pipe(duplex=False)
    child = None
    with suppress(OSError):
        child = os.fork()
    if child == 0:
        try:
            # The parent's garbage may hold files that the parent is to close.
            gc.freeze()
            _silence(but=sender.fileno())
            _drop_signal_handlers()
            sender.send(control())
        finally:
            os._exit(0)
    sender.close()

    def result() -> str | None:
        try:
            failure: str | None = receiver.recv()
        except EOFError:
            return control()
        return failure

    try:
        yield result
    finally:
        receiver.close()
        # A program may have its children reaped for it.
        with suppress(ChildProcessError):
            if child and not os.waitpid(child, os.WNOHANG)[0]:
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


def _silence(but: int) -> None:
    """Send all output to nowhere. A flush would write the parent's buffered text a second time."""
    import fcntl  # Windows has none.

    nowhere = os.open(os.devnull, os.O_WRONLY)
    for file in {int(each.name) for each in Path("/proc/self/fd").iterdir()} - {but}:
        # The listing's own file is closed by now.
        with suppress(OSError):
            is_output = fcntl.fcntl(file, fcntl.F_GETFL) & os.O_ACCMODE == os.O_WRONLY
            if is_output or file in _STANDARD_OUTPUTS:
                os.dup2(nowhere, file)


def _drop_signal_handlers() -> None:
    """Ctrl-C reaches the child too, and the game's handler must run only once."""
    for number in signal.valid_signals():
        if callable(signal.getsignal(number)):
            signal.signal(number, signal.SIG_DFL)
