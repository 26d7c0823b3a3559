"""An entity's attributes and statuses together, as rules use them."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from math import prod

from msgspec.structs import replace

from ...base.exact import LARGEST, round_half_up
from ...base.timing import ZERO, Time
from ...channels.core.entry import Command
from ...channels.core.handlers import checks
from ...channels.core.outcome import Refusal
from ...channels.stats import (
    STATUS_TIMERS,
    AbilityUsed,
    StatusChanged,
    StatusEnd,
    StatusEnded,
    StatusResisted,
    StatusStarted,
    StatusTicked,
    timer_group,
)
from ...content.stats.attributes import AttributeKind, StatSheet
from ...content.stats.names import StatusClock
from ...content.stats.statuses import Ability, Modifier, StatusKind
from ..core.component import Component
from ..core.entity import Entity
from .attribute import Attribute, adjusted
from .status import Status

_NO_SHEET = StatSheet.model_construct()


class StatBlock(Component, tag=STATUS_TIMERS):
    """An entity gets one as it spawns if its kind has a sheet, or else with its first status."""

    statuses: dict[str, Status] = {}
    """By id, in the order in which they started."""
    is_stopped: bool = False
    """True between `stop()` and `reset()`."""

    events = [AbilityUsed, StatusChanged, StatusEnded, StatusResisted, StatusStarted, StatusTicked]

    def __getitem__(self, name: str) -> Attribute:
        """Return an attribute. If the entity lacks it, the running command is refused."""
        if (attribute := self.entity.get(Attribute, name)) is None:
            raise Refusal("no_attribute", detail=f"{self.id!r} has no attribute {name!r}")
        return attribute

    @property
    def sheet(self) -> StatSheet:
        """The sheet of the entity's kind, as it is now."""
        return self.content[StatSheet].get(self.entity.kind, _NO_SHEET)

    def stacks(self, status: str) -> int:
        """Return how many stacks of a status the entity has."""
        return self.statuses[status].stacks if status in self.statuses else 0

    def has_tag(self, tag: str) -> bool:
        """Say whether one of the entity's statuses has this id or tag."""
        return bool(self._tagged([tag]))

    def blocks(self, command: str) -> bool:
        """Say whether a status blocks the command of this type."""
        return any(command in status.kind.blocks for status in self.statuses.values())

    def resists(self, status: str) -> str | None:
        """Return the tag by which the entity is immune to a status, or None if it is not."""
        tags = (status, *self.content[StatusKind][status].tags)
        shields = [self.sheet.immune_to, *(each.kind.immune_to for each in self.statuses.values())]
        return next((tag for shield in shields for tag in shield if tag in tags), None)

    def apply(self, status: str, source: str | None = None) -> bool:
        """Apply a status once. Return False if the entity resists it, or its stats are stopped."""
        if self.is_stopped:
            return False
        if tag := self.resists(status):
            self.emit(StatusResisted(self.id, status, tag))
            return False
        held = self.statuses.get(status) or Status(self.content[StatusKind][status])
        held, kind = replace(held, source=source), held.kind
        for other in self._tagged(kind.removes):
            if other != status:
                self._end(other, "removed")
        if is_lasting := kind.duration != 0:
            self._add_stack(status, held)
        if kind.tick_on_apply or not (kind.period and is_lasting):
            self._tick(status, held, 1)
        return True

    def remove(self, tag: str) -> bool:
        """End each status that has this id or tag. Return False if there is none."""
        for name in (found := self._tagged([tag])):
            self._end(name, "removed")
        return bool(found)

    def check(self, ability: str) -> bool:
        """Return True if the entity can use the ability now, or raise `Refusal`. It is a guard."""
        needs = self.content[Ability][ability]
        if self.is_stopped or self._tagged(needs.blocked_by):
            raise Refusal("blocked")
        if not all(map(self.has_tag, needs.requires)):
            raise Refusal("missing_tag")
        return self.check_costs(needs.costs)

    def check_costs(self, costs: Mapping[str, Fraction]) -> bool:
        """Return True if the entity can pay these amounts of attributes, or raise `Refusal`."""
        goals = [(self[name], self[name].kind.minimum + cost) for name, cost in costs.items()]
        if waits := [each.wait_for(goal) for each, goal in goals if each.value < goal]:
            raise Refusal("cost", None if None in waits else -max(w or ZERO for w in waits))
        return True

    def use(self, ability: str, target: Entity | None = None) -> None:
        """Pay for an ability and apply its statuses. It raises `Refusal` as `check` does."""
        self.check(ability)
        used = self.content[Ability][ability]
        event = AbilityUsed(self.id, ability, target.id if target else None)
        with self.sim.because(self.emit(event)):
            self.pay(used.costs)
            apply_statuses(self.entity, used.self_statuses, self.id)
            if target:
                apply_statuses(target, used.target_statuses, self.id)

    def pay(self, costs: Mapping[str, Fraction]) -> None:
        """Take these amounts from the attributes."""
        for name, cost in costs.items():
            self[name].add(-cost)

    def stop(self) -> None:
        """End every status, take no more, and stop regenerating. Call it when the entity dies."""
        self.is_stopped = True
        self._clear()
        self.refresh()

    def reset(self) -> None:
        """Start again as the entity spawned."""
        self._clear()
        self.is_stopped = False
        self.refresh()
        for attribute in self.entity.all(Attribute):
            attribute.setup()
        self.apply_innate()

    def setup(self) -> None:
        """Give the entity what its sheet lists."""
        self.refresh()
        self.apply_innate()

    def halt(self) -> None:
        """End every status. An entity that stays for the next level gets its sheet's again."""
        self._clear()
        self.after(0, self.apply_innate)

    def apply_innate(self) -> None:
        """Apply the statuses of the sheet."""
        apply_statuses(self.entity, self.sheet.statuses, None)

    def refresh(self) -> None:
        """Bring the attributes into line with the content and the statuses."""
        sheet, kinds = self.sheet, self.content[AttributeKind]
        for name in sheet.attributes:
            kind = sheet.attribute(name, kinds[name])
            attribute = self.entity.get(Attribute, name) or self.entity.add(Attribute(kind), name)
            self._configure(attribute, kind)
        for attribute in self.entity.all(Attribute):
            if attribute.key not in sheet.attributes:
                self._configure(attribute, attribute.kind)

    @checks(Command)
    def refuse_if_blocked(self, command: Command) -> None:
        """Refuse a command that a status blocks."""
        if self.statuses and self.blocks(command.type):
            raise Refusal("blocked")

    def wake(self, name: str) -> None:
        """Tick, or lose a stack. At one instant the tick comes first, so the last one counts."""
        status = self.statuses[name]
        if status.kind.period and status.next_tick and status.next_tick == status.next_due:
            # From the time that was due, as a scaled clock may have run a little past it.
            self.statuses[name] = replace(status, next_tick=status.next_tick + status.kind.period)
            self._tick(name, status, status.stacks)
        elif len(status.ends) == 1:
            self._end(name, "expired")
            return
        else:
            left = self.statuses[name] = status.without_first_stack()
            self.emit(StatusChanged(*self._standing(name), "expired"))
            self._take_effect(status.kind, status.stacks, left.stacks)
        self._schedule(name)

    def _add_stack(self, name: str, old: Status) -> None:
        new = self.statuses[name] = old.with_another_stack(self._time_of(old))
        kind, standing = old.kind, self._standing(name)
        event = (
            StatusChanged(*standing, "applied")
            if old.stacks
            else StatusStarted(*standing, kind.display_name or name, kind.harmful, kind.max_stacks)
        )
        with self.sim.because(self.emit(event)):
            self._take_effect(kind, old.stacks, new.stacks)
            self.cancel(self.wake, name)
            self._schedule(name)

    def _end(self, name: str, reason: StatusEnd) -> None:
        status = self.statuses.pop(name)
        self.cancel(self.wake, name)
        with self.sim.because(self.emit(StatusEnded(self.id, name, reason))):
            self._take_effect(status.kind, status.stacks, 0)

    def _clear(self) -> None:
        self.cancel(self.apply_innate)
        for name in list(self.statuses):
            self._end(name, "cleared")

    def _tick(self, name: str, status: Status, stacks: int) -> None:
        kind = status.kind
        if not (kind.period or kind.changes or kind.damage or kind.healing or kind.duration == 0):
            return
        damage, healing = kind.damage * stacks, kind.healing * stacks
        ticked = StatusTicked(self.id, name, stacks, damage, healing, status.source)
        with self.sim.because(self.emit(ticked)):
            for changed, amount in kind.changes.items():
                if attribute := self.entity.get(Attribute, changed):
                    attribute.add(amount * stacks)

    def _take_effect(self, kind: StatusKind, old_stacks: int, stacks: int) -> None:
        """Follow a change in a status's stacks."""
        if (scale := kind.time_scale**stacks) != (old_scale := kind.time_scale**old_stacks):
            if scale != 1:
                self.entity.scale_time(scale)
            if old_scale != 1:
                self.entity.end_time_scale(old_scale)
        for name in dict.fromkeys(each.attribute for each in kind.modifiers):
            if attribute := self.entity.get(Attribute, name):
                own = [each for each in kind.modifiers if each.attribute == name]
                self._restack(attribute, own, stacks - old_stacks)

    def _restack(self, attribute: Attribute, modifiers: list[Modifier], more: int) -> None:
        """Count only the change, unless that would divide by 0."""
        if all(each.multiply for each in modifiers):
            adjustments = adjusted(attribute.adjustments, ((each, more) for each in modifiers))
            attribute.configure(attribute.kind, adjustments, is_stopped=self.is_stopped)
        else:
            self._configure(attribute, attribute.kind)

    def _configure(self, attribute: Attribute, kind: AttributeKind) -> None:
        modifiers = (
            (modifier, status.stacks)
            for status in self.statuses.values()
            for modifier in status.kind.modifiers
            if modifier.attribute == attribute.key
        )
        attribute.configure(kind, adjusted({}, modifiers), is_stopped=self.is_stopped)

    def _schedule(self, name: str) -> None:
        status = self.statuses[name]
        if (due := status.next_due) is not None:
            delay = max(due - self._time_of(status), ZERO)
            self.after(delay, self.wake, name, group=timer_group(status.kind.clock))

    def _standing(self, name: str) -> tuple[str, str, int, Time | None, StatusClock, str | None]:
        status = self.statuses[name]
        left = status.ends[-1] - self._time_of(status) if status.ends else None
        return self.id, name, status.stacks, left, status.kind.clock, status.source

    def _time_of(self, status: Status) -> Time:
        return self.now if status.kind.clock is StatusClock.WORLD else self.own_time

    def _tagged(self, tags: Iterable[str]) -> list[str]:
        wanted = set(tags)
        held = self.statuses.items() if wanted else ()
        return [name for name, each in held if not wanted.isdisjoint((name, *each.kind.tags))]


def stats_of(entity: Entity) -> StatBlock:
    """Return the entity's `StatBlock`. In a rule, it adds one if there is none yet."""
    return entity.get(StatBlock) or entity.add(StatBlock())


def apply_statuses(target: Entity, statuses: Iterable[str], source: str | None = None) -> None:
    """Apply each of these statuses to an entity."""
    for status in statuses:
        stats_of(target).apply(status, source)


def scaled_damage(damage: int, source: Entity | None, target: Entity) -> int:
    """Return a blow's damage after `damage_dealt` and `damage_taken`, rounded half up."""
    factors: list[Fraction] = []
    for entity, field in ((source, "damage_dealt"), (target, "damage_taken")):
        if entity and (block := entity.get(StatBlock)):
            for name, status in block.statuses.items():
                if (factor := getattr(status.kind, field)) != 1:
                    factors.append(factor**status.stacks)
                    target.sim.explain("x{} for {}'s status {}", factors[-1], entity.id, name)
    return min(round_half_up(prod(factors, start=Fraction(damage))), LARGEST) if factors else damage
