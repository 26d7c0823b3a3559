"""Runs jobs in this process, in several, or on a Dask cluster."""

import os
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
                    futures.append(executor.submit(job, *each))
                    if len(futures) > MOST_JOBS_UNDER_WAY:
                        yield futures.popleft().result()
                while futures:
                    yield futures.popleft().result()
            except BrokenExecutor as error:
                raise HitstopError(f"a worker died: {error}") from error
            finally:
                for future in futures:
                    future.cancel()

    @contextmanager
    def _executor(self) -> Iterator[Executor]:
        if self.cluster is None:
            with ProcessPoolExecutor(self.count or os.cpu_count()) as pool:
                yield pool
            return
        try:
            from distributed import Client
        except ImportError as error:
            raise InputError(f"--cluster needs hitstop's extra `cluster` ({error})") from None
        try:
            client = Client(self.cluster, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {self.cluster}: {error}") from None
        with client:
            yield client.get_executor(pure=False)  # type: ignore[no-untyped-call]
