"""The seam of hosts and bots, on the shipped game and on the action example."""

from importlib import import_module
from random import Random

import pytest

from hitstop import (
    Bot,
    Command,
    Game,
    Host,
    Store,
    Time,
    World,
    diff,
    fork,
    on,
    standard_game,
    verify,
    when_it_works,
    why,
)
from hitstop.commands import Attack, Defend, HostInput, Interact, ReloadContent, Spawn
from hitstop.errors import DeclarationError, InputError
from hitstop.events import Spawned
from hitstop.fsm.core import keyframes
from hitstop.fsm.core.hosting.catching_up import hosted_origin, replay
from hitstop.systems import Health
from hitstop.tools.playback.changes import with_changes
from hitstop.tools.playback.tuning import Tuning
from hitstop.tools.simulate.fight import fight
from hitstop.tools.why import experiment
from tests.support import ROOT

SECONDS = 7


class Shipped:
    game = standard_game()
    settings = {"props": True, "step": "1f", "report_interval": 0}

    def input(self, dice):
        direction = (dice.choice((-1, 0, 1, 1, 1)), dice.choice((-1, 0, 0, 1)))
        buttons = [HostInput("hero", name) for name in ("attack", "heavy_attack", "lantern")]
        defenses = [Defend("hero", name) for name in ("parry", "dodge")]
        steering = HostInput("hero", "steer", direction)
        return dice.choice([steering, steering, Interact("hero"), *buttons, *defenses])

    def changes(self, dice):
        return {
            "patterns.*.windup_duration": dice.choice((0.45, 0.8)),
            "patterns.embers.projectile_speed": dice.choice((2, 20)),
            "patterns.slam.aoe_radius": dice.choice((0.5, 6)),
        }


class Action:
    settings = {}

    def __init__(self):
        self.module, self.game = import_module("action"), import_module("action_ring").game

    def input(self, dice):
        steering = HostInput("hero", "steer", (dice.choice((-1, 1, 1)),))
        return dice.choice([steering, self.module.Swing("hero"), self.module.Dodge("hero")])

    def changes(self, dice):
        return {"fighters.*.combo.*.windup": dice.choice(("9f", "27f"))}


