"""Lanes and diagrams, as plain data for the page."""

from collections.abc import Sequence
from typing import Any

from ....fsm.core.game import Game
from ....projections.core.lanes import Span
from ....projections.core.timeline import Timeline

LaneKey = tuple[str, tuple[str, int] | None]


def lane_keys(timelines: Sequence[Timeline], span: Span, wanted: str = "") -> list[LaneKey]:
    """Return the lanes that any of the runs has, entity by entity."""
    by_entity: dict[str, dict[LaneKey, None]] = {}
    for timeline in timelines:
        for key in timeline.lanes(span, wanted.casefold()):
            by_entity.setdefault(key[0], {})[key] = None
    return [key for keys in by_entity.values() for key in keys]


def lane(timelines: Sequence[Timeline], key: LaneKey, span: Span) -> dict[str, Any]:
    """Return one lane, with a layer for each run."""
    entity, machine = key
    tracks = [(timeline.tracks.get(entity), timeline.folded_flicks) for timeline in timelines]
    return {
        "entity": entity,
        "kind": next(track.kind for track, _ in tracks if track),
        "machine": machine and machine[0],
        "number": machine[1] if machine else 0,
        "layers": [track.show(machine, span, end) if track else {} for track, end in tracks],
    }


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
