"""What it takes to undo a command that is refused part way."""

from typing import Any, Protocol

from msgspec.structs import asdict, force_setattr

from ...channels.core.copying import copy_of


class Undoable(Protocol):
    """An entity, a runner, a timer, or anything else that a command can change."""

    def backup(self) -> Any:
        """Return all that `restore` needs to put it back as it is now."""

    def restore(self, backup: Any, /) -> None:
        """Put it back."""


class Savepoint(dict[Undoable, Any]):
    """Backs each thing up as rules first reach it, so its cost does not grow with the world."""

    _lasting: tuple[tuple[Any, str, Any], ...] = ()

    def keep(self, thing: Undoable) -> None:
        """Back the thing up, unless that has been done."""
        if thing not in self:
            self[thing] = thing.backup()

    def skip(self, thing: Undoable) -> None:
        """Never back the thing up, as a refusal would remove it altogether."""
        self[thing] = None

    def keep_changes(self, before: Any, component: Any) -> None:
        """Let the fields in which a component differs from `before` outlast a refusal."""
        for name, value in asdict(component).items():
            if value != getattr(before, name):
                self._lasting += ((component, name, copy_of(value)),)

    def close(self, outer: "Savepoint | None", *, is_refused: bool) -> None:
        """Undo it all, or else leave the backups to the savepoint around this one."""
        if is_refused:
            for thing, backup in reversed(self.items()):
                if backup is not None:
                    thing.restore(backup)
            for component, name, value in self._lasting:
                force_setattr(component, name, value)
        elif outer is not None:
            for thing, backup in self.items():
                outer.setdefault(thing, backup)
