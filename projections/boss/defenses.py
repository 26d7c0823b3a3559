"""Each blow that came near a defence, and by how much the timing held or missed."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, Self

from ...base.errors import InputError
from ...base.timing import Time
from ...channels.actors import Attack, Damaged, Died
from ...channels.boss.arena import ProjectileFired
from ...channels.boss.player import (
    AttackContact,
    Defend,
    Defense,
    DefenseFailed,
    DefenseSucceeded,
    Strike,
    defense_flaw,
)
from ...channels.boss.skills import SkillStarted, WindupStarted
from ...channels.core.builtin import (
    ContentReloaded,
    Despawned,
    Refused,
    ReloadContent,
    Spawned,
    Transitioned,
    TriggerBuffered,
)
from ...channels.core.entry import Entry, Event
from ...channels.core.handlers import on
from ...content.actors.names import PLAYERS
from ...content.boss.choices import Tag
from ..core.explainer import Explainer
from ..core.report import ReportSection, ReportTable
from .attempt import Attempt, Result, tallies
from .stance import BUTTONS, NEAR, ReportedBlow, SkillTags, Stance

_AT_ITS_BEST = {"parry": Defense.PERFECT_PARRY, "dodge": Defense.DODGE, "block": Defense.BLOCK}
_DURATIONS = {
    "perfect_parry": ["perfect_parry_duration"],
    "parry": ["perfect_parry_duration", "parry_duration"],
    "dodge": ["dodge_duration"],
}


class Defenses(Explainer, ReportSection, tag="defense"):
    """The report's table of defences, and the `defense` that `why` gives."""

    attempts: list[Attempt] = []
    earlier: list[Attempt] = []
    """The attempts of the runs that have been added up."""
    presses: dict[str, int] = {}
    stances: dict[str, Stance] = {}
    skills: dict[str, SkillTags] = {}
    """By boss, its latest skill, and by projectile, the skill that fired it."""
    blow: ReportedBlow | None = None
    instant: dict[str, list[str]] = {}
    """By kind of player, the defences to which the content gives no length."""
    reloading: dict[str, list[str]] = {}
    """What the latest `reload_content` adds to `instant`, if it is accepted."""

    explains = [Strike, Damaged, DefenseFailed, DefenseSucceeded, Defend, Died]
    # Far enough back to hold the start of any but an uncommonly long skill.
    before, after = Time(10), 2 * NEAR

    def begin(self, content: Mapping[str, Any]) -> None:
        self.instant = _instant_defenses(content)

    def show(self, at: Time) -> dict[str, Any]:
        return {"defenses": self.earlier + self.attempts, "presses": self.presses}

    def tables(self) -> Iterator[ReportTable]:
        title = f"Defences (buttons pressed: {sum(self.presses.values())})"
        rows = [(each.strike, each.at, each.describe()) for each in self.attempts]
        yield ReportTable(title, ("seq", "time", "what happened"), rows, rank=1)
        columns = ("player", "defence", "against", "outcome", "count", "median margin")
        yield ReportTable(title, columns, list(tallies(self.earlier)), rank=1)

    def totals(self) -> Self:
        self.earlier += self.attempts
        return type(self)(earlier=self.earlier, presses=self.presses)

    def explain(self, entry: Entry, causes: Sequence[Entry]) -> Attempt | None:
        wanted = {entry.seq, *(cause.seq for cause in causes[-2:] if cause.flicks == entry.flicks)}
        found = (each for each in self.attempts if each.strike in wanted or each.press == entry.seq)
        attempt = next(found, None)
        # A shot that was parried back hurts the boss, which is no verdict on a defence.
        is_of_another = isinstance(entry, Event) and attempt and attempt.player != entry.entity
        return None if is_of_another else attempt

    @on(ReloadContent)
    def on_reload(self, command: ReloadContent) -> None:
        self.reloading = _instant_defenses(command.content)

    @on(ContentReloaded)
    def on_reloaded(self, event: ContentReloaded) -> None:
        self.instant |= self.reloading

    @on(Spawned)
    def on_spawned(self, event: Spawned) -> None:
        if event.section == PLAYERS:
            self._stance(event.entity).kind = event.kind

    @on(SkillStarted)
    def on_skill_started(self, event: SkillStarted) -> None:
        self.skills[event.entity] = SkillTags(event.skill, event.tags)

    @on(WindupStarted)
    def on_windup_started(self, event: WindupStarted) -> None:
        if skill := self.skills.get(event.entity):
            self.skills[event.entity] = SkillTags(skill.name, skill.tags, event.tags)

    @on(ProjectileFired)
    def on_projectile_fired(self, event: ProjectileFired) -> None:
        if skill := self.skills.get(event.entity):
            self.skills[event.projectile] = skill

    @on(Despawned)
    def on_despawned(self, event: Despawned) -> None:
        self.skills.pop(event.entity, None)
        self.stances.pop(event.entity, None)

    @on(Strike)
    def on_strike(self, strike: Strike) -> None:
        self.blow = ReportedBlow(strike, self.skills.get(strike.projectile or strike.entity))

    @on(Attack, AttackContact)
    def on_attack(self, attack: Attack | AttackContact) -> None:
        """An attack meets a defence as a strike does."""
        strike = Strike(attack.entity, attack.target, seq=attack.seq, flicks=attack.flicks)
        name, tags = (
            (attack.skill, attack.tags) if isinstance(attack, Attack) else (None, (Tag.PARRYABLE,))
        )
        self.blow = ReportedBlow(strike, SkillTags(name or "the attack", tags))

    @on(Transitioned)
    def on_transitioned(self, event: Transitioned) -> None:
        if event.machine == "player_attack":
            self._stance(event.entity).is_attacking = event.dest != "ready"
        elif event.machine == "defense" and (stance := self._stance(event.entity)).follow(event):
            # A late press is judged before its defence turns out to last for no time.
            self._judge_late_press(stance)

    @on(TriggerBuffered)
    def on_buffered(self, event: TriggerBuffered) -> None:
        if (stance := self.stances.get(event.entity)) and (press := stance.take_press(event)):
            stance.waiting[press.seq] = press

    @on(Refused)
    def on_refused(self, event: Refused) -> None:
        if not ((stance := self.stances.get(event.entity)) and (press := stance.take_press(event))):
            return
        if event.margin is not None and press.defense != "none":
            stance.refused = (press, event.margin)
        elif event.reason not in ("busy", "dead"):
            stance.missed = None
            if self.attempts and self.attempts[-1].press == press.seq:
                self.attempts.pop()

    @on(Defend)
    def on_defend(self, press: Defend) -> None:
        stance = self._stance(press.entity)
        stance.asked, stance.missed = press, None
        if press.defense != "none":
            self.presses[press.entity] = self.presses.get(press.entity, 0) + 1
            stance.missed, stance.undefended = stance.undefended, None
            self._judge_late_press(stance)

    @on(DefenseSucceeded, DefenseFailed)
    def on_defense(self, event: DefenseSucceeded | DefenseFailed) -> None:
        blow, self.blow = self.blow, None
        if not blow or event.cause != blow.strike.seq:
            return
        stance = self._stance(event.entity)
        press = stance.press if blow.strike.defense is None else None
        if isinstance(event, DefenseSucceeded):
            margin = press.time - event.time if press else None
            self._add(blow, event.defense, "avoided", event.defense, press, margin)
            return
        is_early = event.reason == "perfect_parry_only" and not self._flaw(blow, "parry")
        until = stance.perfect_until if is_early and press else None
        margin = None if until is None else until - event.time
        self._add(blow, event.defense, "failed", event.reason, press, margin)

    @on(Damaged)
    def on_damaged(self, event: Damaged) -> None:
        blow = self.blow
        if not blow or event.cause != blow.strike.seq or blow.strike.defense is Defense.NONE:
            return
        stance = self._stance(event.entity)
        # While the player attacks or recovers, a new press is refused however it is timed.
        if stance.is_attacking:
            stance.undefended = None
            return
        stance.undefended = blow if (is_ready := stance.state == "ready") else None
        if is_ready and stance.refused and event.time - stance.refused[0].time <= NEAR:
            press, margin = stance.refused
            self._add(blow, press.defense, "busy", "busy", press, margin)
        elif (lapsed := stance.lapsed) and event.time - lapsed.time <= NEAR:
            button, margin = BUTTONS[lapsed.source], lapsed.time - event.time
            if button == "parry" and blow.needs_perfect and stance.perfect_until is not None:
                margin = stance.perfect_until - event.time
            self._add(blow, button, "early", stance.state, stance.press, margin)
        else:
            return
        blow.nearest = min(abs(margin) - Time.from_flicks(1), NEAR)

    def _add(
        self,
        blow: ReportedBlow,
        defense: str,
        outcome: Result,
        guard: str,
        press: Defend | None,
        margin: Time | None,
    ) -> None:
        """Make this the blow's one attempt. Timing is blamed only if some timing stops the blow."""
        strike, skill = blow.strike, blow.skill.name if blow.skill else None
        if outcome in ("early", "late", "busy") and (flaw := self._flaw(blow, defense)):
            outcome, guard, margin = "failed", flaw, None
        attempt = Attempt(
            strike.seq, strike.time, strike.target, strike.entity, str(defense), outcome,
            str(guard), margin, press.seq if press else None, skill,
        )  # fmt: skip
        place = bisect_left(self.attempts, strike.seq, key=lambda each: each.strike)
        is_taken = any(each.strike == strike.seq for each in self.attempts[place : place + 1])
        self.attempts[place : place + is_taken] = [attempt]

    def _flaw(self, blow: ReportedBlow, button: str) -> str | None:
        if blow.skill and (flaw := defense_flaw(_AT_ITS_BEST[button], blow.skill.blow_tags)):
            return flaw
        state = "perfect_parry" if button == "parry" and blow.needs_perfect else button
        stance = self._stance(blow.strike.target)
        known = self.instant.get(stance.kind)
        is_instant = stance.is_instant.get(state) if known is None else state in known
        return "no_duration" if is_instant else None

    def _judge_late_press(self, stance: Stance) -> None:
        """With a press on either side of the blow, the nearer was meant for it."""
        blow, press = stance.missed, stance.asked
        if blow and press and (late := press.time - blow.strike.time) <= blow.nearest:
            self._add(blow, press.defense, "late", "ready", press, late)

    def _stance(self, player: str) -> Stance:
        return self.stances.setdefault(player, Stance())


def _instant_defenses(content: Mapping[str, Any]) -> dict[str, list[str]]:
    """Return, by kind of player, the defences whose durations are all written as 0."""
    found: dict[str, list[str]] = {}
    # A reload comes before the rules have checked it, and a game may have its own `players`.
    with suppress(AttributeError, InputError):
        for kind, player in content.get(PLAYERS, {}).items():
            given = {name: value for name, value in (player or {}).items() if value is not None}
            found[kind] = [
                defense
                for defense, names in _DURATIONS.items()
                if all(name in given and Time(given[name]) == 0 for name in names)
            ]
    return found
