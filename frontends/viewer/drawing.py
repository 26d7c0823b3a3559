"""Lanes and diagrams, as plain data for the page."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from ...channels.core.builtin import machine_tag
from ...channels.core.entry import Entry
from ...channels.core.traits import Starts, traits_of
from ...fsm.core.game import Game
from ...fsm.core.table.table import SEPARATOR, StateNode
from ...projections.core.lanes import Viewport
from ...projections.core.timeline import SPAN_SUFFIX, Timeline

LaneKey = tuple[str, tuple[str, int] | None]

MAX_DIAGRAM_STATES = 60
MAX_STATES_IN_ORDER = 14
"""More do not fit the panel, so the current one and its neighbours then come first."""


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
    wanted = ((entity, (machine_tag(machine), 0)), (entity, None))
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


def lane_of(game: Game, timeline: Timeline, entry: Entry, shown: str) -> dict[str, Any]:
    """Return the machine whose diagram suits an entry.

    That is the one which it names, or else its entity's with the tag `shown`, or the main one.
    """
    track = timeline.tracks.get(entry.entity)
    lanes = track.lanes if track else {}
    machines = [key for key in lanes if not key[0].endswith(SPAN_SUFFIX)]
    tags = [machine_tag(str(getattr(entry, "machine", ""))), shown, *looks(game)["main_machines"]]
    begun = [key for key in machines if lanes[key].label_of(entry.seq)]
    named = [(tag, 0) for tag in tags if (tag, 0) in machines]
    machine, number = [*begun, *named, *machines, ("", 0)][0]
    return {"entity": entry.entity, "machine": machine, "number": number}


def nodes_of(game: Game, machine: str) -> dict[str, StateNode]:
    """Return the states of the game's machine with this tag. With no such machine, none."""
    return game.blueprints[machine].table.nodes if machine in game.machines else {}


def diagram(
    nodes: dict[str, StateNode], timeline: Timeline, key: LaneKey, flicks: int
) -> dict[str, Any] | None:
    """Return a machine's states and transitions, and where it stood at a time.

    With no `nodes`, they are those that the run shows for entities of this kind.
    Of a large machine, the states next to the current one are shown first.
    """
    entity, machine = key
    track = timeline.tracks.get(entity)
    if not (track and machine and machine in track.lanes):
        return None
    before, now = (label and label[0] for label in track.lanes[machine].around(flicks))
    triggers, seen = _triggers(nodes.values()), timeline.edges.get((track.kind, machine[0]), {})
    # The run may be of another game, or of an older table.
    edges = triggers if triggers.keys() >= seen.keys() else seen
    states = dict.fromkeys(chain(*edges, filter(None, [now])))
    near = filter(None, chain([before, now], (dest for source, dest in edges if source == now)))
    order = chain(near if len(states) > MAX_STATES_IN_ORDER else (), nodes, states)
    listed = [name for name in dict.fromkeys(order) if name in states]
    shown = set(listed[:MAX_DIAGRAM_STATES])
    return {
        "states": listed[:MAX_DIAGRAM_STATES],
        "more": len(states.keys() - shown),
        "edges": [
            [*edge, ", ".join(triggers.get(edge, ()))] for edge in edges if shown.issuperset(edge)
        ],
        "before": before,
        "now": now,
    }


def _triggers(nodes: Iterable[StateNode]) -> dict[tuple[str, str], dict[str, None]]:
    """Return a table's triggers by the two states that they join."""
    edges: dict[tuple[str, str], dict[str, None]] = {}
    leaves = (node for node in nodes if not node.initial)
    for node in leaves:
        for trigger, moves in node.transitions.items():
            for move in moves:
                edges.setdefault((node.name, move.dest.name), {})[trigger] = None
    return edges
