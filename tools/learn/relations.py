"""Works out whose presses may bear on whom in a scene, as a recording does not say."""

from collections import Counter, defaultdict

from ...base.timing import FLICKS_PER_SECOND
from .spans import PROMPT, SAMPLE, Actor, Span

MAX_PRESSERS = 4
"""In a scene with more, an entity is set only against the one that it seems to be fighting."""
MAX_RESULTS_A_SECOND = 10
"""An event of no player that comes more often is near every press, and so tells of none."""


def relate(actors: list[Actor]) -> None:
    """Give a scene's actors their rivals and their world, and its player the unnamed presses."""
    for actor in actors:
        if not actor.entity:
            _find_player(actor, actors)
    _find_rivals(actors)
    _find_world(actors)


def _find_player(nobody: Actor, actors: list[Actor]) -> None:
    """Give the presses that name no entity to the one whose state most often changes at them."""

    def responses(actor: Actor) -> int:
        stays = [each for each in actor.spans[:SAMPLE] if each.machine]
        return sum(bool(nobody.presses_from(x.start - PROMPT, x.start)) for x in stays)

    if nobody.presses and not nobody.state:
        player = max((x for x in actors if x.state and not x.presses), key=responses, default=None)
        if player and 4 * responses(player) >= min(len(nobody.presses), SAMPLE // 4):
            player.presses, nobody.presses = nobody.presses, []
            player.press_times, nobody.press_times = nobody.press_times, []


def _find_world(actors: list[Actor]) -> None:
    """A result may be logged with no entity, or by something such as a combat manager."""
    by_type = defaultdict(list)
    for actor in actors:
        if not (actor.presses or actor.state):
            for span in actor.spans:
                by_type[span.name].append(span)
    events = [span for spans in by_type.values() if not _is_stream(spans) for span in spans]
    if events:
        world = Actor(-1, "", "", "")
        world.spans = sorted(events, key=lambda each: each.seq)
        world.starts = [each.start for each in world.spans]
        for actor in actors:
            actor.world = world if actor.presses else None


def _is_stream(spans: list[Span]) -> bool:
    starts = {each.start for each in spans}
    seconds = (max(starts) - min(starts)) / FLICKS_PER_SECOND
    return len(starts) > MAX_RESULTS_A_SECOND * (seconds + 1)


def _find_rivals(actors: list[Actor]) -> None:
    pressers = [actor for actor in actors if actor.presses]
    if len(pressers) <= MAX_PRESSERS:
        for actor in actors:
            actor.rivals = [each for each in pressers if each is not actor]
        return
    # A blow changes both sides in the same instant.
    changing = defaultdict(list)
    for presser in pressers:
        for at in presser.starts[:SAMPLE]:
            changing[at].append(presser)
    for actor in actors:
        crowds = (changing.get(at, ()) for at in actor.starts[: SAMPLE // 10])
        met = Counter(each for crowd in crowds for each in crowd[:50] if each is not actor)
        actor.rivals = [each for each, _ in met.most_common(1)]
