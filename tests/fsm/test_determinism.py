from hypothesis import given, settings
from hypothesis import strategies as st

from hitstop import Command, Hud, Store, Time, World, standard_game, verify
from tests.fsm.random_play import CONTENT, SPAWNS, scripts

GAME = standard_game()
fewer = settings(max_examples=settings().max_examples // 3)


def play(script, seed, between, store=None):
    """Run a script. `between` takes the world to each time, and may hand back another world."""
    world, log, now = World(GAME, CONTENT, seed=seed, store=store), [], Time()
    world.subscribe(log.append)
    for step in [*SPAWNS, *script, 3]:
        if isinstance(step, Command):
            world.send(step)
        else:
            now += step
            world = between(world, now, log) or world
    world.close()
    return log, world


def at_once(world, time, log):
    world.advance_to(time)


@fewer
@given(scripts, st.integers(), st.randoms(use_true_random=True))
def test_any_slicing_of_time_gives_one_log(script, seed, random):
    def in_slices(world, time, log):
        for flicks in sorted(random.randint(world.now.flicks, time.flicks) for _ in range(5)):
            world.advance_to(Time.from_flicks(flicks))
        while world.next_due is not None and world.next_due < time:
            world.advance_to(world.next_due)
        world.advance_to(time)

    assert play(script, seed, in_slices)[0] == play(script, seed, at_once)[0]


@fewer
@given(scripts, st.integers(), st.randoms(use_true_random=True))
def test_saving_and_restoring_at_any_instant_changes_nothing(script, seed, random):
    def through_a_snapshot(world, time, log):
        instants = [world.now.flicks, time.flicks, random.randint(world.now.flicks, time.flicks)]
        world.advance_to(Time.from_flicks(random.choice(instants)))
        restored = World.restore(GAME, saved := world.snapshot())
        assert restored.snapshot() == saved
        restored.subscribe(log.append)
        restored.advance_to(time)
        return restored

    assert play(script, seed, through_a_snapshot)[0] == play(script, seed, at_once)[0]


@fewer
@given(scripts, st.integers())
def test_what_is_stored_is_what_was_heard_and_it_verifies(script, seed):
    with Store() as store:
        log, world = play(script, seed, at_once, store)
        assert list(store.run().entries(GAME)) == log
        assert store.run().fold(Hud()).view(world.now) == Hud().fold(log).view(world.now)
        assert verify(GAME, store.run())
