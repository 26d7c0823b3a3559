"""The base of a bot: a player that the tools can run."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from heapq import heappop, heappush
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import Field

from ....base.timing import Time, TimeLike, to_flicks
from ....channels.core.entry import Command
from ....content.core.schema import Schema
from .host import Host, next_fraction
from .settings import read_settings

Ending: TypeAlias = Literal["win", "loss"]


class Bot:
    """Plays through a host. Override `ending`, and `press` from `act` or from `@on` methods."""

    class Settings(Schema):
        """How it plays. Derive your own from this, with a default for each field."""

        time_limit: Annotated[Time, Field(description="a longer fight is a timeout")] = Time(180)

    def __init__(
        self, host: Host, settings: Schema | Mapping[str, Any] | None = None, seed: int = 0
    ) -> None:
        self.host: Any = host
        self.world = host.world
        self.settings: Any = read_settings(self.Settings, settings, "bot")
        self._seed = seed
        self._draws: Counter[str] = Counter()
        self._presses: list[tuple[int, int, Command]] = []
        self._pressed = 0
        self._acted_at: int | None = None
        with host._keeper.listeners.adding_guests():
            self.setup()
            host.subscribe(self)

    def setup(self) -> None:
        """Override it to give the bot its own state. It is called before anything is spawned."""

    def act(self) -> None:
        """Override it to decide what to press. It is called after each update of the host."""

    def ending(self) -> Ending | None:
        """Override it to return "win" or "loss" once the fight is decided."""
        return None

    def stats(self) -> Mapping[str, Mapping[str, float]]:
        """Override it to return tables of numbers about the finished fight, by title and row."""
        return {}

    def cause(self) -> Mapping[str, str | float]:
        """Override it to return why a fight was not won, as in `{"reason": "late", "phase": 2}`.

        `simulate` counts the lost fights that have the same texts in one row of `causes`.
        """
        return {}

    @classmethod
    def plain_styles(cls, settings: Any) -> Mapping[str, Mapping[str, Any]]:
        """Override it to return simpler ways to play, each with the settings that it changes.

        `simulate` tries them in order, and says if one wins as often as these settings.
        """
        return {}

    @classmethod
    def summarise(cls, stats: Sequence[Mapping[str, Mapping[str, float]]]) -> dict[str, Any]:
        """Return each table of `stats` with its rows' means over the fights, largest first."""
        totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for tables in stats:
            for title, rows in tables.items():
                totals[title].update(rows)
        return {
            title: {name: round(total / len(stats), 3) for name, total in rows.most_common()}
            for title, rows in totals.items()
        }

    def press(self, command: Command, after: TimeLike = 0) -> None:
        """Send an input at this instant, or after a delay."""
        due = self.world.flicks + max(to_flicks(after), 0)
        self._pressed += 1
        heappush(self._presses, (due, self._pressed, command))

    def random(self, stream: str) -> float:
        """Return the next number in [0, 1) of a stream that depends on the seed and its name."""
        return next_fraction(self._draws, self._seed, "bot", stream)

    def play(self, until: TimeLike | None = None) -> bool:
        """Play until the fight is over, or else until that time. Return whether it is over."""
        host, presses, limit = self.host, self._presses, self.settings.time_limit.flicks
        end = limit if until is None else min(to_flicks(until), limit)
        world = self.world
        while world.flicks < end and not self.ending():
            if self._acted_at != host.updated_at:
                self._acted_at = host.updated_at
                self.act()
            stop = presses[0][0] if presses and presses[0][0] < end else end
            if presses and stop <= world.flicks:
                host.press(heappop(presses)[2])
            elif not host.update_by(stop):
                host.advance_to(Time.from_flicks(stop))
        return world.flicks >= limit or bool(self.ending())
