"""The HUD: one row for each entity there is."""

from typing import Any

from msgspec.structs import replace

from ..base.timing import Time, TimeLike
from ..channels import actors, boss, interaction, lantern
from ..channels.core import builtin
from ..channels.core.entry import Entry
from ..channels.core.handlers import on
from .core.projection import Projection
from .core.ramp import Ramp
from .hud_rows import BossPanel, Gauge, LanternPanel, PlayerPanel, Row, Vitals


class Hud(Projection, tag="hud"):
    rows: dict[str, Row] = {}
    scores: dict[str, int] = {}

    def show(self, at: Time) -> dict[str, Any]:
        return {entity: row.show(at.flicks) for entity, row in self.rows.items()}

    def view_of(self, entity: str, at: TimeLike | None = None) -> Any:
        """Return one row of `view` without working out the rest, or None if there is none."""
        rows = {entity: self.rows[entity]} if entity in self.rows else {}
        return replace(self, rows=rows).view(at).get(entity)

    @on(builtin.Spawned)
    def add_row(self, event: builtin.Spawned) -> None:
        row = self.rows[event.entity] = Row(event.kind)
        if event.section == "players":
            row.player = PlayerPanel(score=self.scores.get(event.entity, 0))
        elif event.section == "bosses":
            row.boss = BossPanel()

    @on(builtin.Despawned)
    def drop_row(self, event: builtin.Despawned) -> None:
        del self.rows[event.entity]

    @on(builtin.Transitioned)
    def move_state(self, event: builtin.Transitioned) -> None:
        if event.entity:
            self.rows[event.entity].states[event.machine] = event.dest

    @on(builtin.MachineStarted)
    def add_state(self, event: builtin.MachineStarted) -> None:
        if event.entity:
            self.rows[event.entity].states[event.machine] = event.state

    @on(builtin.MachineStopped)
    def drop_state(self, event: builtin.MachineStopped) -> None:
        if event.entity:
            del self.rows[event.entity].states[event.machine]

    @on(builtin.TimersPaused, builtin.TimersResumed)
    def hold_clock(self, event: builtin.TimersPaused | builtin.TimersResumed) -> None:
        if event.entity:
            self.rows[event.entity].clock.apply(event)

    @on(actors.HealthSet)
    def add_vitals(self, event: actors.HealthSet) -> None:
        self.rows[event.entity].vitals = Vitals(event.name, event.health, event.max_health)

    @on(actors.Damaged, actors.Healed, actors.Revived)
    def set_health(self, event: actors.Damaged | actors.Healed | actors.Revived) -> None:
        if vitals := self.rows[event.entity].vitals:
            vitals.health = event.health

    @on(actors.SaveLoaded)
    def load_scores(self, event: actors.SaveLoaded) -> None:
        self.scores = dict(event.score)

    @on(actors.PowerGranted)
    def set_power(self, event: actors.PowerGranted) -> None:
        player = self._player(event)
        player.soul_power, player.spirit_power = event.soul_power, event.spirit_power

    @on(lantern.SoulsCollected)
    def set_score(self, event: lantern.SoulsCollected) -> None:
        self._player(event).score = self.scores[event.entity] = event.score

    @on(lantern.LanternSlotsChanged)
    def set_slots(self, event: lantern.LanternSlotsChanged) -> None:
        self._player(event).lanterns_free = event.free

    @on(lantern.LanternPlaced)
    def light_lantern(self, event: lantern.LanternPlaced) -> None:
        self.rows[event.entity].lantern = LanternPanel(event.alpha, event.light)

    @on(lantern.LanternRecalled)
    def fade_lantern(self, event: lantern.LanternRecalled) -> None:
        if panel := self.rows[event.entity].lantern:
            panel.fade = Ramp.over(1, 0, self._clock(event, "lantern"), event.fade_duration)

    @on(interaction.SelectionChanged)
    def set_prompt(self, event: interaction.SelectionChanged) -> None:
        player = self._player(event)
        player.prompt, player.prompt_position = event.prompt, event.position

    @on(interaction.InteractionStarted, interaction.InteractionEnded)
    def hide_prompt(self, event: Entry) -> None:
        self._player(event).is_interacting = isinstance(event, interaction.InteractionStarted)

    @on(interaction.NotificationShown)
    def notify(self, event: interaction.NotificationShown) -> None:
        self._player(event).notification = event.text

    @on(interaction.TurnStarted)
    def turn(self, event: interaction.TurnStarted) -> None:
        end, began = round(event.facing + event.turn, 3), self._clock(event, "facing")
        self._player(event).turn = Ramp.over(event.facing, end, began, event.duration)

    @on(boss.SkillStarted)
    def start_skill(self, event: boss.SkillStarted) -> None:
        panel = self._boss(event)
        panel.skill = event
        panel.progress = Ramp.over(0, 1, self._clock(event, "skill"), event.body_duration)

    @on(boss.SkillEnded)
    def end_skill(self, event: boss.SkillEnded) -> None:
        panel = self._boss(event)
        panel.skill = panel.progress = None

    @on(boss.HitboxActivated, boss.HitboxDeactivated)
    def switch_hitbox(self, event: boss.HitboxActivated | boss.HitboxDeactivated) -> None:
        is_on = isinstance(event, boss.HitboxActivated)
        self._boss(event).hitbox = event.pattern if is_on else None

    @on(boss.VulnerabilityOpened)
    def open_window(self, event: boss.VulnerabilityOpened) -> None:
        self._boss(event).windows[event.window] = event

    @on(boss.VulnerabilityClosed)
    def close_window(self, event: boss.VulnerabilityClosed) -> None:
        del self._boss(event).windows[event.window]

    @on(boss.StaggerStarted, boss.StaggerExtended)
    def stagger(self, event: boss.StaggerStarted | boss.StaggerExtended) -> None:
        began = self._clock(event, "stagger")
        self._boss(event).stagger = Ramp.over(event.duration.seconds, 0, began, event.duration)

    @on(boss.StaggerEnded)
    def steady(self, event: boss.StaggerEnded) -> None:
        self._boss(event).stagger = None

    @on(boss.PhaseChanged)
    def set_phase(self, event: boss.PhaseChanged) -> None:
        self._boss(event).phase = event.phase

    @on(boss.ResourceChanged)
    def set_resource(self, event: boss.ResourceChanged) -> None:
        began = self._clock(event, "resource")
        value = Ramp.at_rate(event.value, event.rate, event.max_value, began)
        self._boss(event).resources[event.resource] = Gauge(event.name, event.max_value, value)

    def _clock(self, event: Entry, group: str) -> int:
        return self.rows[event.entity].clock.read(group, event.flicks)

    def _player(self, event: Entry) -> PlayerPanel:
        row = self.rows[event.entity]
        row.player = row.player or PlayerPanel()
        return row.player

    def _boss(self, event: Entry) -> BossPanel:
        row = self.rows[event.entity]
        row.boss = row.boss or BossPanel()
        return row.boss
