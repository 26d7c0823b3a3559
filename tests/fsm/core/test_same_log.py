"""Buffers, scales, pauses and tied timers give one log, however the world is driven."""

from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from hitstop import (
    Command,
    Event,
    Game,
    Machine,
    Schema,
    Store,
    System,
    Time,
    World,
    on,
    spawns,
    verify,
)
from hitstop.commands import Despawn, Spawn


class Swing(Command, tag="swing"):
    notes: list[int] = []


class Slow(Command, tag="slow"):
    factor: Fraction
    frames: int | None
    group: str


class Freeze(Command, tag="freeze"):
    frames: int | None


class Thaw(Command, tag="thaw"):
    pass


class Spark(Event, tag="spark"):
    roll: int


class Brawler(Machine, tag="brawler"):
    notes: list[int] = []
    heat: float = 0

    events = [Spark]
    states = [
        "idle",
        {
            "name": "attack",
            "initial": "windup",
            "timeout": "13f",
            "on_timeout": "finish",
            "children": [{"name": "windup", "timeout": "5f", "on_timeout": "release"}, "active"],
        },
    ]
    transitions = [
        {
            "trigger": Swing,
            "source": "idle",
            "dest": "attack",
            "conditions": "is_cool",
            "after": "note",
        },
        ["release", "attack.windup", "attack.active"],
        ["finish", "attack", "idle"],
    ]
    buffers = {Swing: "8f"}

    def is_cool(self):
        return self.own_time.frames % 4 < 2

    def note(self, command):
        self.notes += command.notes
        self.heat += 1
        self.after(Time("1f") * self.entity.roll("delay", 0, 7), self.spark, in_state=True)
        self.after("9f", self.spark, group="sparks")

    def spark(self):
        self.emit(Spark(self.id, self.entity.roll("spark", 1, 99)))

    @on(Slow)
    def slow(self, command):
        self.entity.scale_time(
            command.factor, command.frames and f"{command.frames}f", command.group
        )

    @on(Freeze)
    def freeze(self, command):
        self.entity.pause(duration=command.frames and f"{command.frames}f")

    @on(Thaw)
    def thaw(self, command):
        self.entity.resume()
        self.entity.end_time_scale(Fraction(1, 11))


GAME = Game("brawl", [Brawler])
pick = st.sampled_from
who, frames = pick("ab"), pick([None, 0, 3, 7, 20])
swings = st.builds(Swing, who, st.lists(st.integers(0, 9), max_size=2))
waits = pick([Time("1f"), Time("3f"), Time("5f"), Time(0.0123)])
others = st.one_of(
    st.builds(
        Slow, who, pick([Fraction(1, 11), Fraction(3, 2)]), frames, pick(["*", "sparks", "brawler"])
    ),
    st.builds(Freeze, who, frames),
    st.builds(Thaw, who),
    st.builds(Despawn, who),
    st.builds(Spawn, who, st.just("brawler")),
)
scripts = st.lists(
    pick([swings, waits, waits, others]).flatmap(lambda each: each), min_size=10, max_size=40
)
fewer = settings(max_examples=settings().max_examples // 2)


def play(script, between=lambda world, time: None, store=None):
    """`between` may advance the world part of the way, and hand back another to go on with."""
    world, log, checksums = World(GAME, store=store), [], []
    world.subscribe(log.append)
    for step in [Spawn("a", "brawler"), Spawn("b", "brawler"), *script, Time(1)]:
        if isinstance(step, Command):
            world.send(step)
            continue
        time = world.now + step
        other = between(world, time)
        if other:
            world.unsubscribe(log.append)
            # Whatever the old world goes on to do must not touch the new one.
            world.send(Swing("a", [7]))
            world.advance(1)
            world = other
            world.subscribe(log.append)
        world.advance_to(time)
        checksums.append(world.checksum())
    return log, checksums


def part_way(world, time, random):
    world.advance_to(Time.from_flicks(random.randint(world.now.flicks, time.flicks)))


@fewer
@given(scripts, st.randoms(use_true_random=True))
def test_at_any_frame_rate(script, random):
    assert play(script, lambda world, time: part_way(world, time, random)) == play(script)


@fewer
@given(scripts, st.randoms(use_true_random=True))
def test_through_a_snapshot_at_any_instant(script, random):
    def restored(world, time):
        part_way(world, time, random)
        return World.restore(GAME, world.snapshot())

    assert play(script, restored) == play(script)


@fewer
@given(scripts, st.randoms(use_true_random=True))
def test_through_a_copy_at_any_instant_even_with_entries_not_yet_heard(script, random):
    def copied(world, time):
        if random.random() < 0.5:
            part_way(world, time, random)
        return world.copy()

    assert play(script, copied) == play(script)


@fewer
@given(scripts)
def test_in_a_rerun_with_a_snapshot_at_every_step(script):
    with Store() as store:
        play(script, store=store)
        assert verify(GAME, store.run(), stress=True)


def checksum_after(*commands):
    world = World(GAME)
    for command in (Spawn("a", "brawler"), *commands):
        world.send(command)
    return world.checksum()


def test_a_checksum_tells_states_apart_but_not_the_ways_to_them():
    ways = [(), (Swing("ghost"),), (Freeze("a", None), Thaw("a"))]
    assert len({checksum_after(*commands) for commands in ways}) == 1
    states = [
        (),
        (Swing("a"),),
        (Swing("a", [1]),),
        (Swing("a"), Swing("a")),
        (Freeze("a", None),),
        (Freeze("a", 3),),
        (Freeze("a", 4),),
        (Slow("a", Fraction(2), None, "*"),),
        (Spawn("b", "brawler"),),
    ]
    assert len({checksum_after(*commands) for commands in states}) == len(states)


def test_a_checksum_tells_apart_content_whose_order_changes_the_luck():
    class Chest(Schema):
        section = "chests"
        odds: dict[str, int]

    class Chests(System, tag="chests"):
        sections = [Chest]

        @spawns(Chest)
        def fill(self, entity, chest):
            picks.add(entity.choose("loot", chest.odds))

    game, checksums, picks = Game("loot", [Chests]), set(), set()
    for odds in ({"gem": 1, "coin": 1}, {"coin": 1, "gem": 1}):
        world = World(game, {"chests": {"oak": {"odds": odds}}}, seed=1)
        assert World.restore(game, world.snapshot()).checksum() == world.checksum()
        checksums.add(world.checksum())
        world.send(Spawn("a", "oak"))
    assert len(checksums) == len(picks) == 2


def test_a_checksum_is_the_same_on_every_machine():
    assert (
        checksum_after(Swing("a", [1]), Slow("a", Fraction(1, 3), 5, "*"))
        == "40aa1f4ddb416f426c2706bd38baeb2a"
    )
