"""Moves bodies, finds what touches what, and tells the world.

The world decides what a touch means. The arena knows only what the channels have told it.
"""

from typing import Annotated, Any

from pydantic import AfterValidator, Field

from ...base.exact import Position
from ...base.timing import FLICKS_PER_SECOND, Time
from ...channels import actors, interaction, lantern, stats
from ...channels.boss.arena import ArenaEvent, HazardHit
from ...channels.boss.player import StartAttack, Strike
from ...channels.boss.skills import (
    EnterPhase,
    VulnerabilityClosed,
    VulnerabilityOpened,
    WindupStarted,
)
from ...channels.core import builtin
from ...channels.core.entry import Command, Entry
from ...channels.core.handlers import on
from ...channels.core.outcome import Outcome
from ...content.actors.schemas import Enemy, Player
from ...content.boss.bosses import Boss
from ...content.boss.choices import SkillType
from ...content.boss.skills import Skill
from ...content.core.content import Content
from ...content.core.loader import BUNDLED
from ...content.core.schema import Natural, Schema, Text
from ...content.stats.statuses import StatusKind
from ...fsm.core.hosting.host import Host
from . import cast, numbers
from .body import Body
from .controls import Controls
from .geometry import Capsule, heading, inside, length, turned, unit
from .scene import FOES, MOVES, RUSHES, SHOT_RADIUS, Scene

_SECOND = FLICKS_PER_SECOND


def _at_least_a_millisecond(step: Time) -> Time:
    if step < 0.001:
        raise ValueError("it must be at least 1 ms")
    return step


