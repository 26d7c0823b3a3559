"""Plays a stage once, and counts what comes of it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...base.timing import Time
from ...channels.actors import Damaged, Healed
from ...channels.boss.player import (
    BUTTON_OF,
    AttackContact,
    Button,
    Defend,
    DefenseSucceeded,
    Strike,
)
from ...channels.boss.skills import SkillEnded, SkillStarted
from ...channels.core.builtin import Spawn, Transitioned
from ...channels.core.handlers import on
from ...channels.stats import AttributeChanged, ChangeAttribute, StatusStarted
from ...fsm.core.hosting.bot import Ending
from ...fsm.core.world import World
from ...tools.playback.playback import Playback
from ..arena.arena import Arena
from ..arena.body import Body
from ..arena.cast import BOSS, HERO
from .answers import Answer, Option
from .fighter import Fighter
from .moves import Amounts, Move
from .senses import Ability, Timing
from .sight import Expected
from .situations import QUARTERS, Blow, EnemyBlow
from .stage import Stage
from .threat import Threat

if TYPE_CHECKING:
    from .playbook import Playbook

AFTERMATH = Time(10).flicks
"""For how long the damage and healing of statuses count."""
LONGEST_OPENING = Time(6)
"""For how long a rehearsal goes on after its last swing."""
WITHIN_ANY_REACH = 0.75


class Tally:
    """What has happened on a stage."""

    def __init__(self) -> None:
        self.dealt = self.taken = self.healed = 0.0
        self.spent: defaultdict[str, float] = defaultdict(float)
        self.after_each: list[tuple[float, bool]] = []
        """After each of several moves, the damage dealt and whether the skill has ended."""
        self.skills: list[str] = []
        self.skills_ended = 0
        self.has_statuses = self.has_death = False

    def add_aftermath(self, world: World, until: int) -> None:
        """Count what statuses go on to do, with nobody acting."""
        if self.has_statuses:
            playback = Playback(world.copy(), keeps_log=True)
            playback.take_log()
            playback.run_to(until)
            for entry in playback.take_log():
                if isinstance(entry, (Damaged, Healed)):
                    self.on_health(entry)

    @on(Damaged, Healed)
    def on_health(self, event: Damaged | Healed) -> None:
        self.has_death |= not event.health
        if event.entity != HERO:
            self.dealt -= event.health_change
        elif isinstance(event, Damaged):
            self.taken += event.amount
        else:
            self.healed += event.amount

    @on(AttributeChanged)
    def on_attribute(self, event: AttributeChanged) -> None:
        if event.entity == HERO and event.amount < 0:
            self.spent[event.attribute] -= event.amount

    @on(StatusStarted)
    def on_status(self, event: StatusStarted) -> None:
        self.has_statuses = True

    @on(SkillStarted, SkillEnded)
    def on_skill(self, event: SkillStarted | SkillEnded) -> None:
        if isinstance(event, SkillStarted):
            self.skills.append(event.skill)
        else:
            self.skills_ended += 1


class Understudy(Fighter):
    """Meets the first blow as it is told, and the others by the playbook. It makes no errors."""

    def __init__(
        self,
        arena: Arena,
        book: "Playbook",
        ability: Ability,
        blow: Blow | EnemyBlow | None,
        answer: Answer,
    ) -> None:
        self.book, self._blow, self._given = book, blow, answer
        self._first: Threat | None = None
        self.tells = 0
        self.tally = Tally()
        self.contact: int | None = None
        """The flicks from the first tell until its blow touched the hero."""
        self.first_hurt = 0.0
        """The damage of the first blow, and 1 more if it got past the defence."""
        self.reaction = 0
        """The flicks that it took to notice the first tell."""
        self.escape = 0
        """The flicks that it would take to run out of the first blow's way."""
        self.risk = 0.0
        """The damage that its errors would add at the later blows."""
        super().__init__(arena, ability)

    def setup(self) -> None:
        """Count from the start."""
        super().setup()
        self.host.subscribe(self.tally)
        if self._blow:
            # It sees the statuses as the stage gives them.
            self.sight.condition = self._blow.condition._replace(statuses=())

    def caution(self) -> float:
        """Return the usual caution."""
        return self.book.usual_caution

    def timing_for(self, tell: str) -> Timing:
        """Return no error. An attack waits for the reaction, and a press has the given lead."""
        self.tells += 1
        is_given = self.tells == 1 and self._given.defends
        return Timing(0 if is_given else self.settings.reaction.flicks, 0)

    def ending(self) -> Ending | None:
        """End the rehearsal when the foe is ready for something new."""
        if isinstance(self._blow, EnemyBlow):
            return "win" if self._first and self._first not in self.threats else None
        if not self.tally.skills_ended:
            return None
        boss = self.host.bodies[BOSS]
        is_open = boss.windows or boss.stance == "staggered"
        return "win" if len(self.tally.skills) > 1 or not (self.threats or is_open) else None

    def act(self) -> None:
        """Note the first blow as its tell begins, and play."""
        if self._first is None and self.threats:
            self._first = self.threats[0]
            self.reaction = self._first.timing.reaction
            self.escape = self.time_to_escape(self._first, self.host.bodies[HERO])
        super().act()

    def choose(self, threat: Threat, hero: Body) -> Option | None:
        """Return the given answer for the first blow, and the playbook's for the others."""
        if self._blow is None or threat is self._first:
            return Option(self._given)
        option = super().choose(threat, hero)
        is_missed = threat.due(self.host, hero, self.book.speed) is None
        if option and not (is_missed or option.answer.action == hero.stance == "block"):
            self.risk += option.risk
        return option

    def identify(self, skill: str, pattern: str) -> Blow | None:
        """Return the rehearsed blow first, and then shorter ones, so that no lookup loops."""
        if isinstance(self._blow, Blow) and not self.tells:
            return self._blow
        return self.sight.identify(skill, pattern, self._steps_left())

    def expected(self, interrupted_at: int | None) -> list[Expected]:
        """Return only what is left of the rehearsed steps."""
        if interrupted_at is None and self._steps_left():
            return self.sight.next_in_skill(self._steps_left())[0]
        return []

    def use_opening(self, hero: Body, foe: Body) -> None:
        """Leave the first blow to the given answer."""
        is_past = self._first is not None and self._first not in self.threats
        if is_past or self._blow is None or self._given.action == "attack":
            super().use_opening(hero, foe)

    def needs(self) -> Amounts:
        """Return what its defences have cost."""
        return {name: amount for name, amount in self.tally.spent.items() if amount > 0}

    def _steps_left(self) -> int:
        return max(self._blow.length - self.tells, 0) if isinstance(self._blow, Blow) else 0

    def make(self, move: Move, delay: int) -> None:
        """Leave a move's costs out of what the answers need."""
        for attribute, cost in move.costs.items():
            self.tally.spent[attribute] -= cost
        super().make(move, delay)

    @on(Strike, AttackContact)
    def note_contact(self, command: Strike | AttackContact) -> None:
        """Note when the first blow lands."""
        if command.target == HERO and self._is_first_coming():
            self.first_hurt += 1
            if self.contact is None:
                self.contact = command.flicks - self.threats[0].began

    @on(Damaged, DefenseSucceeded)
    def note_harm(self, event: Damaged | DefenseSucceeded) -> None:
        """Count the harm of the first blow."""
        if event.entity == HERO and self._is_first_coming():
            self.first_hurt += event.amount if isinstance(event, Damaged) else -1

    def _is_first_coming(self) -> bool:
        return bool(self.threats) and self._first in (None, self.threats[0])


