"""An entity's own time, which stands still while its timers are paused."""

from msgspec import Struct

WHOLE_ENTITY = "*"


class PauseClock(Struct):
    """Shared by the rules and by projections, so that a paused fade reads the same in both."""

    holds: dict[str, int] = {}
    """How many pauses each group is under. They nest."""
    lost: dict[str, int] = {}
    since: int = 0

    def is_paused(self, group: str) -> bool:
        return group in self.holds or WHOLE_ENTITY in self.holds

    def read(self, group: str, flicks: int) -> int:
        """Return the unpaused time that the group has seen."""
        seen = self.since if self.is_paused(group) else flicks
        own = self.lost.get(group, 0) if group != WHOLE_ENTITY else 0
        return seen - self.lost.get(WHOLE_ENTITY, 0) - own

    def pause(self, group: str, flicks: int) -> None:
        self._settle(flicks)
        self.holds[group] = self.holds.get(group, 0) + 1

    def resume(self, group: str, flicks: int) -> None:
        self._settle(flicks)
        if left := self.holds.pop(group) - 1:
            self.holds[group] = left

    def _settle(self, flicks: int) -> None:
        for group in [WHOLE_ENTITY] if WHOLE_ENTITY in self.holds else self.holds:
            self.lost[group] = self.lost.get(group, 0) + flicks - self.since
        self.since = flicks
