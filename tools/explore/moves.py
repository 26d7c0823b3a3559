"""Chooses what to send next, and when."""

from collections.abc import Iterator
from itertools import accumulate, islice, pairwise
from random import Random
from typing import Any, NamedTuple

from msgspec import inspect
from msgspec.structs import replace

from ...base.errors import InputError
from ...base.timing import FLICKS_PER_FRAME
from ...channels.core.builtin import (
    COMMANDS,
    HostInput,
    Refused,
    ReloadContent,
    Spawn,
    StartHost,
    Transitioned,
)
from ...channels.core.codec import plain
from ...channels.core.entry import Command, Entry, WorldCommand
from ...channels.core.traits import Imposed, traits_of
from ...channels.core.written import read_command, written_fields
from ...content.core.names import markers_in
from ...fsm.core.game import Game
from ...fsm.core.intake import admit
from ...fsm.core.world import World
from .experience import Experience
from .literals import LONGEST_WAIT, Literals
from .looks import MAX_ENTITIES
from .playtest import Playtest, Start
from .values import NEW_IDS, Markers, Values

MAX_REMEMBERED = 30
"""Of the accepted commands of one type."""

_AROUND = (0, 0, 0, 0, -1, -1, 1, -FLICKS_PER_FRAME, FLICKS_PER_FRAME)


class _Field(NamedTuple):
    name: str
    kind: inspect.Type
    markers: Markers
    is_required: bool


def command_types(game: Game, start: Start) -> list[type[Command]]:
    """Return the types that a search sends. A reload would test other content than the game's."""
    unsent: set[type[Command]] = {ReloadContent, StartHost, HostInput}
    if start.want or start.host is not None:
        # Only a player's means count.
        unsent.update(COMMANDS)
    if start.want:
        unsent.update(kind for kind in game.commands.values() if traits_of(kind, Imposed))
    if start.host is not None and any(type(command) is HostInput for _, command in start.script):
        unsent.remove(HostInput)
    kinds = game.commands.items()
    return [kind for tag, kind in kinds if tag not in start.without and kind not in unsent]


