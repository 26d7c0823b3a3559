"""Runs jobs in this process, in several, or on a Dask cluster."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from ..content.errors import HitstopError, InputError

T = TypeVar("T")

MOST_JOBS_UNDER_WAY = 1000
_CONNECT_SECONDS = 5


@dataclass(frozen=True)
class Workers:
    count: int | None = 1
    """None is one for each core."""
    cluster: str | None = None

    def map(self, job: Callable[..., T], arguments: Iterable[tuple[Any, ...]]) -> Iterator[T]:
        """Yield the results in the order of the arguments."""
        if self.cluster is None and self.count == 1:
            yield from (job(*each) for each in arguments)
            return
        futures: deque[Future[T]] = deque()
        with self._executor() as executor:
            try:
                for each in arguments:
                    with _interrupts_held():
                        futures.append(executor.submit(job, *each))
                    if len(futures) > MOST_JOBS_UNDER_WAY:
                        yield futures.popleft().result()
                while futures:
                    yield futures.popleft().result()
            except BrokenExecutor as error:
                raise HitstopError(f"a worker died: {error}") from error
            finally:
                # A pool cancels its own, and trips over any cancelled here if a worker has died.
                for future in futures if self.cluster else ():
                    future.cancel()

    @contextmanager
    def _executor(self) -> Iterator[Executor]:
        if self.cluster is None:
            pool = ProcessPoolExecutor(self.count or os.cpu_count(), initializer=_start_worker)
            try:
                yield pool
            finally:
                pool.shutdown(cancel_futures=True)
            return
        try:
            from distributed import Client
            from distributed.comm.addressing import get_address_host_port
        except ImportError as error:
            raise InputError(f"--cluster needs hitstop's extra `cluster` ({error})") from None
        try:
            # A client with a malformed address would hang as it is cleared away.
            get_address_host_port(self.cluster)
            client = Client(self.cluster, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {self.cluster}: {error}") from None
        with client:
            yield client.get_executor(pure=False)  # type: ignore[no-untyped-call]


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A worker that is started meanwhile hears no Ctrl-C until it is ready for one."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker() -> None:
    """Have this process end without a word on Ctrl-C, or when its parent is gone."""
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
