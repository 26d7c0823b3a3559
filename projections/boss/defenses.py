"""Each blow that came near a defence, and by how much the timing held or missed."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, Self

from ...base.errors import InputError
from ...base.timing import Time
from ...channels.actors import Attack, Damaged, Died
from ...channels.boss.arena import ProjectileFired
from ...channels.boss.player import (
    BUTTON_OF,
    AttackContact,
    AttackReleased,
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
from ...channels.stats import StatusStarted
from ...content.actors.names import PLAYERS
from ...content.boss.choices import Tag
from ..core.explainer import Explainer
from ..core.report import ReportSection, ReportTable
from .attempt import Attempt, Result, tallies
from .stance import NEAR, ReportedBlow, SkillTags, Stance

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
    attacks: dict[str, SkillTags] = {}
    """By player or enemy, its latest attack."""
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
        skill = self.skills.get(event.entity)
        if skill:
            self.skills[event.entity] = SkillTags(skill.name, skill.tags, event.tags)

    @on(ProjectileFired)
    def on_projectile_fired(self, event: ProjectileFired) -> None:
        skill = self.skills.get(event.entity)
        if skill:
            self.skills[event.projectile] = skill

    @on(Despawned)
    def on_despawned(self, event: Despawned) -> None:
        self.skills.pop(event.entity, None)
        self.attacks.pop(event.entity, None)
        self.stances.pop(event.entity, None)

    @on(Strike)
    def on_strike(self, strike: Strike) -> None:
        self.blow = ReportedBlow(strike, self.skills.get(strike.projectile or strike.entity))

    @on(AttackReleased)
    def on_attack_released(self, event: AttackReleased) -> None:
        tags = (Tag.PARRYABLE,) if event.tags is None else event.tags
        self.attacks[event.entity] = SkillTags(event.attack, tags)

    @on(Attack, AttackContact)
    def on_attack(self, attack: Attack | AttackContact) -> None:
        """An attack meets a defence as a strike does."""
        strike = Strike(attack.entity, attack.target, seq=attack.seq, flicks=attack.flicks)
        if isinstance(attack, Attack):
            self.blow = ReportedBlow(strike, SkillTags(attack.skill or "the attack", attack.tags))
        else:
            self.blow = ReportedBlow(strike, self.attacks.get(attack.entity))

    @on(Transitioned)
    def on_transitioned(self, event: Transitioned) -> None:
        if event.machine == "player_attack":
            self._stance(event.entity).is_attacking = event.dest != "ready"
        elif event.machine == "defense":
            stance = self._stance(event.entity)
            if stance.follow(event):
                # A late press is judged before its defence turns out to last for no time.
                self._judge_late_press(stance)

    @on(StatusStarted)
    def on_status_started(self, event: StatusStarted) -> None:
        blow = self.stances[event.entity].undefended if event.entity in self.stances else None
        if blow and event.cause == blow.strike.seq:
            blow.has_given_status = True

    @on(TriggerBuffered)
    def on_buffered(self, event: TriggerBuffered) -> None:
        stance = self.stances.get(event.entity)
        press = stance.take_press(event) if stance else None
        if stance and press:
            stance.waiting[press.seq] = press
            if event.reason == "cost":
                stance.denied = (press, event.reason)

    @on(Refused)
    def on_refused(self, event: Refused) -> None:
        stance = self.stances.get(event.entity)
        press = stance.take_press(event) if stance else None
        if stance is None or press is None:
            return
        if event.reason in ("cost", "blocked") and press.defense != "none":
            stance.denied = (press, event.reason)
        elif event.margin is not None and press.defense != "none":
            stance.refused = (press, event.margin)
            return
        is_in_hit_stun = (
            event.reason == "blocked" and stance.missed and stance.missed.has_given_status
        )
        if event.reason not in ("busy", "dead") and not is_in_hit_stun:
            # The press was not late, as an earlier one would have been refused too.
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
        last = self.attempts[-1] if self.attempts else None
        was_avoided = last and last.outcome == "avoided" and last.player == event.entity
        if last and was_avoided and last.strike == event.cause:
            last.chip_damage = event.amount
        if not blow or event.cause != blow.strike.seq or blow.strike.defense is Defense.NONE:
            return
        stance = self._stance(event.entity)
        # While the player attacks or recovers, a new press is refused however it is timed.
        if stance.is_attacking:
            stance.undefended = None
            return
        is_ready = stance.state == "ready"
        lapsed = stance.lapsed
        stance.undefended = blow if is_ready else None
        if is_ready and stance.denied and event.time - stance.denied[0].time <= NEAR:
            press, reason = stance.denied
            self._add(blow, press.defense, "refused", reason, press, None)
            stance.undefended = None
            return
        if is_ready and stance.refused and event.time - stance.refused[0].time <= NEAR:
            press, margin = stance.refused
            self._add(blow, press.defense, "busy", "busy", press, margin)
        elif lapsed and event.time - lapsed.time <= NEAR:
            button, margin = BUTTON_OF[lapsed.source], lapsed.time - event.time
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
        flaw = None if outcome in ("avoided", "failed") else self._flaw(blow, defense)
        if flaw:
            outcome, guard, margin = "failed", flaw, None
        attempt = Attempt(
            strike.seq, strike.time, strike.target, strike.entity, str(defense), outcome,
            str(guard), margin, press.seq if press else None, skill,
        )  # fmt: skip
        place = bisect_left(self.attempts, strike.seq, key=lambda each: each.strike)
        end = bisect_right(self.attempts, strike.seq, place, key=lambda each: each.strike)
        self.attempts[place:end] = [attempt]

    def _flaw(self, blow: ReportedBlow, button: str) -> str | None:
        flaw = defense_flaw(_AT_ITS_BEST[button], blow.skill.blow_tags) if blow.skill else None
        if flaw:
            return flaw
        state = "perfect_parry" if button == "parry" and blow.needs_perfect else button
        stance = self._stance(blow.strike.target)
        known = self.instant.get(stance.kind)
        is_instant = stance.is_instant.get(state) if known is None else state in known
        return "no_duration" if is_instant else None

    def _judge_late_press(self, stance: Stance) -> None:
        """With a press on either side of the blow, the nearer was meant for it."""
        blow, press = stance.missed, stance.asked
        if blow is None or press is None:
            return
        late = press.time - blow.strike.time
        if late <= blow.nearest:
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
