"""Moves bodies, finds what touches what, and tells the world.

The world decides what a touch means. The arena knows only what the channels have told it.
"""

from dataclasses import dataclass, field

from ....base.exact import Position
from ....base.timing import FLICKS_PER_SECOND, Time, TimeLike, to_flicks
from ....channels import actors, boss, interaction, lantern
from ....channels.core import builtin
from ....channels.core.entry import Command
from ....channels.core.handlers import on
from ....channels.core.outcome import Outcome
from ....content.boss.choices import SkillType
from ....fsm.core.world import World
from .geometry import Capsule, heading, inside, length, turned, unit
from .scene import RUSHES, SHOT_RADIUS, Figure, Scene

SPEEDS = {"players": 4.0, "bosses": 2.0, "enemies": 1.6}
DODGE_SPEED, RUSH_SPEED, LEAP_SPEED = 8.0, 9.0, 7.0
BOSS_STOP_DISTANCE = 1.7
KNOCKBACK_PER_FORCE = 0.1
ENEMY_DAMAGE, HAZARD_DAMAGE, BACKFIRE_DAMAGE = 3, 3, 10

_SECOND = FLICKS_PER_SECOND


@dataclass(slots=True)
class Body:
    """An entity as the arena moves it, between its reports to the world."""

    id: str
    figure: Figure
    place: complex
    radius: float
    steering: complex = 0j
    """The way that a player is steering."""
    is_held: bool = False
    stance: str = "ready"
    cooldowns: dict[str, int] = field(default_factory=dict)
    touching: dict[str, None] = field(default_factory=dict)

    def is_ready_to(self, action: str, now: int, rest: int) -> bool:
        """Say whether an action is off cooldown. If it is, start a cooldown of `rest` flicks."""
        if is_ready := now >= self.cooldowns.get(action, 0):
            self.cooldowns[action] = now + rest
        return is_ready