class Arena(Host):
    """Hosts a duel between a player and a boss."""

    class Settings(Host.Settings):
        """Who fights, and how finely the arena follows them."""

        player: Annotated[Text | None, Field(description="by default the first")] = None
        boss: Annotated[Text | None, Field(description="by default the first")] = None
        skill: Annotated[Text | None, Field(description="the only one that the boss uses")] = None
        phase: Annotated[Natural | None, Field(description="the one that the boss stays in")] = None
        props: Annotated[bool, Field(description="adds two enemies and things to pick up")] = False
        step: Annotated[
            Time, AfterValidator(_at_least_a_millisecond), Field(description="between updates")
        ] = Time(0.05)
        report_interval: Annotated[Time, Field(description="between reports of moves")] = Time(0.2)

    default_content = BUNDLED

    @classmethod
    def is_input(cls, command: Command) -> bool:
        """A player only presses the button. The arena says whom it hits, or where a lantern is."""
        is_worked_out = isinstance(command, (actors.Attack, StartAttack, lantern.PlaceLantern))
        return super().is_input(command) and not is_worked_out

    @classmethod
    def prepare(cls, content: Content, settings: Any) -> tuple[Content | dict[str, Any], Schema]:
        """Choose the player and the boss, and give the boss an `ai` if it has none."""
        kinds = {
            "player": cast.choose_kind(content, Player, settings.player),
            "boss": cast.choose_kind(content, Boss, settings.boss),
        }
        chosen = settings.model_copy(update=kinds)
        if chosen.skill is None and chosen.phase is None:
            return cast.with_ai(content, chosen.boss), chosen
        return cast.drill(content, chosen.boss, chosen.skill, chosen.phase), chosen

    def setup(self) -> None:
        """Start with an empty floor."""
        self.step = self.settings.step
        self.scene = self.subscribe(Scene())
        self.bodies: dict[str, Body] = {}
        self._fallen: dict[str, Body] = {}
        """The dead enemies. Hundreds of them among the `bodies` would slow each update."""
        self.controls = self.subscribe(Controls(self.world, self.scene, self.bodies, self.report))
        self._next_report = self._collided_at = self.updated_at
        self.calm_updates = 0
        """Updates since anything moved or was logged. All after the first would find nothing new.

        Whoever moves a body sets it to 0.
        """

    @property
    def now(self) -> int:
        """The time of the bodies' places, in flicks."""
        return self.updated_at

    def populate(self) -> None:
        """Spawn the hero and the boss, and the props if they are wanted."""
        settings, content = self.settings, self.world.content
        player = cast.choose_kind(content, Player, settings.player)
        boss = cast.choose_kind(content, Boss, settings.boss)
        self.world.send(builtin.Spawn(cast.HERO, player, (-4, 0)))
        self.world.send(builtin.Spawn(cast.BOSS, boss, (4, 0)))
        for spawn in cast.props(content, player) if settings.props else ():
            self.world.send(spawn)
        if (settings.phase or 1) > 1:
            self.world.send(EnterPhase(cast.BOSS, settings.phase))

    def press(self, command: Command) -> Outcome:
        """Send a player's input now."""
        if isinstance(command, interaction.Interact):
            # The world holds the player still from here on, so it has to know where.
            self._report_moves()
        return super().press(command)

    def _report_moves(self) -> None:
        """Tell the world where each body that has moved now is."""
        self._next_report = self.updated_at + self.settings.report_interval.flicks
        moved: dict[str, Position] = {}
        for body in self.bodies.values():
            shift = body.place - body.figure.place
            if shift and body.can_move and length(shift) > 0.001:
                moved[body.id] = (body.place.real, body.place.imag)
        if moved:
            self.report(builtin.MoveMany(positions=moved))

    def move(self, seconds: float) -> None:
        """Move each body that is alive and free, at the pace of its own time."""
        self.calm_updates += 1
        if self.calm_updates > 1:
            return
        for body in self.bodies.values():
            velocity = self._velocity(body) if body.can_move else 0j
            if not velocity:
                continue
            self.calm_updates = 0
            if body.id in self.scene.clocks:
                velocity *= float(self.scene.clocks[body.id].rate(builtin.WHOLE_ENTITY))
            body.place = inside(body.place + velocity * seconds, body.radius)

    def _velocity(self, body: Body) -> complex:
        if body.attack_state != "ready":
            return 0j
        if body.figure.role == "players":
            if not body.steering:
                return 0j
            player = self.controls.player(body)
            speed = player.dodge_speed if body.stance == "dodge" else player.move_speed
            return body.steering * speed
        if body.figure.role not in FOES or body.stance == "staggered":
            return 0j
        if body.id not in self.scene.skills:
            nearest = self.scene.nearest(body.place, "players")
            gap = self.bodies[nearest].place - body.place if nearest else 0j
            is_near = length(gap) < body.stop_distance
            return 0j if is_near else unit(gap) * body.speed
        swing = self.scene.swings.get(body.id)
        if swing:
            skill_type, gap = swing.skill.skill_type, swing.target - body.place
            if swing.is_active and skill_type in RUSHES:
                return swing.aim * numbers.RUSH_SPEED
            if skill_type is SkillType.LEAP_SLAM and not swing.has_begun and length(gap) > 1:
                return unit(gap) * numbers.LEAP_SPEED
        return 0j

    def collide(self) -> None:
        """Report where the bodies are if that is due, and then what touches what."""
        before = self._collided_at
        self._collided_at = self.updated_at
        if self.updated_at >= self._next_report:
            self._report_moves()
        if self.calm_updates > 1:
            return
        living, players = [], []
        for body in self.bodies.values():
            if not body.figure.is_dead:
                living.append(body)
                if body.figure.role == "players":
                    players.append(body)
        for body in living:
            match body.figure.role:
                case "players" if body.attack_reach is not None:
                    self.controls.report_contact(body)
                case "bosses":
                    swing = self.scene.swings.get(body.id)
                    if swing and swing.is_active:
                        self._report_swing(body, swing.shape(body.place), players)
                case "enemies":
                    self.calm_updates = 0
                    self._report_enemy_attack(body, players)
                case "lanterns":
                    self._report_lantern_contact(body, living)
                case "interactables":
                    self._report_range(body, players)
        for name, shot in self.scene.shots.items():
            self.calm_updates = 0
            path = Capsule(shot.at(before), shot.at(self.updated_at), SHOT_RADIUS)
            for player in players:
                if path.touches(player.place, player.radius):
                    if not self.scene.figures[shot.boss].is_dead:
                        self.report(Strike(shot.boss, player.id, projectile=name))
                    break
        for change in self.scene.changes:
            if change.area and not self.scene.figures[change.event.entity].is_dead:
                self.calm_updates = 0
                self._report_hazard(change.area, change.event, living)

    def _report_swing(self, boss: Body, shape: Capsule | None, players: list[Body]) -> None:
        for player in players:
            is_new = player.id not in boss.touching
            if shape and is_new and shape.touches(player.place, player.radius):
                boss.touching[player.id] = None
                self.report(Strike(boss.id, player.id))

    def _report_enemy_attack(self, enemy: Body, players: list[Body]) -> None:
        if enemy.frozen_by:
            return
        if self.world.content[Enemy][enemy.kind].attacks:
            self._use_own_attacks(enemy)
            return
        for player in players:
            is_near = enemy.is_near(player, enemy.radius)
            if is_near and enemy.start_cooldown("bite", self.now, 2 * _SECOND):
                self.report(actors.Attack(enemy.id, player.id, numbers.ENEMY_DAMAGE))

    def _use_own_attacks(self, enemy: Body) -> None:
        """Start the enemy's attacks in turn, each once a player is within its reach."""
        if enemy.attack_state != "ready":
            self.controls.report_contact(enemy)
            return
        attacks = list(self.world.content[Enemy][enemy.kind].attacks.items())
        name, attack = attacks[enemy.attacks_tried % len(attacks)]
        is_near = self.controls.foe_in_reach(enemy, attack.reach)
        if is_near and enemy.start_cooldown("attack", self.now, numbers.ENEMY_RETRY.flicks):
            enemy.attacks_tried += 1
            self.report(StartAttack(enemy.id, name))

    def _report_lantern_contact(self, light: Body, living: list[Body]) -> None:
        for other in () if light.is_held else living:
            if other.figure.role in FOES and light.is_near(other, light.radius):
                self.report(lantern.LanternContact(light.id, other.id))
                return

    def _report_range(self, thing: Body, players: list[Body]) -> None:
        for player in players:
            is_near = length(player.place - thing.place) < thing.figure.reach
            if is_near and player.id not in thing.touching:
                thing.touching[player.id] = None
                self._report_moves()
                self.report(interaction.EnterRange(player.id, thing.id))
            elif not is_near and player.id in thing.touching:
                del thing.touching[player.id]
                self.report(interaction.LeaveRange(player.id, thing.id))

    def _report_hazard(self, area: Capsule, cause: ArenaEvent, living: list[Body]) -> None:
        if self.now < cause.flicks + _SECOND // 2:
            return
        for body in living:
            role = body.figure.role
            if not area.touches(body.place, 0):
                continue
            if role == "bosses" and body.start_cooldown("burn", self.now, 4 * _SECOND):
                self.report(HazardHit(body.id, numbers.BACKFIRE_DAMAGE))
            elif role == "players" and body.start_cooldown("burn", self.now, _SECOND):
                burn = (cause.entity, body.id, numbers.HAZARD_DAMAGE)
                self.report(actors.Attack(*burn, skill=cause.skill, tags=("unblockable",)))

    @on(Entry)
    def end_calm(self, entry: Entry) -> None:
        self.calm_updates = 0

    @on(builtin.Spawned)
    def add_body(self, event: builtin.Spawned) -> None:
        figure = self.scene.figures.get(event.entity)
        if figure:
            body = Body(event.entity, event.kind, figure, figure.place, figure.radius)
            self.bodies[body.id] = body
            self._set_ranges(body)

    @on(builtin.ContentReloaded)
    def follow_ranges(self, event: builtin.ContentReloaded) -> None:
        for body in self.bodies.values():
            self._set_ranges(body)

    def _set_ranges(self, body: Body) -> None:
        content = self.world.content
        body.stop_distance = body.radius
        if body.figure.role == "players":
            attacks = self.controls.player(body).attacks.values()
            body.reach = next((each.reach for each in attacks), numbers.ATTACK_REACH)
        elif body.figure.role == "enemies":
            enemy = content[Enemy][body.kind]
            body.speed = enemy.move_speed
            reaches = (attack.reach for attack in enemy.attacks.values())
            body.stop_distance = min(reaches, default=body.radius)
        elif body.figure.role == "bosses":
            boss = content[Boss][body.kind]
            body.speed = boss.move_speed
            # From further off, a boss would never use a skill, or never hit with a swing.
            limits: list[float] = []
            for skill in (content[Skill][name] for name in boss.skills):
                if skill.max_range is not None:
                    limits.append(float(skill.max_range))
                limits += (each.reach for each in skill.patterns(content).values() if each.reach)
            within = (each - numbers.RANGE_MARGIN for each in limits)
            body.stop_distance = min([numbers.BOSS_STOP_DISTANCE, *within])

    @on(builtin.Despawned)
    def drop_body(self, event: builtin.Despawned) -> None:
        self.bodies.pop(event.entity, None)
        self._fallen.pop(event.entity, None)

    @on(actors.Died, actors.Revived)
    def set_fallen_aside(self, event: Entry) -> None:
        name = event.entity
        if isinstance(event, actors.Revived):
            if name in self._fallen:
                self.bodies[name] = self._fallen.pop(name)
        elif name in self.bodies and self.bodies[name].figure.role == "enemies":
            self._fallen[name] = self.bodies.pop(name)

    @on(builtin.Refused)
    def take_back_move(self, event: builtin.Refused) -> None:
        """The rules hold the body, as a snare does. Ask again at each update until they let go."""
        body = self.bodies.get(event.entity)
        if body and event.command in MOVES:
            body.place = body.figure.place
            self._next_report = self.now

    @on(builtin.Transitioned)
    def follow_stance(self, event: builtin.Transitioned) -> None:
        body = self.bodies.get(event.entity)
        if body and event.machine in ("defense", "stagger"):
            body.stance = event.dest
        elif body and event.machine in ("player_attack", "enemy_attack"):
            body.attack_state = event.dest
            body.attack_reach = None

    @on(stats.StatusStarted)
    def note_status(self, event: stats.StatusStarted) -> None:
        body = self.bodies.get(event.entity)
        kind = self.world.content[StatusKind][event.status]
        if body and kind.freezes:
            body.frozen_by.append(event.status)
        if body and "defend" in kind.blocks:
            body.stunned_by.append(event.status)

    @on(stats.StatusEnded)
    def forget_status(self, event: stats.StatusEnded) -> None:
        body = self.bodies.get(event.entity)
        if body:
            body.frozen_by = [each for each in body.frozen_by if each != event.status]
            body.stunned_by = [each for each in body.stunned_by if each != event.status]

    @on(interaction.InteractionStarted, interaction.InteractionEnded, lantern.LanternRecalled)
    def hold(self, event: Entry) -> None:
        body = self.bodies.get(event.entity)
        if body:
            body.is_held = not isinstance(event, interaction.InteractionEnded)

    @on(WindupStarted)
    def forget_targets(self, event: WindupStarted) -> None:
        body = self.bodies.get(event.entity)
        if body:
            body.touching.clear()

    @on(VulnerabilityOpened, VulnerabilityClosed)
    def note_window(self, event: VulnerabilityOpened | VulnerabilityClosed) -> None:
        windows = self.bodies[event.entity].windows
        if isinstance(event, VulnerabilityOpened):
            windows[event.window] = event
        else:
            del windows[event.window]

    @on(actors.Damaged)
    def knock_back(self, event: actors.Damaged) -> None:
        victim, source = self.bodies.get(event.entity), self.bodies.get(event.source or "")
        if victim and source and event.knockback_force and event.health and not victim.is_held:
            away = turned(unit(victim.place - source.place), heading(event.knockback_angle))
            push = away * (event.knockback_force * numbers.KNOCKBACK_PER_FORCE)
            victim.place = inside(victim.place + push, victim.radius)
