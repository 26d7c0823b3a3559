"""A projection that keeps its place in the store."""

from collections.abc import Callable
from contextlib import suppress
from typing import Generic

from ..projections.core.projection import P
from ..projections.core.states import States
from .backlog import wait_for_run
from .chain import Chain
from .errors import ConflictError, StoreError
from .states import StoredStates

_LAST_SEQ = 2**63 - 1


class Checkpoint(Generic[P]):
    """The state and its position are stored in one row, so each entry counts just once.

    When the projection's source or `version` changes, it starts over from the run's beginning.
    """

    def __init__(self, chain: Chain, start: P, fold: Callable[[P], P]) -> None:
        self._chain = chain
        self._fold = fold
        self._stored = StoredStates(chain.database, f"{chain.run_id}/checkpoint", start)
        self._states = States(start, chain.facts(), stored=self._stored)

    def load(self) -> P:
        """Return the projection as it was last saved, or as it starts."""
        return self._states.nearest(_LAST_SEQ)[1]

    def save(self, projection: P) -> None:
        """Store it, unless the checkpoint is already that far.

        Under a commit interval it may have heard entries that are not stored yet, so it first
        stores those. Raises `StoreError` if that cannot be done.
        """
        chain = self._chain
        projection.bind_to_run(chain.facts())
        wait_for_run(chain.run_id)
        if projection.folded_seq > chain.last_seq():
            wait_for_run(chain.run_id, with_accepted=True)
            if projection.folded_seq > chain.last_seq():
                raise StoreError(
                    f"the checkpoint is not saved: it stands at seq {projection.folded_seq}, and "
                    f"run {chain.run_id} is stored only up to seq {chain.last_seq()}"
                )
        row = self._stored.row_for(projection)
        if not self._stored.reaches(projection.folded_seq):
            with suppress(ConflictError):
                chain.database.insert_extras([row], chain.header_row)
                chain.database.delete_extras(self._stored.prefix, keep=row)

    def catch_up(self) -> P:
        """Fold what is new since the checkpoint, save, and return the projection."""
        projection = self._fold(self.load())
        self.save(projection)
        return projection

    def rebuild(self) -> P:
        """Forget what was saved, fold the whole run, save, and return the projection."""
        self._chain.database.delete_extras(self._stored.prefix)
        return self.catch_up()