def play_stage(
    book: "Playbook",
    stage: Stage,
    distance: float,
    limit: Time,
    blow: Blow | EnemyBlow | None,
    answer: Answer,
) -> Understudy:
    """Play a stage with this answer to its first blow. With no blow, only attack."""
    limit = min(limit, book.ability.time_limit + LONGEST_OPENING)
    style = "masher" if blow is None else "best"
    ability = book.ability.model_copy(update={"style": style, "time_limit": limit})
    taken = 0.0
    for version in stage.versions():
        arena = version.arena()
        understudy = Understudy(arena, book, ability, blow, answer)
        version.begin(arena, distance)
        understudy.play()
        tally = understudy.tally
        tally.add_aftermath(arena.world, arena.world.flicks + AFTERMATH)
        # What has killed it with its real health does no less harm without.
        taken = tally.taken = max(tally.taken, taken)
        if not tally.has_death:
            break
    return understudy


def try_moves(stage: Stage, moves: Sequence[Move], *, is_behind: bool, is_hurt: bool) -> Tally:
    """Make moves on a boss that holds still. They are given what they cost."""
    condition = stage.condition
    if is_hurt:
        condition = condition._replace(hero_health=min(condition.hero_health, QUARTERS // 2))
    arena = stage.arena()
    stage._replace(condition=condition).begin(arena, WITHIN_ANY_REACH)
    playback, hero, tally = Playback(arena), arena.bodies[HERO], arena.subscribe(Tally())
    if is_behind:
        hero.place = -hero.place
    for move in moves:
        for attribute, cost in move.costs.items():
            arena.world.send(ChangeAttribute(HERO, attribute, cost))
        playback.send(move.press)
        playback.run_to(arena.world.flicks + min(move.duration, AFTERMATH))
        while hero.attack_state != "ready" and arena.world.flicks < AFTERMATH:
            playback.run_to(arena.world.flicks + arena.step.flicks)
        tally.after_each.append((tally.dealt, bool(tally.skills_ended)))
    tally.add_aftermath(arena.world, AFTERMATH)
    return tally


def try_button(stage: Stage, button: Button) -> list[int] | None:
    """Return the flicks after a press at which its defence changes, and at last ends.

    A defence that is held has none. Returns None if the rules refuse the press.
    """
    playback = Playback(World(stage.duel.game, stage.content), keeps_log=True)
    playback.send(Spawn(HERO, stage.duel.settings.player))
    if not playback.send(Defend(HERO, button)):
        return None
    playback.run_to(AFTERMATH)
    moves = (entry for entry in playback.take_log() if isinstance(entry, Transitioned))
    ends = {move.flicks for move in moves if move.machine == "defense" and move.source in BUTTON_OF}
    return sorted(ends - {0})
