"""The hands that play both a fight and a rehearsal, by what the playbook says."""

from typing import TYPE_CHECKING

from ...base.timing import Time
from ...channels.actors import Damaged, Healed, HealthSet
from ...channels.boss.arena import ProjectileFired
from ...channels.boss.player import Defend, StartAttack
from ...channels.boss.skills import WindupStarted
from ...channels.core.builtin import Transitioned
from ...channels.core.handlers import on
from ...content.actors.schemas import Enemy
from ...content.boss.attacks import Pattern
from ...fsm.core.hosting.bot import Bot
from ..arena.arena import Arena
from ..arena.body import Body
from ..arena.cast import BOSS, HERO
from ..arena.controls import steer
from ..arena.geometry import dot, length
from ..arena.scene import FOES
from .answers import FOR_EVER, IGNORE, Answer, Option
from .moves import Meters, Move
from .offense import SECOND_THOUGHTS, best_move
from .senses import STEADY_ERROR, Ability, Timing
from .sight import Expected, Sight
from .situations import MAX_STEPS, Blow, EnemyBlow
from .threat import KEYS, Threat, nearest_way, travel, way_out

if TYPE_CHECKING:
    from .playbook import Playbook

LOOK_WHILE_WALKING = Time(0.45).flicks
"""How often it thinks of a consumable while no attack can reach."""
HAZARD_MARGIN = 0.3
PAST_THE_BOSS = 0.3
"""How far beyond the boss's centre it walks, to get to the other side."""


