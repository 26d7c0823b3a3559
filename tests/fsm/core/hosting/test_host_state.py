"""A host is state. The truth is a run that was never saved, copied or cut off."""

import json
from random import Random
from threading import Lock

import pytest

from hitstop import Bot, Host, Store, Time, World, verify, why
from hitstop.commands import ReloadContent, Spawn
from hitstop.errors import DeclarationError, InputError, WorldError
from hitstop.fsm.core import keyframes
from hitstop.fsm.core.hosting import keeper
from hitstop.fsm.core.hosting.catching_up import hosted_origin, replay
from tests.fsm.core.test_damaged_saves import editable
from tests.hosts import (
    CONTENT,
    Dash,
    Entangled,
    Hero,
    Hurt,
    Road,
    Touch,
    WithAsset,
    WithClosure,
    WithOwnSave,
    of_type,
    play,
    road_game,
)

SAVEABLE = [Road, Entangled, WithOwnSave]
EVERY = [*SAVEABLE, WithAsset, WithClosure]
PRESSES = [0.3, 2.113, 3.9]


def begin(kind, store=None, until=2.113):
    host = kind(World(road_game(kind), CONTENT, store=store, seed=5), {"safe": 13}).start()
    return go_on(host, until)


def go_on(host, until=6):
    for at in PRESSES:
        if host.world.now < at <= until:
            host.advance_to(at)
            host.press(Dash("hero"))
    host.advance_to(until)
    return host


def state_of(host):
    hud = host.hud.view() if hasattr(host, "hud") else None
    return host.x, host.dashes, hud, host.world.seq, host.world.partial_checksum()


@pytest.mark.parametrize("kind", SAVEABLE)
@pytest.mark.parametrize("at", [0, 0.507, 2.113])
def test_a_restored_or_copied_world_brings_its_host_along(kind, at):
    first = begin(kind, until=at)
    world = first.world
    restored = World.restore(world.game, world.snapshot())
    again = World.restore(world.game, restored.snapshot())
    others = [restored, again, world.copy()]
    assert {each.checksum() for each in others} == {world.checksum()}
    truth = state_of(go_on(begin(kind)))
    for host in (*map(kind, others), first.copy(), first):
        assert state_of(go_on(host)) == truth


def test_what_a_host_refers_to_is_of_its_own_world():
    world = begin(Entangled).world
    host = Entangled(World.restore(world.game, world.snapshot()))
    assert host.entities == {host.world.find("hero")}
    assert host.hero is host.world.find("hero")[Hero]
    assert host.kept["send"] == host.report
    assert (host.dashes_heard.host, host.dashes_heard.world) == (host, host.world)
    assert go_on(host).dashes_heard.count == go_on(begin(Entangled)).dashes_heard.count > 6


def test_the_checksum_covers_the_host():
    host = begin(Road)
    before = host.world.checksum()
    host.x += 1
    assert host.world.checksum() != before


@pytest.mark.parametrize("kind", EVERY)
@pytest.mark.parametrize("has_keyframes", [False, True])
def test_a_resumed_host_carries_on_exactly(kind, has_keyframes, store, monkeypatch):
    if has_keyframes:
        monkeypatch.setattr(keyframes, "FIRST", Time(0.7).flicks)
        monkeypatch.setattr(keyframes, "MIN_INTERVAL", Time(0.7).flicks)
        monkeypatch.setattr(keyframes, "TIMERS_IN_A_HOSTED_SECOND", 10**6)
    game = begin(kind, store).world.game
    assert any(store.run().history(game).keyframes()) is has_keyframes
    world = World.resume(game, store)
    heard = []
    world.subscribe(heard.append)
    resumed_at = world.seq
    assert state_of(go_on(kind(world))) == state_of(go_on(begin(kind)))
    assert heard == list(store.run().entries(game, after=resumed_at))
    assert verify(game, store.run())


def test_after_a_quiet_time_a_rerun_starts_near_its_end(store):
    game, run = play(Road, store, [300], until=301, settings={"safe": 0})
    [dash] = of_type(game, run, "dash")
    history = run.history(game)
    assert 230 < hosted_origin(game, history, dash.seq).now < 300
    assert hosted_origin(game, history, dash.seq, Time(100).flicks).now == 0


