"""A keyframe is the state that the game really had. It shortens the rerun of a log."""

import json
import random
import sqlite3
from contextlib import closing
from unittest.mock import patch

import pytest

from hitstop import Command, Component, Event, Game, Store, System, World, on, verify
from hitstop.channels.core.journal import Keyframe
from hitstop.commands import Attack, Despawn, PlaceLantern, ReloadContent, Spawn
from hitstop.errors import WorldError
from hitstop.fsm.core import keyframes
from hitstop.fsm.core.rebuilding import rebuild
from hitstop.fsm.core.snapshot import saving
from hitstop.fsm.core.snapshot.saving import save
from hitstop.schemas import BUNDLED
from hitstop.store import writer
from hitstop.store.history import StoredHistory, keyframe_rows
from tests.store.support import GAME, counting, streams


class Dig(Command, tag="dig"):
    seconds: float = 0


class Found(Event, tag="found"):
    count: int


def mining(wage=1, version="1"):
    class Mine(Component, tag="mine"):
        events = [Found]

        found: int = 0
        wages: int = 0
        """No entry shows it."""
        tools: list[str] = []

        def setup(self):
            self.after(0.5, self.find)
            self.after(0.7, self.pay)

        def find(self):
            self.found += 1
            self.emit(Found(self.id, self.found))
            self.emit(Found(self.id, self.found))
            self.after(0.5, self.find)

        def pay(self):
            self.wages += wage
            self.after(0.7, self.pay)

        def collapse(self):
            self.wages += 1000
            raise ZeroDivisionError

        @on(Dig)
        def dig(self, command):
            self.found += 1
            self.emit(Found(self.id, self.found))
            if command.seconds < 0:
                self.collapse()
            if command.seconds:
                self.after(command.seconds, self.collapse)

    return Game("mining", [Mine], version=version)


MINING = mining()


@pytest.fixture
def often(monkeypatch):
    monkeypatch.setattr(writer, "MIN_BYTES_BETWEEN_KEYFRAMES", 0)
    monkeypatch.setattr(writer, "LOG_BYTES_PER_KEYFRAME_BYTE", 0)


