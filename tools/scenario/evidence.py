"""What a run logged that tells a typo in a `match` from something that never happened."""

from collections import defaultdict
from collections.abc import Iterable

from ...channels.core.builtin import MachineStarted, Spawned, machine_tag
from ...channels.core.entry import Entry
from .expectations import Check, Reading
from .texts import texts_in


class Evidence:
    """Reads a log, and keeps only what these checks need."""

    def __init__(self, checks: Iterable[Check], entities: Iterable[str] = ()) -> None:
        """`entities` has ids that are known without the log."""
        doubts = (doubt for check in checks for each in check.readings for doubt in each.doubts)
        self._texts: dict[str, set[str]] = {doubt.field: set() for doubt in doubts}
        self._entities = set(entities)
        self._spawns: dict[str, Spawned] = {}
        self._sorts: defaultdict[str, set[str]] = defaultdict(set)
        """By entity: its section, or with none, its kind."""
        self._holders: defaultdict[str, set[str]] = defaultdict(set)
        """By machine: the sorts of entity that had it."""
        self._added_later: set[str] = set()

    def read(self, entry: Entry) -> None:
        """Take in the next entry."""
        if entry.entity:
            self._entities.add(entry.entity)
        for field, texts in self._texts.items():
            for text in filter(None, texts_in(getattr(entry, field, None))):
                texts.add(text.partition("[")[2][:-1] if field == "machine" else text)
        if isinstance(entry, Spawned):
            self._spawns[entry.entity] = entry
            self._sorts[entry.entity].add(entry.section or entry.kind)
        elif isinstance(entry, MachineStarted):
            tag = machine_tag(entry.machine)
            spawn = self._spawns.get(entry.entity)
            self._holders[tag] |= self._sorts[entry.entity]
            if not spawn or (spawn.flicks, spawn.cause) != (entry.flicks, entry.cause):
                self._added_later.add(tag)

    def typo_in(self, check: Check) -> tuple[str, str] | None:
        """Return the typo in a check and a hint, or None if the check could have matched."""
        typos = [self._typo(reading) for reading in check.readings]
        if not all(typos):
            return None
        return max(filter(None, typos), key=lambda typo: "Did you mean" in typo[1], default=None)

    def _typo(self, reading: Reading) -> tuple[str, str] | None:
        for field, text, domain in reading.doubts:
            hint = None if text in self._texts[field] else domain.objection(text, self._entities)
            if hint:
                return text, hint
        entity = reading.values.get("entity")
        sorts = self._sorts.get(entity or "")
        if sorts and reading.machines and all(self._lacks(sorts, tag) for tag in reading.machines):
            fix = "If it can get one later, name the machine too."
            return reading.machines[0], f"Others have that machine, but not {entity!r}. {fix}"
        return None

    def _lacks(self, sorts: set[str], machine: str) -> bool:
        """Say whether a machine comes only with spawning, and only to other sorts of entity."""
        holders = self._holders[machine]
        return bool(holders) and machine not in self._added_later and holders.isdisjoint(sorts)
