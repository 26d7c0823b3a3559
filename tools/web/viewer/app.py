"""The viewer's routes. None of them writes, and none takes a path."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, get_type_hints

import msgspec
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route

from ....base.errors import HitstopError
from ....base.timing import ZERO
from ....channels.core.codec import convert, encode
from ....content.core.limits import MAX_BYTES
from ....fsm.core.game import Game
from ....projections.core.lanes import Viewport
from ....store.store import Store
from ...listing import listing
from ...replay.diff import diff
from ...replay.diff_tables import diff_tables
from ...replay.why import why
from ...tables import report_tables
from ..media import PageFiles
from ..page import Page
from . import drawing
from .open_run import OpenRun, as_shown
from .queries import Lanes, Moment, Nothing, OfRun, One, Search

MAX_OPEN_RUNS = 4
MAX_HUD_ROWS = 12
MAX_ROWS = 500


class Viewer:
    """Each public method answers the route `/api/<its name>`."""

    def __init__(self, game: Game, store: Store, pages: Sequence[Page]) -> None:
        self._game = game
        self._store = store
        self._pages = pages
        self._open: dict[str, OpenRun] = {}

    def setup(self, query: Nothing) -> Any:
        """Return what the page needs to know of the game before it draws."""
        pages = [{"name": page.name, "title": page.title} for page in self._pages]
        return {"pages": pages, "looks": drawing.looks(self._game)}

    def runs(self, query: Nothing) -> Any:
        """List the newest runs, newest first."""
        newest = self._store.run_ids()[-MAX_ROWS:]
        return [listing(self._store, run_id) for run_id in reversed(newest)]

    def status(self, query: OfRun) -> Any:
        """Read on in each run, and say how far that got."""
        return [each.read_on() for each in self._runs(query)]

    def lanes(self, query: Lanes) -> Any:
        """Return the lanes in view, and their legend."""
        timelines = [each.timeline for each in self._runs(query)]
        start, end = query.start.flicks, query.end.flicks
        view = Viewport(start, end, max((end - start) // query.pixels, 1))
        keys = drawing.lane_keys(timelines, view, query.filter)
        shown = keys[query.first :][: query.count]
        lanes = [drawing.lane(timelines, key, view) for key in shown]
        return {
            "total": len(keys),
            "first": query.first,
            "lanes": lanes,
            "legend": drawing.legend(timelines),
        }

    def moment(self, query: Moment) -> Any:
        """Return the HUD and the chosen machine's diagram at a time."""
        opened = self._run(query.run)
        at = max(min(query.at, opened.run.summary().duration), ZERO)
        views, wanted = self._game.views, query.filter.casefold()
        hud = opened.run.seek(views.hud, at, game=self._game)
        rows = hud.rows.items()
        names = [name for name, row in rows if wanted in f"{name or 'world'} {row.kind}".casefold()]
        if query.entity in names[MAX_HUD_ROWS:]:
            names = list(dict.fromkeys([query.entity, *names]))
        key = (query.entity, (query.machine, query.number))
        return {
            "hud": [hud.card(name, at, views.rest_states) for name in names[:MAX_HUD_ROWS]],
            "more": max(len(names) - MAX_HUD_ROWS, 0),
            "diagram": drawing.diagram(self._game, opened.timeline, key, at.flicks),
        }

    def entries(self, query: Search) -> Any:
        """Return the next entries that fit a search."""
        opened, after = self._run(query.run), query.after
        if after is None:
            after = opened.run.chain.count_before(query.at.flicks + 1)
        words = query.words.casefold().split()
        found, following = opened.search(
            after, backward=query.backward, most=query.most, words=words, brief=query.brief
        )
        return {"entries": list(map(as_shown, found)), "next": following}

    def why(self, query: One) -> Any:
        """Explain one entry."""
        found = why(self._game, self._run(query.run).run, query.seq)
        return {
            "entry": as_shown(found.entry),
            "causes": [as_shown(entry) for entry in (found.answered, *found.causes) if entry],
            "effects": [as_shown(entry) for depth, entry in found.effects if depth == 1],
            "verdict": found.verdict,
        }

    def report(self, query: OfRun) -> Any:
        """Return the report's tables."""
        return report_tables(self._game, self._run(query.run).run, MAX_ROWS)

    def diff(self, query: OfRun) -> Any:
        """Return the tables of differences from `versus`."""
        first, second = (self._run(run_id).run for run_id in (query.versus, query.run))
        return diff_tables(diff(self._game, first, second), first.id, second.id, MAX_ROWS)

    def _runs(self, query: OfRun) -> list[OpenRun]:
        return [self._run(run_id) for run_id in (query.run, query.versus) if run_id]

    def _run(self, run_id: str) -> OpenRun:
        opened = self._open.pop(run_id, None) or OpenRun(self._game, self._store.run(run_id))
        self._open[run_id] = opened
        if len(self._open) > MAX_OPEN_RUNS:
            del self._open[next(iter(self._open))]
        return opened


def _endpoint(answer: Callable[..., Any]) -> Callable[[Request], Awaitable[Response]]:
    """Answers are worked out on the event loop, one at a time, so the open runs need no lock."""
    hints = get_type_hints(answer)

    async def respond(request: Request) -> Response:
        try:
            query = convert(dict(request.query_params), hints["query"], strict=False)
            body = [await _limited_body(request)] if "body" in hints else []
            return Response(encode(answer(query, *body)), media_type="application/json")
        except (HitstopError, msgspec.ValidationError) as error:
            return Response(encode({"error": str(error)}), 400, media_type="application/json")

    return respond


async def _limited_body(request: Request) -> bytes:
    """Stop reading just past the limit, which the reader of documents then names."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BYTES:
            break
    return bytes(body)


def viewer_app(game: Game, store: Store, pages: Sequence[Page]) -> Starlette:
    """Return the viewer, with any pages that systems add."""
    viewer = Viewer(game, store, pages)
    answers: Sequence[Callable[..., Any]] = (
        viewer.setup, viewer.runs, viewer.status, viewer.lanes, viewer.moment, viewer.entries,
        viewer.why, viewer.report, viewer.diff, *(each for page in pages for each in page.answers),
    )  # fmt: skip
    routes = [
        Route(f"/api/{each.__name__}", _endpoint(each), methods=["GET", "POST"]) for each in answers
    ]
    files = PageFiles(*(page.folder for page in pages))
    return Starlette(routes=[*routes, Mount("/", files)])