class Arena:
    """Hosts a duel. It reports positions every `report_interval` (default: each step)."""

    def __init__(self, world: World, report_interval: TimeLike = 0) -> None:
        self.world = world
        self.now = world.now.flicks
        self.scene = world.subscribe(Scene())
        self.bodies: dict[str, Body] = {}
        self.windows: dict[str, dict[str, boss.VulnerabilityOpened]] = {}
        self._report_interval = to_flicks(report_interval)
        self._next_report = 0
        self._has_sent = False
        world.subscribe(self, after=0)

    def send(self, command: Command) -> Outcome:
        """Send a command to the world. Its entries are delivered in the next step."""
        self._has_sent = True
        return self.world.send(command)

    def advance_to(self, flicks: int) -> None:
        """Stop at each timer on the way, so that a long step jumps over no hitbox."""
        world = self.world
        if self._has_sent:
            self._settle()
        while self.now < flicks:
            due = world.next_due
            before, self.now = self.now, flicks if due is None else min(due.flicks, flicks)
            self._move((self.now - before) / _SECOND)
            world.advance_to(Time.from_flicks(self.now))
            if self.now >= self._next_report:
                self.report()
            self._collide(before)
            if self._has_sent:
                self._settle()

    def report(self) -> None:
        """Tell the world where each body that has moved now is."""
        self._next_report = self.now + self._report_interval
        moved: dict[str, Position] = {
            body.id: (body.place.real, body.place.imag)
            for body in self.bodies.values()
            if not (body.is_held or body.figure.is_dead)
            and length(body.place - body.figure.place) > 0.001
        }
        if moved:
            self.send(builtin.MoveMany(positions=moved))

    def _settle(self) -> None:
        self._has_sent = False
        self.world.advance(0)

    def _move(self, seconds: float) -> None:
        for body in self.bodies.values():
            if not (body.is_held or body.figure.is_dead) and (velocity := self._velocity(body)):
                body.place = inside(body.place + velocity * seconds, body.radius)

    def _velocity(self, body: Body) -> complex:
        role = body.figure.role
        if role == "players":
            return body.steering * (DODGE_SPEED if body.stance == "dodge" else SPEEDS[role])
        if role not in SPEEDS or body.stance == "staggered":
            return 0j
        if body.id not in self.scene.skills:
            player = self.scene.nearest(body.place, "players")
            gap = self.bodies[player].place - body.place if player else 0j
            is_near = length(gap) < (BOSS_STOP_DISTANCE if role == "bosses" else body.radius)
            return 0j if is_near else unit(gap) * SPEEDS[role]
        if swing := self.scene.swings.get(body.id):
            skill_type, gap = swing.skill.skill_type, swing.target - body.place
            if swing.is_active and skill_type in RUSHES:
                return swing.aim * RUSH_SPEED
            if skill_type is SkillType.LEAP_SLAM and not swing.has_begun and length(gap) > 1:
                return unit(gap) * LEAP_SPEED
        return 0j

    def _collide(self, before: int) -> None:
        living = [body for body in self.bodies.values() if not body.figure.is_dead]
        players = [body for body in living if body.figure.role == "players"]
        for body in living:
            match body.figure.role:
                case "bosses":
                    self._swing(body, players)
                case "enemies":
                    self._report_enemy_attack(body, players)
                case "lanterns":
                    self._report_lantern_contact(body, living)
                case "interactables":
                    self._report_range(body, players)
        for name, shot in self.scene.shots.items():
            path = Capsule(shot.at(before), shot.at(self.now), SHOT_RADIUS)
            hit = next((each for each in players if path.touches(each.place, each.radius)), None)
            if hit and not self.scene.figures[shot.boss].is_dead:
                self.send(boss.Strike(shot.boss, hit.id, projectile=name))
        for change in self.scene.changes:
            if change.area and not self.scene.figures[change.event.entity].is_dead:
                self._report_hazard(change.area, change.event, living)

    def _swing(self, body: Body, players: list[Body]) -> None:
        swing = self.scene.swings.get(body.id)
        if swing and swing.is_active and (shape := swing.shape(body.place)):
            for player in players:
                if player.id not in body.touching and shape.touches(player.place, player.radius):
                    body.touching[player.id] = None
                    self.send(boss.Strike(body.id, player.id))

    def _report_enemy_attack(self, enemy: Body, players: list[Body]) -> None:
        for player in players:
            is_near = length(player.place - enemy.place) < player.radius + enemy.radius
            if is_near and enemy.is_ready_to("bite", self.now, 2 * _SECOND):
                self.send(actors.Attack(enemy.id, player.id, ENEMY_DAMAGE))

    def _report_lantern_contact(self, light: Body, living: list[Body]) -> None:
        for other in () if light.is_held else living:
            is_foe = other.figure.role in ("bosses", "enemies")
            if is_foe and length(other.place - light.place) < other.radius + light.radius:
                self.send(lantern.LanternContact(light.id, other.id))
                return

    def _report_range(self, thing: Body, players: list[Body]) -> None:
        for player in players:
            is_near = length(player.place - thing.place) < thing.figure.reach
            if is_near and player.id not in thing.touching:
                thing.touching[player.id] = None
                self.report()
                self.send(interaction.EnterRange(player.id, thing.id))
            elif not is_near and thing.touching.pop(player.id, True) is None:
                self.send(interaction.LeaveRange(player.id, thing.id))

    def _report_hazard(self, area: Capsule, cause: boss.ArenaEvent, living: list[Body]) -> None:
        for body in living:
            role = body.figure.role
            if not area.touches(body.place, 0) or self.now < cause.flicks + _SECOND // 2:
                continue
            if role == "bosses" and body.is_ready_to("burn", self.now, 4 * _SECOND):
                self.send(boss.HazardHit(body.id, BACKFIRE_DAMAGE))
            elif role == "players" and body.is_ready_to("burn", self.now, _SECOND):
                self.send(actors.Attack(cause.entity, body.id, HAZARD_DAMAGE, skill=cause.skill))

    @on(builtin.Spawned)
    def add_body(self, event: builtin.Spawned) -> None:
        if figure := self.scene.figures.get(event.entity):
            self.bodies[event.entity] = Body(event.entity, figure, figure.place, figure.radius)

    @on(builtin.Despawned)
    def drop_body(self, event: builtin.Despawned) -> None:
        self.bodies.pop(event.entity, None)

    @on(builtin.Transitioned)
    def follow_stance(self, event: builtin.Transitioned) -> None:
        if event.machine in ("defense", "stagger") and event.entity in self.bodies:
            self.bodies[event.entity].stance = event.dest

    @on(interaction.InteractionStarted, interaction.InteractionEnded, lantern.LanternRecalled)
    def hold(
        self,
        event: interaction.InteractionStarted
        | interaction.InteractionEnded
        | lantern.LanternRecalled,
    ) -> None:
        if body := self.bodies.get(event.entity):
            body.is_held = not isinstance(event, interaction.InteractionEnded)

    @on(boss.WindupStarted)
    def forget_targets(self, event: boss.WindupStarted) -> None:
        if body := self.bodies.get(event.entity):
            body.touching.clear()

    @on(boss.VulnerabilityOpened, boss.VulnerabilityClosed)
    def note_window(self, event: boss.VulnerabilityOpened | boss.VulnerabilityClosed) -> None:
        windows = self.windows.setdefault(event.entity, {})
        if isinstance(event, boss.VulnerabilityOpened):
            windows[event.window] = event
        else:
            del windows[event.window]

    @on(actors.Damaged)
    def knock_back(self, event: actors.Damaged) -> None:
        victim, source = self.bodies.get(event.entity), self.bodies.get(event.source or "")
        if victim and source and event.knockback_force and event.health and not victim.is_held:
            away = turned(unit(victim.place - source.place), heading(event.knockback_angle))
            push = away * (event.knockback_force * KNOCKBACK_PER_FORCE)
            victim.place = inside(victim.place + push, victim.radius)
