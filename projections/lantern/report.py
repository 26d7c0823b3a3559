"""The report's souls."""

from collections.abc import Iterator
from typing import Any, Self

from msgspec import Struct

from ...base.timing import Time
from ...channels.core.handlers import on
from ...channels.lantern import SoulsCollected, SoulsDropped
from ..core.report import ReportSection, ReportTable


class _SoulTally(Struct):
    player: str
    drops: int = 0
    dropped: int = 0
    collected: int = 0
    in_flight: int = 0
    score: int = 0
    """The latest, also over several runs."""


class SoulTallies(ReportSection, tag="souls"):
    """The souls that were dropped for each player, and that have arrived."""

    tallies: dict[str, _SoulTally] = {}

    def show(self, at: Time) -> dict[str, Any]:
        return {"souls": list(self.tallies.values())}

    def tables(self) -> Iterator[ReportTable]:
        yield ReportTable.of("Souls", self.tallies.values())

    def totals(self) -> Self:
        return self

    @on(SoulsDropped)
    def on_dropped(self, event: SoulsDropped) -> None:
        tally = self.tallies.setdefault(event.player, _SoulTally(event.player))
        tally.drops += 1
        tally.dropped += event.count
        tally.in_flight += event.count

    @on(SoulsCollected)
    def on_collected(self, event: SoulsCollected) -> None:
        tally = self.tallies.setdefault(event.entity, _SoulTally(event.entity))
        tally.collected += event.count
        tally.in_flight -= event.count
        tally.score = event.score