def dig(world, seconds):
    for name in "ab":
        world.find(name) or world.send(Spawn(name, "mine"))
    for _ in range(seconds // 2):
        world.send(Dig("a"))
        world.advance(2)
    return world


def mine_of(world, name="a"):
    return world.find(name)[world.game.blueprints["mine"].kind]


def from_the_beginning(game, run):
    with patch.object(StoredHistory, "keyframes", lambda *_: iter(())):
        return save(rebuild(game, run.history(game)))


def assert_is_quick_and_right(game, run):
    with counting() as counts:
        state = save(rebuild(game, run.history(game)))
    assert sum(counts) < run.summary().entries / 4
    assert state == from_the_beginning(game, run)


def test_resume_recover_restore_and_close_read_only_the_end_of_a_run(any_store, often):
    first, twin = dig(World(MINING, store=any_store), 600), dig(World(MINING), 600)
    with counting() as counts:
        world = World.resume(MINING, any_store)
        assert world.checksum() == twin.checksum()
        for _ in range(30):
            world.send(Dig("b", 1))
        with pytest.raises(ZeroDivisionError):
            world.advance(2)
        world.recover()
        restored = World.restore(MINING, world.snapshot(), store=any_store)
        again = World.resume(MINING, any_store, restored.run_id)
        world.close()
    assert sum(counts) < first.seq * 0.6
    assert again.checksum() == world.checksum()
    dig(again, 100)
    assert_is_quick_and_right(MINING, any_store.run())
    assert verify(MINING, any_store.run())


@pytest.mark.parametrize("interval", [0, "1f", 7])
def test_a_fight_of_the_shipped_game_is_rebuilt_from_its_keyframes(store, often, interval):
    world, pick = World(GAME, BUNDLED, store=store, commit_interval=interval), random.Random(2)
    world.send(Spawn("hero", "keeper"))
    for turn in range(400):
        if turn % 50 == 0:
            world.send(Despawn("boss"))
            world.send(Spawn("boss", "ash_warden", (2, 0)))
        if turn == 200:
            world.send(ReloadContent(content={"patterns": {"x": PATTERN}}))
        world.send(Attack("hero", "boss", pick.randint(1, 9)))
        world.send(PlaceLantern("hero", "spirit_lantern", f"lantern{turn}"))
        world.advance(pick.randint(1, 120) / 60)
    world.flush()
    assert_is_quick_and_right(GAME, store.run())


PATTERN = {"damage": 1, "active_duration": 1, "windup_duration": 1}


def test_patched_rules_carry_on_from_the_state_that_the_game_had(store, often):
    dig(World(MINING, store=store), 200)
    patched = mining(wage=3, version="2")
    had = World.restore(MINING, next(store.run().history(patched).keyframes()).data)
    paydays = 200 // 0.7 - had.now.seconds // 0.7
    assert mine_of(had).wages > 200
    assert mine_of(World.resume(patched, store)).wages == mine_of(had).wages + 3 * paydays


@pytest.mark.parametrize("which", [0, 1])
@pytest.mark.parametrize("harm", ["bytes", "type", "no snapshot", "time"])
def test_a_keyframe_that_is_damaged_or_wrong_changes_nothing(tmp_path, often, which, harm):
    path = tmp_path / "s.db"
    with Store(path) as store:
        right = dig(World(MINING, store=store), 200).checksum()
        history = store.run().history(MINING)
        seq, data = list(history.keyframes())[which]
        snapshot = json.loads(data)
        snapshot["flicks"] += 10**10 * (harm == "time")
        data = b"[]" if harm == "no snapshot" else json.dumps(snapshot).encode()
        row = history._seal_keyframe(Keyframe(seq, data))
        with closing(sqlite3.connect(path)) as sql, sql:
            sql.execute(
                "UPDATE stored_events SET state = ? "
                "WHERE originator_id = ? AND originator_version = ?",
                [{"bytes": row.state[:-9], "type": 5}.get(harm, row.state), row.originator_id, seq],
            )
        assert World.resume(MINING, store).checksum() == right
        with Store() as backup:
            assert backup.copy(store.run())


def test_verify_reads_no_keyframe(store, often):
    dig(World(MINING, store=store), 100)
    with patch.object(StoredHistory, "keyframes") as asked:
        assert verify(MINING, store.run())
    assert not asked.called


@pytest.mark.parametrize("seconds", [2, 100])
def test_a_run_that_was_restored_under_other_rules_resumes_as_it_was(store, often, seconds):
    saved = dig(World(mining(wage=9), store=store), 10).snapshot()
    world = dig(World.restore(MINING, saved, store=store), seconds)
    assert World.resume(MINING, store).checksum() == world.checksum()


def test_a_world_that_a_snapshot_would_change_gets_no_keyframe(store, often):
    class Share(System, tag="share"):
        @on(Dig)
        def share(self, command):
            first, second = self.sim.all(MINING.blueprints["mine"].kind)
            second.tools = first.tools

    game = MINING.extend("sharing", [Share])
    dig(World(game, store=store), 100)
    world = World.resume(game, store)
    assert mine_of(world, "a").tools is mine_of(world, "b").tools


def test_a_frame_saves_only_a_few_components(store, often):
    world = World(GAME, BUNDLED, store=store)
    for number in range(5):
        world.send(Spawn(f"boss{number}", "ash_warden"))
    world.advance(19.9)
    with patch.object(saving, "_component", wraps=saving._component) as saved:
        for _ in range(200):
            before = saved.call_count
            world.advance("1f")
            assert saved.call_count - before <= keyframes.COMPONENTS_IN_A_FRAME
    assert next(store.run().history(GAME).keyframes())


def test_they_are_a_small_part_of_a_store(store):
    world = World(GAME, BUNDLED, store=store)
    for number in range(8):
        world.send(Spawn(f"boss{number}", "ash_warden"))
    for _ in range(4000):
        world.advance(0.1)
    chain = store.run().chain
    log = sum(len(row.state) for page in chain.pages(chain.header_row) for row in page)
    sizes = [len(row.state) for row in keyframe_rows(chain, None, 1000)]
    assert 0 < sum(sizes[1:]) < log / 14


def test_a_copy_takes_them_along_and_a_delete_removes_them(address, store, often):
    world = World(MINING, store=store)
    with Store(address, lock_timeout=20) as backup:
        for _ in range(2):
            dig(world, 200)
            backup.copy(store.run())
            assert_is_quick_and_right(MINING, backup.run())
        assert keyframe_rows(backup.run().chain, None, 99) == keyframe_rows(
            store.run().chain, None, 99
        )
        dig(World.resume(MINING, backup), 100)
        backup.delete(world.run_id)
    assert streams(address) == set()


def test_a_new_field_that_the_rules_fill_in_does_not_stop_a_resume(store):
    def game_with(event, *values):
        class Rules(System, tag="rules"):
            events = [event]

            @on(Spawn)
            def report(self, command):
                self.emit(event(command.entity, *values))

        return MINING.extend("mining", [Rules])

    class Old(Event, tag="opened"):
        depth: int

    class New(Event, tag="opened"):
        depth: int
        ore: str = ""

    dig(World(game_with(Old, 3), store=store), 2)
    with pytest.raises(WorldError, match="part from the log"):
        World.resume(game_with(New, 4, "tin"), store)
    assert World.resume(game_with(New, 3, "tin"), store).send(Spawn("c", "mine"))
