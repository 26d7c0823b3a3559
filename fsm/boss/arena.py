"""What skills do to the arena, and when it is undone."""

from ...base.timing import Time
from ...channels.boss import ArenaEvent, ArenaEventReverted, PhaseChanged, SkillEnded, SkillStarted
from ...channels.core.handlers import on
from ...content.boss.skills import ArenaTrigger, Skill
from ..core.component import Component
from ..core.machine import Machine


class ArenaChange(Machine, tag="arena"):
    skill: str
    spec: ArenaTrigger

    events = [ArenaEvent, ArenaEventReverted]
    states = [
        {"name": "scheduled", "timeout": "spec.delay", "on_timeout": "fire"},
        {"name": "standing", "timeout": "duration", "on_timeout": "revert"},
        {"name": "permanent", "on_enter": "detach", "final": True},
        {"name": "reverted", "on_enter": ["announce_undoing", "detach"], "final": True},
        {"name": "dropped", "on_enter": "detach", "final": True},
    ]
    transitions = [
        {
            "trigger": "fire",
            "source": "scheduled",
            "dest": "standing",
            "conditions": "is_temporary",
            "before": "announce",
        },
        {"trigger": "fire", "source": "scheduled", "dest": "permanent", "before": "announce"},
        {"trigger": SkillEnded, "source": "scheduled", "dest": "dropped", "unless": "is_due"},
        ["revert", "standing", "reverted"],
        [PhaseChanged, "standing", "reverted", "ends_with_phase"],
    ]

    def duration(self) -> Time | None:
        return self.spec.parameters.duration or None

    def is_due(self) -> bool:
        return self.time_left() == 0

    def ends_with_phase(self) -> bool:
        return self.spec.parameters.reverts_on_phase_end

    def is_temporary(self) -> bool:
        return self.duration() is not None or self.ends_with_phase()

    def announce(self) -> None:
        self._tell(ArenaEvent)

    def announce_undoing(self) -> None:
        self._tell(ArenaEventReverted)

    def halt(self) -> None:
        if self.state == "standing":
            self.trigger("revert")

    def _tell(self, news: type[ArenaEvent | ArenaEventReverted]) -> None:
        spec = self.spec
        target, parameters = spec.target_arena_object_id or None, spec.parameters.model_dump()
        self.emit(news(self.id, spec.event_type, target, parameters, self.skill))


class Arena(Component, tag="arena_schedule"):
    changes: int = 0

    @on(SkillStarted)
    def schedule(self, event: SkillStarted) -> None:
        for spec in self.content[Skill][event.skill].arena_events:
            self.changes += 1
            self.entity.add(ArenaChange(event.skill, spec), str(self.changes))
