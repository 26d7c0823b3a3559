"""Whatever is thrown at the three systems together, the rules' invariants hold."""

from collections import Counter

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from hitstop import Command, Hud, SaveGame, World, standard_game
from hitstop import commands as do
from tests.fsm.random_play import CONTENT, SPAWNS, moves

PAIRS = {
    "skill_started": "skill_ended",
    "hitbox_activated": "hitbox_deactivated",
    "vulnerability_opened": "vulnerability_closed",
    "stagger_started": "stagger_ended",
    "interaction_started": "interaction_ended",
}
OPENED_BY = {end: start for start, end in PAIRS.items()}
AT_REST = {"idle", "steady", "closed", "free", "ready", "block", "standing"}


class Ledger:
    """Follows the log alone."""

    def __init__(self):
        self.open, self.dead, self.reaped, self.souls = set(), set(), set(), Counter()

    def read(self, entry):
        kind, entity = entry.type, entry.entity
        key = (entity, OPENED_BY.get(kind, kind), getattr(entry, "window", None))
        if kind in PAIRS:
            assert key not in self.open, entry
            self.open.add(key)
        elif kind in OPENED_BY:
            self.open.remove(key)
        if kind in ("died", "damaged", "healed", "skill_started", "phase_changed"):
            assert entity not in self.dead, entry
        if kind == "died":
            self.dead.add(entity)
        elif kind in ("revived", "despawned"):
            assert not self.running(entity), entry
            self.dead.discard(entity)
            self.reaped.discard(entity)
        elif kind == "souls_dropped":
            assert entity in self.dead - self.reaped, entry
            self.reaped.add(entity)
            self.souls[entry.player] += entry.count
        elif kind == "souls_collected":
            self.souls[entity] -= entry.count

    def running(self, entity):
        return [key for key in self.open if key[0] == entity]


class Melee(RuleBasedStateMachine):
    @initialize(seed=st.integers(0, 99))
    def begin(self, seed):
        self.world = World(standard_game(), CONTENT, seed=seed)
        self.unread, self.ledger, self.hud, self.save = [], Ledger(), Hud(), SaveGame()
        self.world.subscribe(self.unread.append)
        self.act(SPAWNS)

    @rule(steps=moves)
    def act(self, steps):
        for step in steps:
            (self.world.send if isinstance(step, Command) else self.world.advance)(step)
        self.world.flush()
        # Here and not in subscribers, whose errors are only logged.
        for entry in self.unread:
            for read in (self.ledger.read, self.hud, self.save):
                read(entry)
        self.unread.clear()
        self.rows = self.hud.view(self.world.now)

    @invariant()
    def a_hitbox_is_on_just_while_its_skill_is_active(self):
        for row in self.rows.values():
            if "hitbox" in row:
                is_active = row["states"]["skill"] == "active" and not row["staggered"]
                assert bool(row["hitbox"]) == is_active
                assert bool(row["skill"]) == (row["states"]["skill"] != "idle")

    @invariant()
    def values_stay_in_bounds(self):
        for entity, row in self.rows.items():
            assert 0 <= row.get("health", 0) <= row.get("max_health", 0)
            assert (row.get("health") == 0) == (entity in self.ledger.dead)
            assert 0 <= row.get("lanterns_free", 0) <= 2
            for name, value in row.get("resources", {}).items():
                assert 0 <= value <= row["gauges"][name]["max_value"]

    @invariant()
    def the_dead_do_nothing(self):
        assert not any(self.ledger.running(entity) for entity in self.ledger.dead)

    @invariant()
    def no_item_is_lost_or_doubled(self):
        carried = [item for items in self.save.backpack.values() for item in items]
        assert len(set(carried)) == len(carried)
        assert len(set(self.save.collected)) == len(self.save.collected)
        if not any(key[1] == "interaction_started" for key in self.ledger.open):
            assert sorted(carried) == sorted(self.save.collected)

    def teardown(self):
        """Left alone, every machine comes to rest."""
        if not hasattr(self, "rows"):
            return
        self.act([do.Despawn("ash"), do.Move("boss", (500, 0)), do.Move("puppet", (500, 0)), 30])
        # The puppet's heat fills by itself, so a nova may have just begun.
        if self.rows.get("puppet", {}).get("skill"):
            self.act([4])
        assert {state for row in self.rows.values() for state in row["states"].values()} <= AT_REST
        assert (self.ledger.open, +self.ledger.souls, -self.ledger.souls) == (set(), {}, {})
        self.no_item_is_lost_or_doubled()


TestMelee = Melee.TestCase
TestMelee.settings = settings(stateful_step_count=60)
