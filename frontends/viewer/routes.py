"""The viewer's routes. None of them changes the store or the content."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from ...base.errors import InputError
from ...base.timing import ZERO
from ...content.core.document import Document
from ...content.core.findings import Finding
from ...content.core.loader import version_of
from ...fsm.core.game import Game
from ...projections.core.lanes import Viewport
from ...projections.core.tables import ShownTable
from ...store.run import Run
from ...store.store import Store
from ...tools.export.regression import regression_scenario
from ...tools.fork.assumption import control_failure_between, doubt
from ...tools.fork.diff import diff
from ...tools.fork.diff_tables import diff_tables
from ..web.page import Page
from . import drawing, queries
from .answers import MAX_ROWS, as_shown, judgement, linked_report
from .learned import charted
from .library import Library
from .numbers import distance, names_around, numbers_in
from .open_run import OpenRun
from .patch import patch
from .run_list import RunList
from .threads import Recent, in_thread
from .what_if import stretched

MAX_HUD_ROWS = 12
MAX_ON_MAP = 200
MAX_NUMBERS = 80
MAX_FRAMES = 50_000
MAX_KEPT_TABLES = 8


class Viewer:
    """Each public method answers the route `/api/<its name>`."""

    def __init__(
        self,
        game: Game,
        store: Store,
        pages: Sequence[Page],
        content: Path | None,
        fps: float | None,
        note: str,
    ) -> None:
        self._game, self._pages, self._content = game, pages, content
        self._fps, self._note = fps, note
        self._library, self._list = Library(game, store, fps), RunList(game, store)
        self._tables = Recent[list[ShownTable]](MAX_KEPT_TABLES)

    def setup(self, query: queries.Nothing) -> Any:
        """Return what the page needs to know of the game before it draws."""
        pages = [{"name": page.name, "title": page.title} for page in self._pages]
        return {"pages": pages, "looks": drawing.looks(self._game), "note": self._note}

    def runs(self, query: queries.Nothing) -> Any:
        """List the newest runs, newest first."""
        return self._list.newest()

    async def status(self, query: queries.OfRun) -> Any:
        """Read on in each run, and say how far that got."""
        return [each.read_on() for each in await self._library.layers(query)]

    async def lanes(self, query: queries.Lanes) -> Any:
        """Return the lanes in view, and their legend."""
        timelines = [each.timeline for each in await self._library.layers(query)]
        start, end = query.start.flicks, query.end.flicks
        view = Viewport(start, end, max((end - start) // query.pixels, 1))
        keys = drawing.lane_keys(timelines, view, query.filter)
        shown = keys[query.first :][: query.count]
        lanes = [drawing.lane(timelines, key, view) for key in shown]
        return {
            "total": len(keys),
            "first": query.first,
            "lanes": lanes,
            "selected_row": drawing.row_of(keys, query.entity, query.machine),
            "legend": drawing.legend(timelines),
        }

    async def moment(self, query: queries.Moment) -> Any:
        """Return the HUD, the map and the chosen machine's diagram at a time."""
        opened = await self._library.shown(query)
        at = max(min(query.at, opened.run.summary().duration), ZERO)
        views, wanted = self._game.views, query.filter.casefold()
        hud = opened.run.seek(views.hud, at, game=self._game)
        rows = hud.rows.items()
        names = [name for name, row in rows if wanted in f"{name or 'world'} {row.kind}".casefold()]
        if query.entity in names:
            names = list(dict.fromkeys([query.entity, *names]))
        key = (query.entity, (query.machine, query.number))
        instant = Viewport(at.flicks, at.flicks, 1)
        present = [name for name, lane in opened.timeline.lanes(instant, wanted) if not lane]
        nodes = {} if opened.run.setup.is_observed else drawing.nodes_of(self._game, query.machine)
        return {
            "hud": [hud.card(name, at, views.rest_states) for name in names[:MAX_HUD_ROWS]],
            "more": max(len(names) - MAX_HUD_ROWS, 0),
            "map": opened.positions.show(present[:MAX_ON_MAP], at.flicks),
            "diagram": drawing.diagram(nodes, opened.timeline, key, at.flicks),
        }

    async def frames(self, query: queries.FrameRange) -> Any:
        """Return the frame rate, and the next instants whose frames are known."""
        return (await self._holder(query)).frames.show(query.first, MAX_FRAMES)

    async def lane_of(self, query: queries.Subject) -> Any:
        """Return the entity and machine to show beside an entry."""
        opened = await self._holder(query)
        entry = opened.run.entry(query.seq, self._game)
        return drawing.lane_of(self._game, opened.timeline, entry, query.machine)

    async def entries(self, query: queries.EntrySearch) -> Any:
        """Return the next entries that fit a search."""
        opened, after = await self._library.shown(query), query.after
        if after is None:
            after = opened.run.chain.count_before(query.at.flicks + 1)
        words = query.words.casefold().split()
        found, following = opened.search(
            after, backward=query.backward, most=query.most, words=words, brief=query.brief
        )
        return {"entries": list(map(opened.shown, found)), "next": following}

    async def entry(self, query: queries.One) -> Any:
        """Return one entry, or None if the run has no such seq."""
        run = (await self._holder(query)).run
        is_there = 0 < query.seq <= run.summary().entries
        return as_shown(run.entry(query.seq, self._game)) if is_there else None

    async def why(self, query: queries.Why) -> Any:
        """Explain one entry. If the want is wrong, say so and explain it without."""
        opened, learned, problem = await self._holder(query), None, None
        if opened.run.setup.is_observed:
            learned = await self._library.learned(opened, pooled=query.pooled)
        try:
            found = await in_thread(opened.why, query.seq, query.wanted(), learned)
        except InputError as error:
            if not query.want:
                raise
            found, problem = await in_thread(opened.why, query.seq, None, learned), str(error)
        return judgement(found, opened.run, self._game) | {
            "entry": as_shown(found.entry),
            "causes": [as_shown(entry) for entry in (found.answered, *found.causes) if entry],
            "effects": [as_shown(entry) for depth, entry in found.effects if depth == 1],
            "suggestions": [each._asdict() for each in found.suggestions],
            "want_problem": problem,
        }

    async def learned(self, query: queries.Sample) -> Any:
        """Return the frame data, windows and oddities that the recordings show."""
        shown = await self._library.shown(query)
        return await in_thread(charted, await self._library.learned(shown, pooled=query.pooled))

    async def report(self, query: queries.OfRun) -> Any:
        """Return the report's tables."""
        shown = await self._library.shown(query)
        if not shown.run.setup.is_observed:
            work = partial(linked_report, self._game, shown.run)
            return await self._tables.get(shown.version(), work)
        version = shown.version(), self._content and version_of(self._content)
        return await self._tables.get(version, partial(self._observed_report, shown.run))

    async def diff(self, query: queries.OfRun) -> Any:
        """Return the tables of differences from the run below, or None if there is none."""
        layers = await self._library.layers(query)
        if len(layers) == 1:
            return None
        second, first = (each.run for each in layers)
        names = first.id, "what if" if query.values() else second.id
        return await self._tables.get(
            tuple(each.version() for each in layers),
            lambda: diff_tables(diff(self._game, first, second), *names, MAX_ROWS),
        )

    async def numbers(self, query: queries.Numbers) -> Any:
        """Return the recorded content's numbers whose paths hold the words."""
        words = query.words.casefold().split()
        names = names_around(await self._holder(query), query.seq) if query.seq else []
        every = numbers_in((await self._library.stored(query.run)).content)
        found = [each for each in every if all(word in each.path.casefold() for word in words)]
        found.sort(key=lambda each: (not each.value, distance(each, names)))
        shown = [each.show() for each in found[:MAX_NUMBERS]]
        return {"numbers": shown, "more": len(found) - len(shown)}

    async def changes(self, query: queries.OfRun) -> Any:
        """Return the changed numbers as they were recorded, and what is wrong with any fork."""
        shown, original = await self._library.shown(query), await self._library.stored(query.run)
        recorded = {each.path: each.show() for each in numbers_in(original.content)}
        before, after = [await in_thread(self._objections, each) for each in (original, shown)]
        unlisted = {"value": "", "is_time": False}
        runs = [each.run for each in await self._library.layers(query)]
        failure = control_failure_between(runs[0], runs[-1])
        return {
            "numbers": [recorded.get(path, unlisted | {"path": path}) for path in query.values()],
            "objections": [str(each) for each in after if each not in before],
            "control_failure": failure and doubt(failure),
            "caveats": shown.caveats,
        }

    async def stretch(self, query: queries.Stretch) -> Any:
        """Return the changes with which a bar ends at another time."""
        return await stretched(self._library, query)

    async def patch(self, query: queries.OfRun) -> Any:
        """Return a patch that makes the changes in the content's files, and a note on it."""
        if not query.values():
            raise InputError("nothing is changed")
        run = (await self._library.stored(query.run)).run
        return await in_thread(patch, self._game, run, query.values(), self._content)

    async def scenario(self, query: queries.OfRun) -> Any:
        """Return the name and text of a scenario that expects the shown run's outcomes."""
        shown = await self._library.shown(query)
        draft = await in_thread(regression_scenario, self._game, shown.run)
        changes = ", ".join(f"{path}={value}" for path, value in query.values().items())
        if changes:
            title = f"view made this from run {query.run}, with {changes}."
            draft = replace(draft, title=title)
        return f"test_{query.run}.yaml", await in_thread(draft.text)

    def _observed_report(self, run: Run) -> list[ShownTable]:
        try:
            content = self._game.load_content(self._content) if self._content else None
        except InputError as error:
            problem = ShownTable("--content does not load", [""], [[str(error)]], 0)
            return [problem, *linked_report(self._game, run, None, self._fps)]
        return linked_report(self._game, run, content, self._fps)

    def _objections(self, opened: OpenRun) -> list[Finding]:
        documents = [Document(opened.run.setup.content)]
        return self._game.catalog.inspect(documents, game=self._game).findings

    async def _holder(self, query: queries.One | queries.FrameRange) -> OpenRun:
        return (await self._library.layers(query))[-1 if query.other else 0]