@pytest.fixture(params=[Shipped, Action])
def case(request, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    return request.param()


def content_of(game, changes):
    return with_changes(game.load_content(game.host.default_content).data(), changes)


def inputs_of(case, dice):
    frames = sorted(dice.sample(range(SECONDS * 60), 40))
    # Half of them fall between two updates.
    return [(Time(f"{n}f") + dice.choice((0, 0.003)), case.input(dice)) for n in frames]


def play(case, store, inputs, changes, seed, frame=SECONDS, end=SECONDS):
    """Drive the host by hand, with no tool between."""
    with World(case.game, content_of(case.game, changes), store=store, seed=seed) as world:
        host = case.game.host(world, case.settings).start()
        for time, command in [*inputs, (Time(end), None)]:
            while world.now + frame < time:
                host.advance(frame)
            host.advance_to(time)
            if command:
                host.press(command)
    return store.run()


def log(run, game):
    return [entry for entry in run.entries(game) if entry.type != "start_host"]


@pytest.mark.parametrize("seed", range(4))
def test_a_fork_with_a_host_equals_a_fresh_run_of_the_same_inputs(case, seed):
    dice, game = Random(seed), case.game
    inputs, changes = inputs_of(case, dice), case.changes(dice)
    with Store() as store:
        run = play(case, store, inputs, {}, seed, frame=dice.choice((0.011, 0.3)))
        forked = fork(game, run, store, changes)
        fresh = play(case, store, inputs, changes, seed)
        assert log(forked.run, game) == log(fresh, game) != log(run, game)
        assert (forked.played_by, forked.assumed_from, forked.lost) == ("host", None, [])
        assert log(fork(game, run, store).run, game) == log(run, game)
        assert verify(game, forked.run)


def is_harm(entry):
    return entry.entity == "hero" and entry.type in ("damaged", "hurt")


def presses_in(case, entries, inputs):
    commands = [e for e in entries if isinstance(e, Command) and case.game.host.is_input(e)]
    return commands[-len(inputs) :]


def test_each_edge_that_why_gives_holds_in_a_fresh_run_with_the_host(case, store):
    game, inputs, edges = case.game, inputs_of(case, Random(2)), 0
    run = play(case, store, inputs, {}, 0)
    recorded = log(run, game)
    presses = presses_in(case, recorded, inputs)
    places = {press.seq: place for place, press in enumerate(presses)}
    harms = [entry for entry in recorded if is_harm(entry)]
    refusals = [entry for entry in recorded if entry.type == "refused" and entry.cause in places]

    def happens_again(entry, place, time):
        lines = sorted((time if at == place else t, at) for at, (t, _) in enumerate(inputs))
        end = min(entry.time + 1.5, Time(SECONDS))
        lines = [line for line in lines if line[0] <= end]
        sent = [(t, inputs[at][1]) for t, at in lines]
        fresh = log(play(case, store, sent, {}, 0, end=end), game)
        if is_harm(entry):
            alike = (e for e in fresh if is_harm(e) and source_of(e) == source_of(entry))
            return any(abs(e.time - entry.time) < 0.5 for e in alike)
        logged = dict(zip((at for _, at in lines), presses_in(case, fresh, sent), strict=True))
        return any(
            e.type == "refused" and e.cause == logged[places[entry.cause]].seq for e in fresh
        )

    for entry in [*harms[:1], *refusals[:1]]:
        answer = why(game, run, entry.seq).answer
        assert not answer.assumes_reports
        for timing in answer.timings:
            for time, works in sides_of_edges(timing):
                assert happens_again(entry, places[timing.input.seq], time) != works
                edges += 1
    assert edges >= 2


@pytest.mark.parametrize("trouble", ["too slow", "changed"])
def test_without_its_host_why_says_so_and_still_moves_only_a_players_inputs(
    case, store, monkeypatch, trouble
):
    game = case.game
    run = play(case, store, inputs_of(case, Random(2)), {}, 0)
    if trouble == "too slow":
        monkeypatch.setattr(experiment, "WORK_OF_A_BODY", 10**6)
    else:
        monkeypatch.setattr(game.host, "collide", lambda host: None)
    recorded = log(run, game)
    harms = [*filter(is_harm, recorded)][:2]
    answers = [why(game, run, entry.seq, within=0.2).answer for entry in harms]
    moved = [timing.input for answer in answers for timing in answer.timings]
    assert moved
    assert all(game.host.is_input(each) and each.type != "host_input" for each in moved)
    assert all(answer.assumes_reports for answer in answers if answer.timings)


def test_why_uses_the_host_late_in_a_run_and_keyframes_change_no_answer(case, store, monkeypatch):
    def answers():
        run = play(case, store, inputs_of(case, Random(2)), {}, 0)
        seqs = [e.seq for e in log(run, game) if is_harm(e) or e.type == "refused"][-2:]
        found = [why(game, run, seq, within=0.1).answer for seq in seqs]
        assert all(answer.timings and not answer.assumes_reports for answer in found)
        origin = hosted_origin(game, run.history(game), seqs[0])
        return [answer.timings for answer in found], origin.now

    game = case.game
    from_the_start, origin = answers()
    assert origin == 0
    monkeypatch.setattr(keyframes, "MIN_INTERVAL", Time(0.5).flicks)
    monkeypatch.setattr(keyframes, "FIRST", 0)
    monkeypatch.setattr(keyframes, "TIMERS_IN_A_HOSTED_SECOND", 10**6)
    from_keyframes, origin = answers()
    assert origin > 0
    assert from_keyframes == from_the_start


def test_a_live_host_is_asked_about_a_press_that_it_ignored():
    world, entries = World(Shipped.game, content_of(Shipped.game, {})), []
    host = Shipped.game.host(world, {"player": "keeper", "boss": "ash_warden"}).start()
    host.press(HostInput("hero", "steer", (1, 0)))
    earlier = host.copy()
    world.subscribe(entries.append)
    host.advance(0.2)
    swing = host.press(HostInput("hero", "attack"))
    [(start, _)] = when_it_works(earlier, entries, swing.seq, within=2).timings[0].spans
    for time, lands in ((start - Time.from_flicks(1), False), (start, True)):
        again, attacks = earlier.copy(), []
        again.world.subscribe(attacks.append, Attack)
        again.advance_to(time)
        again.press(HostInput("hero", "attack"))
        assert bool(attacks) == lands


def source_of(entry):
    return entry.details().get("source")


def sides_of_edges(timing):
    flick = Time.from_flicks(1)
    # Here a timing that trades the entry for another failure counts too.
    spans = [*timing.spans, *(trade.span for trade in timing.trades)]
    for time in {edge - nudge for span in spans for edge in span for nudge in (0, flick)}:
        if timing.tried.start <= time < timing.tried.until:
            yield time, any(start <= time < until for start, until in spans)


def test_a_fork_part_way_equals_a_run_with_that_reload(case):
    dice, game = Random(9), case.game
    inputs, changes = inputs_of(case, dice), case.changes(dice)
    old, new = (game.load_content(content_of(game, each)) for each in ({}, changes))
    reload = (Time(2.501), ReloadContent(content=new.changes_from(old)))
    with Store() as store:
        forked = fork(game, play(case, store, inputs, {}, 0), store, changes, at=2.501).run
        fresh = play(case, store, sorted([reload, *inputs], key=lambda each: each[0]), {}, 0)
        assert log(forked, game) == log(fresh, game)


@pytest.mark.parametrize("seed", range(3))
def test_a_fork_of_a_bot_fight_equals_a_fresh_fight(case, seed):
    def fought(changes):
        tuning = Tuning.for_bot(game, None).changed(game, {"bot.time_limit": 15} | changes)
        return store.run(fight(game, tuning, seed, store).run)

    game, changes = case.game, case.changes(Random(seed)) | {"bot.reaction": 0.35}
    with Store() as store:
        run = fought({})
        forked = fork(game, run, store, changes)
        assert list(forked.run.entries(game)) == list(fought(changes).entries(game))
        found = diff(game, run, forked.run)
        assert (forked.played_by, found.assumed_from) == ("bot", None)
        assert found.content["bot.reaction"] == (0.25, 0.35)


def test_a_bot_fight_forked_part_way_shares_the_past_and_keeps_the_reload(case):
    game, changes = case.game, case.changes(Random(0))
    with Store() as store:
        tuning = Tuning.for_bot(game, None).changed(game, {"bot.time_limit": 8})
        run = store.run(fight(game, tuning, 0, store).run)
        forked = fork(game, run, store, changes, at=3.01).run
        assert list(forked.entries(game, until=3)) == list(run.entries(game, until=3))
        assert log(fork(game, forked, store).run, game) == log(forked, game) != log(run, game)
        with pytest.raises(InputError, match="whole run"):
            fork(game, run, store, {"bot.reaction": 1}, at=3)


def test_without_its_host_a_hosted_run_is_forked_from_the_recording(case):
    game = case.game
    bare = Game(game.name, game.listed)
    bare.host = bare.bot = None
    with Store() as store:
        run = play(case, store, inputs_of(case, Random(0)), {}, 0)
        forked = fork(bare, run, store, case.changes(Random(0)))
        assert (forked.played_by, forked.assumed_from) == ("recording", 0)
        assert fork(game, forked.run, store).played_by == "recording"


def test_a_copy_of_a_host_goes_on_alone_and_alike(case):
    inputs = inputs_of(case, Random(2))
    host = case.game.host(World(case.game, content_of(case.game, {})), case.settings).start()

    def go_on(each, part):
        for time, command in part:
            each.advance_to(time)
            each.press(command)
        return each.world.checksum()

    halfway = go_on(host, inputs[:20])
    twin = host.copy()
    ahead = go_on(twin, inputs[20:])
    assert host.world.checksum() == halfway
    assert go_on(host, inputs[20:]) == ahead


def test_a_restored_or_resumed_host_goes_on_as_the_first_does(case, store):
    game, inputs = case.game, inputs_of(case, Random(3))
    world = World(game, content_of(game, {}), store=store)
    host = game.host(world, case.settings).start()
    for time, command in inputs[:20]:
        replay(host, time.flicks, command)
    restored = game.host(World.restore(game, world.snapshot()))
    resumed = game.host(World.resume(game, store))
    ends = set()
    for each in (host.copy(), restored, resumed):
        assert each.world.checksum() == world.checksum()
        for time, command in inputs[20:]:
            replay(each, time.flicks, command)
        ends.add((each.world.seq, each.world.checksum()))
    assert len(ends) == 1


@pytest.mark.filterwarnings("error")
def test_what_a_host_keeps_of_its_world_is_the_copys_own_in_a_copy():
    game = standard_game()
    host = game.host(World(game, content_of(game, {})))
    host.start(game.bot(host))
    hero = host.world.find("hero")
    host.kept = [hero, hero[Health]]
    twin = host.copy()
    assert twin.kept[0] is twin.world.find("hero") is not hero
    assert twin.kept[1] is twin.kept[0][Health]


def test_inputs_and_reports_cannot_be_mixed_up():
    game = standard_game()
    arena = game.host(World(game, content_of(game, {}))).start()
    with pytest.raises(InputError, match="attack is no input"):
        arena.press(Attack("hero", "boss", 1))
    with pytest.raises(DeclarationError, match="would take for an input"):
        arena.report(Defend("hero", "parry"))
    with pytest.raises(InputError, match="new world"):
        arena.start()


def test_an_error_in_a_bots_handler_stops_the_fight():
    class Stage(Host):
        def populate(self):
            self.world.send(Spawn("hero", "keeper"))

    class Broken(Bot):
        @on(Spawned)
        def look(self, event):
            raise LookupError("a typo")

    game = standard_game().extend("broken", host=Stage, bot=Broken)
    with pytest.raises(LookupError, match="a typo"):
        fight(game, Tuning.for_bot(game, content_of(standard_game(), {})).changed(game, {}), 0)
