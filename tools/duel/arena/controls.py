"""What a player can do in the arena, whether a keyboard or a bot is behind it."""

from typing import Literal

from ....base.errors import InputError, did_you_mean
from ....base.timing import Time
from ....channels import actors, boss, interaction, lantern
from ....channels.core import builtin
from ....content.actors import Player
from ....content.boss.bosses import Boss
from ....content.boss.choices import CounterType
from ....content.boss.skills import Skill
from ....content.core.content import Content
from ....content.lantern import LanternKind
from .arena import Arena, Body
from .geometry import dot, length, unit

HERO, BOSS = "hero", "boss"
ATTACK_DAMAGE = 5
ATTACK_REACH = 1.3
ATTACK_REST = Time(0.4).flicks
HEAVY_SKILL = "shatter"
HEAVY_POISE_DAMAGE = 10
LANTERN_THROW = 1.0


def choose_kind(content: Content, schema: type[Player | Boss], wanted: str | None) -> str:
    """Return the id asked for, or the section's first."""
    items = list(content.sections.get(schema.section, ()))
    if not items:
        raise InputError(f"a duel needs a player and a boss, and there are no {schema.section}")
    if wanted is not None and wanted not in items:
        raise InputError(f"no {wanted!r} among the {schema.section}. {did_you_mean(wanted, items)}")
    return wanted or items[0]


def with_ai(content: Content, boss_kind: str) -> dict[str, object]:
    """Return the content's data, with the default `ai` for a boss that has none."""
    data = content.data()
    data["bosses"][boss_kind]["ai"] = data["bosses"][boss_kind]["ai"] or {}
    return data


def counter_skill(content: Content, boss_skill: str) -> str | None:
    """Return the player's skill to which a boss's skill has a response, if there is one."""
    responses = content[Skill][boss_skill].counter_responses
    named = (r.required_skill_id for r in responses if r.counter_type is CounterType.SPECIFIC_SKILL)
    return next(named, None) or None


def begin_duel(arena: Arena, player: str, boss_kind: str) -> "Controls":
    """Spawn the player and the boss, and return the player's controls."""
    arena.send(builtin.Spawn(HERO, player, (-4, 0)))
    arena.send(builtin.Spawn(BOSS, boss_kind, (4, 0)))
    arena.advance_to(arena.now)
    return Controls(arena, HERO)


class Controls:
    """One player's buttons."""

    def __init__(self, arena: Arena, player: str) -> None:
        self.arena = arena
        self.body = arena.bodies[player]
        self._facing = 1 + 0j
        self._lanterns = 0

    def steer(self, direction: complex) -> None:
        """Walk in a direction, or with 0, stand still."""
        self.body.steering = unit(direction) if direction else 0j
        self._facing = self.body.steering or self._facing

    def defend(self, defense: Literal["parry", "dodge", "block", "none"]) -> None:
        """Press a defence button."""
        self.arena.send(boss.Defend(self.body.id, defense))

    def foe_in_reach(self) -> Body | None:
        """Return the nearest boss or enemy, if an attack would reach it."""
        name = self.arena.scene.nearest(self.body.place, "bosses", "enemies")
        foe = self.arena.bodies[name] if name else None
        return (
            foe if foe and length(foe.place - self.body.place) < ATTACK_REACH + foe.radius else None
        )

    def attack(self, skill: str | None = None, *, misses: bool = False) -> bool:
        """Attack, unless on cooldown. A `skill` doubles the damage and triples the cooldown."""
        body, arena = self.body, self.arena
        is_free = body.stance == "ready" and not (body.is_held or body.figure.is_dead)
        if not (
            is_free and body.is_ready_to("attack", arena.now, ATTACK_REST * (3 if skill else 1))
        ):
            return False
        if not misses and (foe := self.foe_in_reach()):
            damage, poise = (2 * ATTACK_DAMAGE, HEAVY_POISE_DAMAGE) if skill else (ATTACK_DAMAGE, 0)
            arena.send(actors.Attack(body.id, foe.id, damage, self._part(foe), skill, poise))
        return True

    def attack_heavily(self) -> None:
        """Swing with the skill that counters what the boss is doing, or else with the usual one."""
        running = self.arena.scene.skills.get(BOSS)
        counter = counter_skill(self.arena.world.content, running.skill) if running else None
        self.attack(counter or HEAVY_SKILL)

    def place_lantern(self) -> None:
        """Place a lantern of the content's first kind in front of the player."""
        if kind := next(iter(self.arena.world.content.sections.get(LanternKind.section, ())), None):
            self._lanterns += 1
            name, spot = (
                f"{self.body.id}/lantern/{self._lanterns}",
                self.body.place + self._facing * LANTERN_THROW,
            )
            self.arena.send(lantern.PlaceLantern(self.body.id, kind, name, (spot.real, spot.imag)))

    def interact(self) -> None:
        """Use the selected interactable."""
        # The world holds the player still from here on, so it has to know where.
        self.arena.report()
        self.arena.send(interaction.Interact(self.body.id))

    def switch_target(self) -> None:
        """Select the next interactable in range."""
        self.arena.send(interaction.SwitchTarget(self.body.id))

    def _part(self, foe: Body) -> str:
        """Return the back from behind. Otherwise there is no aiming, so an open weak point."""
        swing = self.arena.scene.swings.get(foe.id)
        if swing and dot(self.body.place - foe.place, swing.aim) < 0:
            return "back"
        parts = (window.part for window in self.arena.windows.get(foe.id, {}).values())
        return next((part for part in parts if part not in (None, "back")), None) or "body"