class Fighter(Bot):
    """Answers each blow and uses each opening. A subclass gives it its errors and its caution."""

    Settings = Ability
    host: Arena
    settings: Ability
    book: "Playbook"
    """What it has rehearsed. A subclass sets it before `setup`."""

    def caution(self) -> float:
        """Return how many points of the boss's health one of the hero's is worth now."""
        raise NotImplementedError

    def timing_for(self, tell: str) -> Timing:
        """Return how well it answers the tell that has just begun."""
        raise NotImplementedError

    def reaction_time(self, stream: str) -> int:
        """Return how many flicks it takes to notice something this time."""
        return self.settings.reaction.flicks

    def setup(self) -> None:
        """Start with no memory of the fight."""
        self.sight = self.host.subscribe(Sight(self.host, self.book.duel.content))
        self.meters = self.host.subscribe(Meters(self.world))
        self.threats: list[Threat] = []
        self.health: dict[str, float] = {}
        self.max_health: dict[str, float] = {}
        self.lengths: dict[str, int] = {}
        """By pattern, how long it remembers the windup to be."""
        self._enemy_attacks: dict[str, str] = {}
        self.noticed_at: dict[int, int] = {}
        """By its event's `seq`, when it notices a hazard."""
        self.foe = BOSS
        self._steering = 0j
        self._reach: float | None = None
        """That of the attack that it last wanted to make."""
        self._rested_at = self._next_look = self._looked_at = self._next_update = 0
        self._wants_behind: bool | None = None
        """The side of the boss to walk to, if an open window makes that worth it."""

    def act(self) -> None:
        """Defend, attack and walk."""
        arena = self.host
        hero, self._next_update = arena.bodies[HERO], arena.next_update
        if self.threats or hero.stance == "block":
            self._defend(hero)
        elif arena.calm_updates > 1 and not self._is_time_to_look():
            return
        is_alone = len(arena.bodies) == 2
        self.foe = BOSS if is_alone else arena.scene.nearest(hero.place, *FOES) or BOSS
        foe = arena.bodies[self.foe]
        if self._is_time_to_look():
            self.use_opening(hero, foe)
        direction = self._way(hero, foe)
        if direction != self._steering:
            self._steering = direction
            self.press(steer(HERO, direction))

    def choose(self, threat: Threat, hero: Body) -> Option | None:
        """Return the best of the rehearsed answers that is open to it now."""
        caution = self.caution()
        options = self.book.ranked(threat.blow, self.settings.style, caution)
        due = threat.due(self.host, hero, self.book.speed)
        possible = [each for each in options if self._is_possible(each, threat, hero, due)]
        if hero.stance == "block":
            possible.sort(key=lambda option: -option.value_with_guard_up(caution))
        will_have = self.meters.will_have
        affordable = (each for each in possible if will_have(each.needs, each.free_by, {}))
        option = next(affordable)
        if option.free_by != FOR_EVER:
            return option
        # It takes a blow on purpose only if it would live. And stamina that is too little for a
        # whole combo may still stop this blow.
        if possible[0].answer.defends or option.result.taken >= self.health[HERO]:
            return next((each for each in possible if each.answer.defends), option)
        return option

    def expected(self, interrupted_at: int | None) -> list[Expected]:
        """Return the blows that may come next, also if it cuts the running skill short."""
        if interrupted_at is not None:
            return self.sight.next_skills(interrupted_at)
        blows, ends = self.sight.next_in_skill(MAX_STEPS)
        return blows if ends is None else blows + self.sight.next_skills(ends)

    def identify(self, skill: str, pattern: str) -> Blow | None:
        """Return the blow that a swing seems to be."""
        return self.sight.identify(skill, pattern, MAX_STEPS)

    def make(self, move: Move, delay: int) -> None:
        """Press a move's button after so many flicks."""
        self.press(move.press, Time.from_flicks(delay))

    def _is_time_to_look(self) -> bool:
        return self._next_look < self._next_update and self._rested_at < self._next_update

    def _is_possible(self, option: Option, threat: Threat, hero: Body, due: int | None) -> bool:
        if option.free_by == FOR_EVER:
            return True
        if option.answer.action == "attack":
            reach = self.book.moves[option.answer.move].reach or 0
            is_rested = self._rested_at <= threat.began + option.free_by + STEADY_ERROR
            return is_rested and hero.is_near(threat.source, reach)
        if due is None or option.answer.action == "block":
            return True
        if option.answer.action == "run":
            return self._free_for(threat, hero) + self.time_to_escape(threat, hero) < due
        return hero.attack_state == "ready" or self._rested_at < due

    def _free_for(self, threat: Threat, hero: Body) -> int:
        """Return when it will have noticed the tell, and have finished its own move."""
        is_busy = hero.attack_state != "ready"
        return max(threat.noticed, self._rested_at) if is_busy else threat.noticed

    def time_to_escape(self, threat: Threat, hero: Body) -> int:
        """Return the flicks that it takes to run out of a blow's way."""
        area = threat.area()
        distance = way_out(area, hero, hero.radius)[1] if area else float("inf")
        return travel(distance, self.book.speed)

    def _defend(self, hero: Body) -> None:
        arena, wants_block = self.host, False
        for threat in self.threats[:]:
            if threat.is_over(arena):
                self.threats.remove(threat)
                self._wait_after(threat)
                continue
            if threat.answer is None and threat.noticed < self._next_update:
                option = self.choose(threat, hero)
                threat.answer = option.answer if option else IGNORE
                self._next_look = threat.noticed
            if threat.shots and threat.drop_spent_shots(arena):
                # Another shot of the volley may need an answer of its own.
                threat.has_started = False
            if threat.answer and not threat.has_started:
                self._answer(threat, threat.answer, hero)
            elif threat.answer and threat.answer.action == "block":
                wants_block = True
        if wants_block and hero.stance == "ready" and hero.can_defend:
            self.press(Defend(HERO, "block"))
        elif hero.stance == "block" and not self.threats:
            # It keeps its guard up until the combo may be over.
            _, ends = self.sight.next_in_skill(0)
            if ends is not None:
                self.press(Defend(HERO, "none"))

    def _wait_after(self, threat: Threat) -> None:
        """It takes a moment to see that a blow is over, unless it paid no heed to it."""
        wait = self.reaction_time("opening") if threat.has_started else 0
        self._next_look = self.host.now + wait
        self._wants_behind = None

    def _answer(self, threat: Threat, answer: Answer, hero: Body) -> None:
        """Press for the threat, if that falls due before the arena's next update."""
        arena = self.host
        threat.starts = None
        due = threat.due(arena, hero, self.book.speed) if answer.defends else None
        if due is None:
            return
        if answer.action == "run":
            due -= self.time_to_escape(threat, hero)
        lead = answer.lead_with(threat.timing.error, due - self._free_for(threat, hero))
        if lead is None:
            threat.answer = IGNORE
            threat.has_started = True
            return
        threat.starts = due - lead
        if threat.starts < self._next_update:
            threat.has_started = True
            if answer.action in ("block", "parry", "dodge"):
                delay = Time.from_flicks(threat.starts - arena.now)
                self.press(Defend(HERO, answer.action), delay)

    def use_opening(self, hero: Body, foe: Body) -> None:
        """Make the best move, if one is worth making now."""
        now = self.host.now
        is_idle = hero.attack_state == "ready" and hero.stance in ("ready", "block")
        if not is_idle or hero.stunned_by or hero.frozen_by:
            return
        is_walking_in = self._steering and not hero.is_near(foe, self.book.longest_reach)
        if is_walking_in and now < self._looked_at + LOOK_WHILE_WALKING:
            return
        self._looked_at = now
        starts = max(now, self._rested_at, self._next_look)
        is_behind = self._is_behind(hero)
        move = best_move(self, foe, starts, is_behind)
        if move and move.reach is not None:
            self._reach = move.reach
            if not hero.is_near(foe, move.reach):
                return
        # Its own attacks would hold it still, on the wrong side.
        if move is None or (move.busy and self._wants_behind not in (None, is_behind)):
            self._next_look = starts + (0 if move else SECOND_THOUGHTS)
            return
        if hero.stance == "block":
            self.press(Defend(HERO, "none"))
        self._rested_at = starts + move.duration
        self.make(move, starts - now)

    def _is_behind(self, hero: Body) -> bool:
        swing = self.host.scene.swings.get(BOSS)
        return bool(swing and dot(hero.place - self.host.bodies[BOSS].place, swing.aim) < 0)

    def _choose_side(self, hero: Body, boss: Body) -> bool:
        """Say whether the open windows are worth more from behind, after the walk there."""
        now, is_behind = self.host.now, self._is_behind(hero)
        left = self.sight.windows_close() - now
        walk = travel(length(hero.place - boss.place), self.book.speed)
        here = self.book.payoff(self.sight.opening(now, is_behind), 0).dealt
        there = self.book.payoff(self.sight.opening(now, not is_behind), 0).dealt
        move = self.book.moves[0]

        def hits(wait: int) -> int:
            spare = left - max(wait, self._next_look - now) - move.windup
            return 0 if spare < 0 else 1 + spare // max(move.duration, SECOND_THOUGHTS)

        is_worth_the_walk = there > here and there * hits(walk) >= here * max(hits(0), 1)
        return not is_behind if is_worth_the_walk else is_behind

    def _way(self, hero: Body, foe: Body) -> complex:
        """Return the keys that lead out of danger, or else to the foe if that way is safe."""
        is_waiting = False
        for threat in self.threats:
            answer = threat.answer
            if answer and answer.action == "run" and threat.has_started:
                area = threat.area()
                if area and area.touches(hero.place, hero.radius):
                    return way_out(area, hero, hero.radius)[0]
            is_heeded = answer is None or answer.defends
            is_waiting |= is_heeded and not threat.shots and threat.source.stance != "staggered"
        hazards = []
        for change in self.host.scene.changes:
            if change.area and self.noticed_at.get(change.event.seq, 0) <= self.host.now:
                if change.area.touches(hero.place, 0):
                    return way_out(change.area, hero, 0)[0]
                hazards.append(change.area)
        gap = None if is_waiting else self._gap_to_close(hero, foe)
        if gap is None:
            return 0j
        way = nearest_way(gap)
        for area in hazards:
            if area.touches(hero.place + way * HAZARD_MARGIN, 0):
                return 0j
        return KEYS[way]

    def _gap_to_close(self, hero: Body, foe: Body) -> complex | None:
        swing = self.host.scene.swings.get(foe.id) if foe.windows else None
        if swing is None or self.settings.style == "masher":
            self._wants_behind = None
        else:
            if self._wants_behind is None:
                self._wants_behind = self._choose_side(hero, foe)
            if self._wants_behind != self._is_behind(hero):
                side = -swing.aim if self._wants_behind else swing.aim
                return foe.place + side * PAST_THE_BOSS - hero.place
        reach = hero.reach if self._reach is None else self._reach
        return None if hero.is_near(foe, reach) else foe.place - hero.place

    @on(WindupStarted)
    def read_tell(self, tell: WindupStarted) -> None:
        """Start to follow a swing of the boss."""
        content, swing = self.world.content, self.host.scene.swings[tell.entity]
        self.sight.blow = self.identify(swing.skill.skill, tell.pattern)
        if self.sight.blow:
            release = swing.began + self.lengths.get(tell.pattern, tell.duration.flicks)
            boss, timing = self.host.bodies[tell.entity], self.timing_for(tell.pattern)
            if self.sight.blow.is_foreseen(self.sight.content):
                timing = timing._replace(reaction=0)
            pattern = content[Pattern][tell.pattern]
            threat = Threat(boss, self.sight.blow, tell.flicks, release, timing, swing, pattern)
            self.threats.append(threat)

    @on(StartAttack)
    def note_attack(self, command: StartAttack) -> None:
        """Note which attack an enemy tries."""
        self._enemy_attacks[command.entity] = command.attack

    @on(Transitioned)
    def read_enemy_tell(self, event: Transitioned) -> None:
        """Start to follow an enemy's attack."""
        if event.machine != "enemy_attack" or event.dest != "windup":
            return
        enemy, name = self.host.bodies[event.entity], self._enemy_attacks[event.entity]
        attack = self.world.content[Enemy][enemy.kind].attacks[name]
        began = self.host.scene.clock_of(enemy.id).read("skill", event.flicks)
        release = began + attack.windup_duration.flicks
        blow = EnemyBlow(enemy.kind, name, self.sight.condition._replace(statuses=()))
        timing = self.timing_for(f"{enemy.kind} {name}")
        self.threats.append(Threat(enemy, blow, event.flicks, release, timing, reach=attack.reach))

    @on(ProjectileFired)
    def follow_shot(self, event: ProjectileFired) -> None:
        """Watch a swing's projectiles from now on, in place of the boss."""
        for threat in self.threats:
            if threat.swing is self.host.scene.swings.get(event.entity):
                threat.shots.append(event.projectile)

    @on(HealthSet, Damaged, Healed)
    def read_health(self, event: HealthSet | Damaged | Healed) -> None:
        """Note a health bar."""
        if isinstance(event, HealthSet):
            self.health[event.entity] = event.health
            self.max_health[event.entity] = event.max_health
        else:
            self.health[event.entity] = self.health.get(event.entity, 0) + event.health_change