class Moves:
    """Makes commands up, and leans towards those that the rules have accepted."""

    def __init__(
        self, random: Random, kinds: list[type[Command]], literals: Literals, experience: Experience
    ) -> None:
        self._random = random
        self._experience = experience
        self._kinds = kinds
        self._waits = literals.waits
        self._values = Values(random, literals)
        self._fields = {kind: list(_fields_of(kind)) for kind in kinds}
        self._accepted: dict[type[Command], dict[object, Command]] = {kind: {} for kind in kinds}
        self._host_inputs: dict[str, list[HostInput]] = {}
        self._margin = 0
        self._favourite = ""
        self._causes: dict[tuple[str, str], Command] = {}
        """By entity and trigger, the last command that led to it."""

    def burst(self, playtest: Playtest, *, may_spawn: bool) -> Iterator[int | Command]:
        """Yield commands, and times to go on to. Each is chosen once the last has been played."""
        random = self._random
        if random.random() < 0.1:
            yield from self._repeats(playtest)
        # A burst favours a few types, as many bugs need the others to stay out of the way.
        weights = [self._weight(kind) * random.choice((1, 1, 1, 8)) for kind in self._kinds]
        if Spawn in self._kinds and not may_spawn:
            weights[self._kinds.index(Spawn)] = 0
        totals = list(accumulate(weights))
        # Most bursts also stay with the entity that acted last.
        last = playtest.trail.command.entity if playtest.trail else ""
        self._favourite = last if random.random() < 0.6 else ""
        for _ in range(random.choice((1, 2, 4, 8, 16))):
            untried = self._untried(playtest.world) if random.random() < 0.2 else None
            if untried and _may_send(playtest, untried):
                yield untried
            yield self._time(playtest)
            if any(weights):
                [kind] = random.choices(self._kinds, cum_weights=totals)
                command = self._command(kind, playtest.world)
                if command and _may_send(playtest, command):
                    yield command

    def made_up_for(self, entity: str, world: World) -> list[Command]:
        """Return a few commands of each of the game's own types, with this entity as the actor."""
        self._favourite = entity
        kinds = [kind for kind in self._kinds if kind not in COMMANDS]
        made = [self._command(kind, world) for kind in kinds for _ in range(4)]
        return [command for command in made if command and command.entity == entity]

    def note_refusal(self, refusal: Refused) -> None:
        """A refusal's margin says when to try again."""
        self._margin = refusal.margin.flicks if refusal.margin else 0

    def remember(self, command: Command, entries: list[Entry], *, is_new: bool) -> None:
        """Keep each command that reached something new, and one for each sort of effect."""
        known = self._accepted.get(type(command))
        if known is None:
            return
        if isinstance(command, HostInput) and is_new:
            self._host_inputs.setdefault(command.action, []).append(command)
        effect = frozenset((each.entity, type(each)) for each in entries[:20])
        known[repr(command) if is_new else effect] = command
        if len(known) > MAX_REMEMBERED:
            del known[self._random.choice(list(known))]
        for each in entries:
            trigger = each.trigger if isinstance(each, Transitioned) else each.type
            self._causes[each.entity, trigger] = command

    def _untried(self, world: World) -> Command | None:
        """Return a command that has fired a trigger before, and may now do so in a new state."""
        commands = [
            self._causes[entity, trigger]
            for entity in islice(world.entities, MAX_ENTITIES)
            for each in world.inspect(entity)
            for trigger in each.triggers
            if (entity, trigger) in self._causes
            and (each.tag, each.state, trigger) not in self._experience.fired
        ]
        return self._random.choice(commands) if commands else None

    def _weight(self, kind: type[Command]) -> float:
        is_rare = kind in COMMANDS or issubclass(kind, WorldCommand)
        weight = 0.1 if is_rare and kind is not HostInput else 1
        return weight if self._accepted[kind] else weight / 3

    def _repeats(self, playtest: Playtest) -> Iterator[int | Command]:
        """Play the last few commands again and again, in their rhythm, to drive a count up."""
        lines = playtest.commands(last=self._random.choice((2, 2, 3, 4, 5)))
        for _ in range(min(int(self._random.paretovariate(0.7)), 300)):
            for (before, _), (at, command) in pairwise(lines):
                yield playtest.world.flicks + at - before
                if type(command) in self._fields and _may_send(playtest, command):
                    yield command

    def _time(self, playtest: Playtest) -> int:
        random, now = self._random, playtest.world.flicks
        roll = random.random()
        margin, self._margin = self._margin, 0
        if margin < 0 and random.random() < 0.5:
            aim = now - margin
        elif roll < 0.3:
            return now
        elif roll < 0.7 and playtest.world.next_due is not None:
            instants = playtest.world.due_times()
            aim = instants[0] if roll < 0.55 else random.choice(instants)
            if roll > 0.66:
                # A timer that starts then may fall due together with this one.
                aim -= random.choice(self._waits)
        elif 0.7 <= roll < 0.85:
            # Rules also measure time without a timer, most often from a recent command.
            starts = [now, *(at for at, _ in playtest.commands(last=3))]
            aim = random.choice(starts) + random.choice(self._waits)
        elif roll < 0.99:
            return now + random.randint(1, random.choice((6, 30, 60, 180))) * FLICKS_PER_FRAME
        else:
            return now + min(FLICKS_PER_FRAME * 60 << random.randrange(18), LONGEST_WAIT)
        return max(aim + random.choice(_AROUND), now)

    def _command(self, kind: type[Command], world: World) -> Command | None:
        """Return None if the values that were drawn make no well-formed command."""
        random, fields, known = self._random, self._fields[kind], self._accepted[kind]
        if kind is HostInput:
            return self._host_input()
        data: dict[str, Any] = {}
        roll = random.random() if known and kind is not Spawn else 1
        if roll < 0.7:
            model = random.choice(list(known.values()))
            actor = model.entity if roll < 0.15 else self._actor(kind, world, model.entity)
            if roll < 0.35 or not fields:
                return replace(model, entity=actor)
            data = plain(model.details()) | {"entity": actor}
            fields = [random.choice(fields)]
        else:
            data["entity"] = self._actor(kind, world)
            fields = [field for field in fields if field.is_required or random.random() < 0.5]
        for field in fields:
            data[field.name] = self._values.make(field.kind, field.markers, world)
        try:
            return admit(read_command(kind, data), world.game, world.content, None)
        except InputError:
            return None

    def _host_input(self) -> Command | None:
        """Nothing declares which actions a host takes, so they come from the scenario."""
        if not self._host_inputs:
            return None
        model = self._random.choice(self._random.choice(list(self._host_inputs.values())))
        values = [self._random.choice((value, value, -value, 0.0)) for value in model.values]
        return HostInput(model.entity, model.action, tuple(values))

    def _actor(self, kind: type[Command], world: World, proven: str = "") -> str:
        """`proven` is an entity from which the rules have accepted such a command."""
        if issubclass(kind, WorldCommand):
            return ""
        if kind is Spawn:
            return self._random.choice(
                [*NEW_IDS, *(each.entity for each in self._accepted[Spawn].values())]
            )
        entities = world.entities
        receivers = world.game.handlers[kind].components
        model = entities.get(proven)
        for actor in (self._favourite, *(self._values.entity(world) for _ in range(3))):
            entity = entities.get(actor)
            is_like = entity and (model is None or entity.kind == model.kind)
            if entity and is_like and (receivers is None or receivers.on(entity)):
                return actor
        return proven or actor


def _may_send(playtest: Playtest, command: Command) -> bool:
    if isinstance(command, Spawn) and command.entity in playtest.gone:
        return playtest.start.reuse_ids
    host = playtest.world.game.host if playtest.is_hosted else None
    return host is None or bool(host.is_input(command))


def _fields_of(kind: type[Command]) -> Iterator[_Field]:
    for name, field in written_fields(kind).items():
        if name not in ("entity", "answers"):
            markers = list(markers_in(field.type))
            yield _Field(name, inspect.type_info(field.type), markers, field.required)
