"""Runs a long control on another core, while the experiment runs on this one."""

import gc
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

Control = Callable[[], str | None]
"""Returns why it failed, if it did."""


def has_spare_core() -> bool:
    """Say whether `alongside` is safe and of use: on Linux, in a process with one thread."""
    # A child would wait for ever for a lock that another thread holds, even one of a C library's.
    threads = list(Path("/proc/self/task").glob("*"))
    return len(threads) == 1 and len(os.sched_getaffinity(0)) > 1


@contextmanager
def alongside(control: Control) -> Iterator[Control]:
    """Start the control in a child process, and give what waits for its result.

    If the child cannot start, raises or dies, that call runs the control itself.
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