class CutOff(BaseException):
    pass


def test_a_host_that_was_cut_off_within_an_update_finishes_it(store, monkeypatch):
    def cut_off(host):
        if host.world.now == 1:
            raise CutOff

    def start(store=None):
        host = Road(World(road_game(Road), CONTENT, store=store), {"safe": 99}).start()
        replay(host, Time(0.5).flicks, Dash("hero"))
        return host

    with monkeypatch.context() as patch:
        patch.setattr(Road, "collide", cut_off)
        with pytest.raises(CutOff):
            start(store).advance_to(2)
    game = road_game(Road)
    assert not of_type(game, store.run(), "hurt")
    resumed = Road(World.resume(game, store))
    assert [each.time for each in of_type(game, store.run(), "hurt")] == [1]
    assert state_of(go_on(resumed)) == state_of(go_on(start()))


def test_a_host_resumes_after_a_rule_has_raised(store, monkeypatch):
    with monkeypatch.context() as patch:
        host = begin(Road, store, until=0.2)
        patch.setattr(host.world.find("hero")[Hero].__class__, "emit", None)
        with pytest.raises(TypeError):
            go_on(host)
    resumed = Road(World.resume(road_game(Road), store))
    assert resumed.world.now == 2
    assert state_of(go_on(resumed))[:2] == state_of(go_on(begin(Road)))[:2]


def test_a_changed_host_is_not_resumed(store, monkeypatch):
    world = World.resume(begin(Road, store).world.game, store)
    before = world.checksum()
    monkeypatch.setattr(Road, "move", lambda host, seconds: None)
    with pytest.raises(WorldError, match=r"Road .* part from the log at seq \d"):
        Road(world)
    assert (world.checksum(), world.run_id) == (before, store.run().id)


def test_a_subscriber_can_save_in_the_middle_of_an_update():
    class Answering(Road):
        def setup(self):
            super().setup()
            self.subscribe(self.answer, Dash)

        def answer(self, _):
            self.report(Touch("hero"))

    host = begin(Answering, until=1.4)
    saves = []
    host.world.subscribe(lambda _: saves.append(host.world.snapshot()))
    replay(host, Time(1.5).flicks, Dash("hero"))  # It ends as a rock lands.
    host.advance_to(2)
    assert len(saves) > 5
    for saved in saves:
        loaded = Answering(World.restore(host.world.game, saved))
        loaded.advance_to(2)
        assert state_of(loaded) == state_of(host)


def test_a_host_hears_what_came_between_the_restore_and_itself():
    world = begin(Road, until=1.2).world
    restored = World.restore(world.game, world.snapshot())
    restored.send(ReloadContent(content={"walkers": {"ninja": {"speed": 1}}}))
    restored.send(Dash("hero"))
    restored.flush()
    assert Road(World.restore(world.game, restored.snapshot())).dashes == Road(restored).dashes == 2


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (
            lambda _: [Lock()],
            r"Road.kept holds a lock.* save\(\)",
        ),
        (lambda _: Random(1), r"Road.kept holds a Random.* self.random\(stream\)"),
        (lambda _: print, "Road.kept holds a builtin_function"),
        (lambda host: host.world.copy().find("hero"), "Road.kept holds a Entity.* id"),
    ],
)
def test_a_snapshot_says_which_attribute_cannot_be_saved(value, message):
    host = begin(Road)
    host.kept = value(host)
    with pytest.raises(DeclarationError, match=message):
        host.world.snapshot()
    for world in (host.world, host.world.copy()):
        with pytest.raises(DeclarationError, match=message):
            world.checksum()


@pytest.mark.parametrize("kind", [WithAsset, WithClosure])
def test_a_host_that_cannot_be_saved_is_copied_by_playing_again(kind):
    host = begin(kind)
    assert state_of(go_on(host.copy().copy())) == state_of(go_on(host))
    host.x += 1
    with pytest.raises(DeclarationError, match="gave no copy"):
        host.copy()


