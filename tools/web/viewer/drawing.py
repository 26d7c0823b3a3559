"""Lanes and diagrams, as plain data for the page."""

from collections.abc import Sequence
from typing import Any

from ....channels.core.traits import Starts, traits_of
from ....fsm.core.game import Game
from ....fsm.core.table.table import SEPARATOR
from ....projections.core.lanes import Viewport
from ....projections.core.timeline import Timeline

LaneKey = tuple[str, tuple[str, int] | None]


def lane_keys(timelines: Sequence[Timeline], view: Viewport, wanted: str = "") -> list[LaneKey]:
    """Return the lanes that any of the runs has, entity by entity."""
    by_entity: dict[str, dict[LaneKey, None]] = {}
    for timeline in timelines:
        for key in timeline.lanes(view, wanted.casefold()):
            by_entity.setdefault(key[0], {})[key] = None
    return [key for keys in by_entity.values() for key in keys]


def lane(timelines: Sequence[Timeline], key: LaneKey, view: Viewport) -> dict[str, Any]:
    """Return one lane, with a layer for each run."""
    entity, machine = key
    tracks = [(timeline.tracks.get(entity), timeline.folded_flicks) for timeline in timelines]
    return {
        "entity": entity,
        "kind": next(track.kind for track, _ in tracks if track),
        "machine": machine and machine[0],
        "number": machine[1] if machine else 0,
        "rest_state": machine and timelines[0].rest_states.get(machine[0]),
        "layers": [track.show(machine, view, end) if track else {} for track, end in tracks],
    }


def row_of(keys: Sequence[LaneKey], entity: str | None, machine: str) -> int | None:
    """Return the place of a machine's first lane, or else of its entity's own."""
    wanted = ((entity, (machine.partition("[")[0], 0)), (entity, None))
    return next((keys.index(key) for key in wanted if key in keys), None)


def legend(timelines: Sequence[Timeline]) -> list[tuple[str, str, str]]:
    """Return the shape, name and look of all that the runs draw: marks first, and curves last."""
    keys = dict.fromkeys(key for timeline in timelines for key in timeline.legend)
    return sorted(keys, key=lambda key: ("mark", "band", "curve").index(key[0]))


def looks(game: Game) -> dict[str, Any]:
    """Return the colours of the game's states, and the machines whose diagrams open first."""
    spans = (trait for kind in game.registry for trait in traits_of(kind, Starts))
    main = [span.captions for span in spans if span.captions]
    return {"state_colors": game.views.state_colors, "main_machines": main, "separator": SEPARATOR}


def diagram(game: Game, timeline: Timeline, key: LaneKey, flicks: int) -> dict[str, Any] | None:
    """Return a machine's states and transitions, and where it stood at a time."""
    entity, machine = key
    track = timeline.tracks.get(entity)
    if not (track and machine and machine in track.lanes):
        return None
    before, now = (label and label[0] for label in track.lanes[machine].around(flicks))
    edges: dict[tuple[str, str], list[str]] = {}
    nodes = game.blueprints[machine[0]].table.nodes if machine[0] in game.machines else {}
    for node in nodes.values():
        for trigger, moves in () if node.initial else node.transitions.items():
            for move in moves:
                edges.setdefault((node.name, move.dest.name), []).append(trigger)
    seen = timeline.edges.get(machine[0], {})
    # The run may be of another game, or of an older table.
    if not edges.keys() >= seen.keys():
        edges = {edge: [] for edge in seen}
    states = dict.fromkeys([*(state for edge in edges for state in edge), *filter(None, [now])])
    return {
        "states": [
            *(name for name in nodes if name in states),
            *(name for name in states if name not in nodes),
        ],
        "edges": [[*edge, ", ".join(dict.fromkeys(names))] for edge, names in edges.items()],
        "before": before,
        "now": now,
    }
