"""A projection that keeps its place in the store."""

from collections.abc import Callable
from contextlib import suppress
from typing import Generic

from ..channels.core.codec import tag_of
from .backlog import wait_for_run
from .chain import Chain
from .errors import ConflictError
from .format import seal_extra
from .states import F, dump_state, load_state, state_name


class Checkpoint(Generic[F]):
    """The state and its position are stored in one row, so each entry counts just once.

    When the projection's code changes, it starts over from the run's beginning.
    """

    def __init__(self, chain: Chain, kind: type[F], fold: Callable[[F], F]) -> None:
        self._chain = chain
        self._database = chain.database
        self._kind = kind
        self._fold = fold
        self._prefix = f"{chain.run_id}/checkpoint/{tag_of(kind)}/"  # type: ignore[arg-type]
        self._stream = f"{chain.run_id}/checkpoint/{state_name(kind)}"

    def load(self) -> F:
        """Return the projection as it was last saved, or a new one."""
        rows = self._database.select_extras(self._stream)
        return self._chain.begun(load_state(rows[0], self._kind) if rows else self._kind())

    def save(self, projection: F) -> None:
        """Store it, unless the checkpoint is already that far, or the store is not yet."""
        projection.bind_to_run(self._chain.facts())
        wait_for_run(self._chain.run_id)
        if projection.folded_seq > self._chain.last_seq(self._chain.reader()):
            # Under a commit interval it has heard entries that a crash may yet undo.
            return
        row = seal_extra(self._stream, projection.folded_seq, dump_state(projection))
        if self._database.select_extras(self._stream, gt=projection.folded_seq - 1):
            return
        with suppress(ConflictError):
            self._database.insert_extras([row], self._chain.header_row)
            self._database.delete_extras(self._prefix, keep=row)

    def catch_up(self) -> F:
        """Fold what is new since the checkpoint, save, and return the projection."""
        self.save(projection := self._fold(self.load()))
        return projection

    def rebuild(self) -> F:
        """Forget what was saved, fold the whole run, save, and return the projection."""
        self._database.delete_extras(self._prefix)
        return self.catch_up()