def test_a_host_keeps_few_inputs_while_it_can_be_saved(monkeypatch):
    class Armed(Road):
        def collide(self):
            super().collide()
            self.sword = print if self.world.now > 5 else None

    monkeypatch.setattr(keeper, "INPUTS_KEPT", 3)
    host = go_on(begin(Armed))
    assert len(host.world.seat.past.inputs) == 1
    assert state_of(host.copy()) == state_of(host)


@pytest.mark.parametrize("kind", EVERY)
def test_why_is_right_with_any_host(kind, store):
    game, run = play(kind, store, [2.1])
    WithOwnSave.setups = 0
    [span] = why(game, run, of_type(game, run, "hurt")[1].seq).answer.timings[0].spans
    assert WithOwnSave.setups <= 1
    for at, is_hit in ((span.until - Time.from_flicks(1), False), (span.until, True)):
        _, again = play(kind, Store(), [at])
        assert any(each.time == 2 for each in again.entries(game) if type(each) is Hurt) == is_hit


class WithTheSameNames(Road):
    """A host of release 0.2.0 could use any name that the base class lacked."""

    __slots__ = ("x",)

    def setup(self):
        super().setup()
        self.random = lambda stream: 0

    def save(self, path):
        raise NotImplementedError

    def replay(self):
        raise NotImplementedError


def test_a_host_may_have_slots_and_names_of_its_own(store):
    class Slotted(Road):
        __slots__ = ("x",)

    for kind in (Slotted, WithTheSameNames):
        host = begin(kind)
        assert state_of(go_on(host.copy())) == state_of(go_on(host))
        assert verify(*play(kind, store, PRESSES[:2]))


def test_a_host_can_look_ahead_but_not_save_within_an_update():
    class Seer(Road):
        def collide(self):
            assert self.copy().x == self.x
            with pytest.raises(DeclarationError, match="from within"):
                self.world.snapshot()

    assert begin(Seer, until=0.05).x > 0


def test_a_host_that_keeps_its_bot_is_copied_with_it():
    host = Road(World(road_game(Road), CONTENT))
    host.bot = Bot(host)
    twin = host.start(host.bot).copy()
    assert (twin.bot.host, twin.bot.world) == (twin, twin.world)


def test_a_snapshot_with_no_host_takes_it_from_the_store(store, monkeypatch):
    world = begin(Road, store).world
    saved = json.dumps(json.loads(world.snapshot()) | {"host": None, "digest": None}).encode()
    truth = state_of(begin(Road))
    assert state_of(Road(World.restore(world.game, saved, store=store))) == truth
    monkeypatch.setattr(Road, "move", lambda host, seconds: None)
    assert Road(World.restore(world.game, saved, store=store)).dashes == 2


def test_a_saved_host_that_no_longer_fits_is_refused():
    world = begin(Entangled).world
    saved = editable(world.snapshot()).replace(b"Tally", b"Gone")
    with pytest.raises(InputError, match=r"does not fit Entangled: .*Gone"):
        Entangled(World.restore(world.game, saved))


def test_a_step_comes_once_a_frame_whatever_timers_fall_between():
    class Stepper(Host):
        def setup(self):
            self.steps = self.moves = 0

        def populate(self):
            self.world.send(Spawn("hero", "ninja"))

        def move(self, seconds):
            self.moves += 1

        def move_one_step(self):
            self.steps += 1

    host = Stepper(World(road_game(Stepper), CONTENT)).start()
    replay(host, Time(0.123).flicks, Dash("hero"))
    host.advance_to(1)
    assert (host.steps, host.moves) == (60, 61)


def test_a_hosts_random_numbers_follow_from_the_seed_and_the_stream():
    def draws(seed, *streams):
        host = Road(World(road_game(Road), CONTENT, seed=seed))
        return [host.random(stream) for stream in streams]

    assert draws(1, "a", "b", "a")[::2] == draws(1, "a", "a") != draws(2, "a", "a")
    assert len(set(draws(1, "a", "b", "a"))) == 3
