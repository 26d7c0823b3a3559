"""An entity's attributes and statuses together, as rules use them."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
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
from ...content.stats.statuses import Ability, Aspect, Modifier, StatusKind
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
        attribute = self.entity.get(Attribute, name)
        if attribute is None:
            raise Refusal("no_attribute", detail=f"{self.id!r} has no attribute {name!r}")
        return attribute

    @property
    def sheet(self) -> StatSheet:
        """The sheet of the entity's kind, as it is now."""
        return self.content[StatSheet].get(self.entity.kind, _NO_SHEET)

    @property
    def is_frozen(self) -> bool:
        """True while a status stops the entity's time."""
        return any(status.kind.freezes for status in self.statuses.values())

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
        tag = self.resists(status)
        if tag:
            self.emit(StatusResisted(self.id, status, tag))
            return False
        kind = self.content[StatusKind][status]
        self._reload_status(status, kind)
        removed = [other for other in self._tagged(kind.removes) if other != status]
        is_lasting = kind.duration != 0
        deferred = self._shared_maximums(removed, kind) if removed else ()
        for other in removed:
            self._end(other, "removed", deferred)
        if is_lasting:
            old = self.statuses.get(status) or Status(kind)
            new = old.with_another_stack(self._time_of(kind), source)
            self._put(status, new, deferred)
        self._count_modifiers(deferred)
        if kind.tick_on_apply or not (kind.period and is_lasting):
            self._tick(status, kind, 1, source)
        return True

    def remove(self, tag: str) -> bool:
        """End each status that has this id or tag. Return False if there is none."""
        found = self._tagged([tag])
        self._end_together(found, "removed")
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
        lacking = [(self[name], cost) for name, cost in costs.items() if not self[name].has(cost)]
        waits = [each.wait_for(each.kind.minimum + cost) for each, cost in lacking]
        if None in waits:
            raise Refusal("cost")
        if waits:
            raise Refusal("cost", -max(wait or ZERO for wait in waits))
        return True

    def can_pay(self, costs: Mapping[str, Fraction]) -> bool:
        """Say whether the entity has these amounts of attributes."""
        return all(self[name].has(cost) for name, cost in costs.items())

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
        """End the statuses, take no more, and stop regenerating. Call it when the entity dies.

        A status with `survives_death` stays.
        """
        self.is_stopped = True
        self._clear(self._ended_by_death())
        self.refresh()

    def reset(self) -> None:
        """Start again as the entity spawned. A status with `survives_death` stays."""
        self._clear(self._ended_by_death())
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
        self._clear(list(self.statuses))
        self.after(0, self.apply_innate)

    def apply_innate(self) -> None:
        """Apply the statuses of the sheet that the entity lacks."""
        missing = [name for name in self.sheet.statuses if name not in self.statuses]
        apply_statuses(self.entity, missing, None)

    def reload(self) -> None:
        """Take up new content. A status with a duration waits until it is applied again."""
        self.refresh()
        for name, status in list(self.statuses.items()):
            if status.kind.duration is None:
                self._reload_status(name, self.content[StatusKind][name])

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
            for source, stacks in Counter(status.stack_sources).items():
                self._tick(name, status.kind, stacks, source)
        elif len(status.ends) == 1:
            self._end(name, "expired")
            return
        else:
            left = status.without_first_stack()
            self.statuses[name] = left
            self.emit(StatusChanged(*self._standing(name), "expired"))
            self._take_effect(status.kind, status.stacks, left.stacks)
        self._schedule(name)

    def _put(self, name: str, status: Status, deferred: Collection[str]) -> None:
        """Start a status, or replace it with one that has been applied again."""
        old_stacks = self.stacks(name)
        self.statuses[name] = status
        kind, standing = status.kind, self._standing(name)
        event = (
            StatusChanged(*standing, "applied")
            if old_stacks
            else StatusStarted(*standing, kind.display_name or name, kind.harmful, kind.max_stacks)
        )
        with self.sim.because(self.emit(event)):
            self._take_effect(kind, old_stacks, status.stacks, deferred)
            self.cancel(self.wake, name)
            self._schedule(name)

    def _reload_status(self, name: str, kind: StatusKind) -> None:
        """If the entity has this status with old content, swap it for the new, with its stacks."""
        old = self.statuses.get(name)
        if old is None or old.kind is kind or old.kind == kind:
            return
        deferred = self._shared_maximums([name], kind)
        self._end(name, "reloaded", deferred)
        if kind.duration != 0:
            self._put(name, old.with_kind(kind, self._time_of(kind)), deferred)
        self._count_modifiers(deferred)

    def _end(self, name: str, reason: StatusEnd, deferred: Collection[str] = ()) -> None:
        status = self.statuses.pop(name)
        self.cancel(self.wake, name)
        with self.sim.because(self.emit(StatusEnded(self.id, name, reason))):
            self._take_effect(status.kind, status.stacks, 0, deferred)

    def _end_together(self, names: list[str], reason: StatusEnd) -> None:
        deferred = self._shared_maximums(names)
        for name in names:
            self._end(name, reason, deferred)
        self._count_modifiers(deferred)

    def _clear(self, names: list[str]) -> None:
        self.cancel(self.apply_innate)
        self._end_together(names, "cleared")

    def _ended_by_death(self) -> list[str]:
        return [name for name, status in self.statuses.items() if not status.kind.survives_death]

    def _shared_maximums(self, ending: list[str], *starting: StatusKind) -> list[str]:
        """Return the attributes whose maximum several of these statuses modify.

        They must change once, after all the statuses have. A dip between two would cut the value.
        """
        counts = Counter[str]()
        for kind in (*(self.statuses[name].kind for name in ending), *starting):
            modified = {each.attribute for each in kind.modifiers if each.of is Aspect.MAXIMUM}
            counts.update(sorted(modified))
        return [name for name, count in counts.items() if count > 1]

    def _count_modifiers(self, names: Iterable[str]) -> None:
        for name in names:
            attribute = self.entity.get(Attribute, name)
            if attribute:
                self._configure(attribute, attribute.kind)

    def _tick(self, name: str, kind: StatusKind, stacks: int, source: str | None) -> None:
        if not (kind.period or kind.changes or kind.damage or kind.healing or kind.duration == 0):
            return
        damage, healing = kind.damage * stacks, kind.healing * stacks
        ticked = StatusTicked(self.id, name, stacks, damage, healing, source)
        with self.sim.because(self.emit(ticked)):
            for changed, amount in kind.changes.items():
                attribute = self.entity.get(Attribute, changed)
                if attribute:
                    attribute.add(amount * stacks)

    def _take_effect(
        self, kind: StatusKind, old_stacks: int, stacks: int, deferred: Collection[str] = ()
    ) -> None:
        """Follow a change in a status's stacks. The caller sees to the `deferred` attributes."""
        if kind.time_scale != 1:
            self._rescale_time(kind.time_scale**old_stacks, kind.time_scale**stacks)
        for name in dict.fromkeys(each.attribute for each in kind.modifiers):
            attribute = self.entity.get(Attribute, name)
            if attribute and name not in deferred:
                own = [each for each in kind.modifiers if each.attribute == name]
                self._restack(attribute, own, stacks - old_stacks)

    def _rescale_time(self, old: Fraction, new: Fraction) -> None:
        if new == old:
            return
        if new != 1:
            self.entity.scale_time(new)
        if old != 1:
            self.entity.end_time_scale(old)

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
        due = status.next_due
        if due is not None:
            delay = max(due - self._time_of(status.kind), ZERO)
            self.after(delay, self.wake, name, group=timer_group(status.kind.clock))

    def _standing(self, name: str) -> tuple[str, str, int, Time | None, StatusClock, str | None]:
        status = self.statuses[name]
        left = status.ends[-1] - self._time_of(status.kind) if status.ends else None
        return self.id, name, status.stacks, left, status.kind.clock, status.source

    def _time_of(self, kind: StatusKind) -> Time:
        return self.now if kind.clock is StatusClock.WORLD else self.own_time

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


