"""The report on a run, which is made of the sections that systems declare."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

from msgspec import Struct
from msgspec.structs import asdict

from ...base.timing import Time
from ...channels.core.codec import tag_of
from ...channels.core.entry import Entry
from ...channels.core.journal import RunFacts
from .projection import Composite, Handler, Projection


class ReportTable(Struct):
    """A table for the terminal and the viewer. Cells are shown with `str`."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    rank: int = 0
    """Tables of a lower rank come first."""

    @classmethod
    def of(cls, title: str, records: Iterable[Mapping[str, Any] | Struct]) -> Self:
        """Return a table with a row for each dict or struct, and a column for each of its keys."""
        rows = [asdict(each) if isinstance(each, Struct) else each for each in records]
        keys = dict.fromkeys(key for row in rows for key in row)
        columns = [key.replace("_", " ") for key in keys]
        return cls(title, columns, [[row.get(key, "") for key in keys] for row in rows])


class ReportSection(Projection):
    """A system's part of the report. What its `show` returns is merged into `report --json`."""

    def begin(self, content: Mapping[str, Any]) -> None:
        """Override it to read the content with which the run starts, as plain data."""

    def tables(self) -> Iterable[ReportTable]:
        """Override it to yield the section's tables. One with no rows is left out."""
        return ()

    def totals(self) -> Self | None:
        """Override it to join `report --all`: return what the next run should add to."""
        return None


class BaseReport(Composite, tag="report"):
    """A report with no sections. `game.views.report` has those of a game's systems."""

    sections: dict[str, Any] = {}

    def begin(self, content: Mapping[str, Any]) -> None:
        """Give the sections the run's first content. `run.fold` and `subscribe` call this."""
        if self.folded_seq:
            return
        for part in self._part_classes:
            self.sections.setdefault(tag_of(part), part()).begin(content)

    def bind_to_run(self, run: RunFacts) -> None:
        """For the engine: note the run, and begin with its content."""
        super().bind_to_run(run)
        self.begin(run.first_content())

    def show(self, at: Time) -> dict[str, Any]:
        """Return the duration, and the keys of every section."""
        shown: dict[str, Any] = {"duration": at}
        for section in self._every_section():
            part = section.show(at)
            # No section may hide another's keys, so one that would is filed under its tag.
            fits = isinstance(part, dict) and part.keys().isdisjoint(shown)
            shown |= part if fits else {tag_of(type(section)): part}
        return shown

    def tables(self) -> list[ReportTable]:
        """Return the sections' tables, by rank."""
        tables = (table for section in self._every_section() for table in section.tables())
        return sorted(tables, key=lambda table: table.rank)

    def totals(self) -> "BaseReport":
        """Return a report of the sections that add up over runs, ready for the next run."""
        totals = (section.totals() for section in self._every_section())
        kept = [each for each in totals if each]
        sections = {tag_of(type(each)): each for each in kept}
        return BaseReport.including(map(type, kept))(sections=sections)

    def _every_section(self) -> Iterator[ReportSection]:
        for part in self._part_classes:
            section = self.sections.get(tag_of(part)) or part()
            section.folded_seq, section.folded_flicks = self.folded_seq, self.folded_flicks
            yield section

    @classmethod
    def _fields_for(cls, part: Any) -> dict[str, Any]:
        return {"sections": dict[str, part]}

    @classmethod
    def _part_handlers(cls, part: type[ReportSection], kind: type[Entry]) -> Iterator[Handler]:
        tag, methods = tag_of(part), part._handlers_for(kind)

        def pass_on(self: BaseReport, entry: Entry) -> None:
            if tag not in self.sections:
                self.sections[tag] = part()
            for method in methods:
                method(self.sections[tag], entry)

        if methods:
            yield pass_on