def require_costs(entity: Entity, costs: Mapping[str, Fraction]) -> bool:
    """Return True if the entity can pay, or raise `Refusal`. With no costs, it needs no stats."""
    return not costs or stats_of(entity).check_costs(costs)


def pay_costs(entity: Entity, costs: Mapping[str, Fraction]) -> None:
    """Take these amounts from the entity's attributes. With no costs, it needs no stats."""
    if costs:
        stats_of(entity).pay(costs)


def require_not_frozen(entity: Entity) -> None:
    """Refuse the running command with `blocked` while a status stops the entity's time."""
    if entity.clock.scales and StatBlock in entity and entity[StatBlock].is_frozen:
        raise Refusal("blocked")


def scaled_damage(damage: int, source: Entity | None, target: Entity) -> int:
    """Return a blow's damage after `damage_dealt` and `damage_taken`, rounded half up."""
    factors: list[Fraction] = []
    for entity, field in ((source, "damage_dealt"), (target, "damage_taken")):
        block = entity.get(StatBlock) if entity else None
        if block is None:
            continue
        for name, status in block.statuses.items():
            factor = getattr(status.kind, field)
            if factor != 1:
                factors.append(factor**status.stacks)
                target.sim.explain("x{} for {}'s status {}", factors[-1], block.id, name)
    return min(round_half_up(prod(factors, start=Fraction(damage))), LARGEST) if factors else damage
