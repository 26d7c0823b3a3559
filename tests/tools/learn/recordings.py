"""Plays the example games with jittered presses, and records them as another engine would."""

import io
import json
from bisect import bisect_left
from itertools import accumulate
from random import Random

from examples import action, platformer
from hitstop import Time, World, standard_game
from hitstop.channels.core.entry import is_command, is_input
from hitstop.commands import Spawn
from hitstop.events import MachineStarted, Transitioned
from hitstop.tools.learn.learn import cases_of, learn_from
from hitstop.tools.learn.timings import timings_in
from hitstop.tools.observe.importing import import_lines

GAME = standard_game()
SECOND = Time(1).flicks
SLASH = {"windup": "30f", "active": "1f", "recovery": "24f", "damage": 1, "hit_stop": 0}
FIGHTERS = {
    "fighters": {
        "duellist": {"health": 9999, "dodge_time": "12f", "combo": [SLASH | {"active": "20f"}] * 2},
        "ogre": {"health": 9999, "combo": [SLASH | {"active": "6f"}]},
    }
}
FOX = {"jump_time": 0.6, "coyote_time": 0.2, "fall_time": 0.8, "coins_dropped": 1}
RUNNERS = {"runners": {"fox": FOX}}


def coyote_jump(random):
    yield 0, platformer.LeaveLedge("hero")
    yield random.uniform(0.01, 0.4), platformer.Jump("hero")


def dodge(random):
    yield -0.54, action.Swing("ogre")
    yield 0, action.BladeTouches("ogre", "hero")
    yield random.uniform(-0.35, 0.1), action.Dodge("hero")


def buffered_jump(random):
    yield -random.uniform(0.7, 0.9), action.LeaveGround("hero")
    yield 0, action.Land("hero")
    yield random.uniform(-0.25, 0), action.Jump("hero")


def combo(random):
    yield -50 / 60, action.Swing("hero")
    yield random.uniform(-0.3, 0.3), action.Swing("hero")


DRILLS = {
    coyote_jump: (platformer.game, RUNNERS, {"hero": "fox"}),
    dodge: (action.game, FIGHTERS, {"hero": "duellist", "ogre": "ogre"}),
    buffered_jump: (action.game, FIGHTERS, {"hero": "duellist"}),
    combo: (action.game, FIGHTERS, {"hero": "duellist"}),
}


def frame_flicks(rate, seconds, random):
    if rate == "uneven":
        gaps = (random.uniform(1 / 90, 1 / 40) for _ in range(65 * seconds))
        return [round(each * SECOND) for each in accumulate(gaps)]
    return range(0, seconds * SECOND, SECOND // rate)


def play(store, drill, rate, seed, rounds=120):
    """Return the run with rules, and its lines. An engine sees each entry at its next frame."""
    game, content, cast = DRILLS[drill]
    random = Random(seed)
    flicks = frame_flicks(rate, 5 * rounds + 10, random)
    world = World(game, game.load_content(content), store=store, commit_interval=60)
    for entity, kind in cast.items():
        world.send(Spawn(entity, kind))
    for start in accumulate(random.uniform(3.5, 5) for _ in range(rounds)):
        # In one round of eight, the player does not press.
        steps = list(drill(random))[: -1 if random.random() < 1 / 8 else None]
        base = flicks[bisect_left(flicks, start * SECOND)]
        for offset, command in sorted(steps, key=lambda step: step[0]):
            frame = bisect_left(flicks, base + offset * SECOND - 100)
            world.advance_to(Time.from_flicks(flicks[frame]))
            world.send(command)
    world.advance(3)
    world.close()
    run = store.run(world.run_id)
    lines = []
    for entry in run.entries(game):
        frame = bisect_left(flicks, entry.flicks)
        line = {"t": round(flicks[frame] / SECOND, 4), "frame": frame + 1, "entity": entry.entity}
        if isinstance(entry, MachineStarted):
            state = {"machine": entry.machine, "state": entry.state, "kind": cast[entry.entity]}
            lines.append(line | state)
        elif isinstance(entry, Transitioned) and not entry.internal:
            lines.append(line | {"machine": entry.machine, "state": entry.dest})
        elif type(entry).__module__.startswith("examples"):
            if is_input(entry) and entry.entity == "hero":
                lines.append(line | {"input": entry.type})
            elif not is_command(entry):
                lines.append(line | {"type": entry.type.title()})
    return run, lines


def shuffled(lines, seed):
    """Move each input to any frame of the recording."""
    random, last = Random(seed), lines[-1]
    times = [(line["t"], line["frame"]) for line in lines]
    moved = []
    for line in lines:
        if "input" in line:
            # Near what happens, as that is where a false window could be found.
            t, frame = random.choice(times)
            shift = random.randint(-20, 20)
            t = round(max(t + shift * last["t"] / (last["frame"] - 1), 0), 4)
            line = line | {"t": t, "frame": max(frame + shift, 1)}
        moved.append(line)
    return sorted(moved, key=lambda line: line["t"])


def imported(store, lines):
    text = "\n".join(map(json.dumps, lines))
    import_lines(GAME, store, io.BufferedReader(io.BytesIO(text.encode())), "lines")
    return store.run()


def at_60_hz(rows):
    lines = [{"t": frame / 60, "entity": who, key: name} for frame, who, key, name in rows]
    return sorted(lines, key=lambda line: line["t"])


def timings_file(folder, *runs):
    cases, file = cases_of(GAME, runs), folder / "timings.yaml"
    file.write_text(timings_in(cases, learn_from(cases).windows).text(), encoding="utf-8")
    return file


def parries(seed=0, *, blows=80, early=9, windup=36, fps=60, dropped=(), boss="boss", hero="hero"):
    """Return the lines of a fight in which a parry up to `early` frames before Active holds."""
    random, lines, frame = Random(seed), [], 0

    def add(at, entity, **fields):
        lines.append({"t": round(at / fps, 4), "frame": at + 1, "entity": entity, **fields})

    add(0, boss, state="Idle", kind="boss")
    add(0, hero, state="Ready", kind="hero")
    for blow in range(blows):
        frame += random.randint(60, 120)
        active = frame + windup
        offset = -early // 2 if blow in dropped else random.randint(-early - 8, 6)
        is_pressed = blow in dropped or random.random() > 0.1
        if is_pressed:
            add(active + offset, hero, input="parry", blow=blow)
            add(active + offset, hero, state="Guard")
            add(active + offset + 20, hero, state="Ready")
        add(frame, boss, state="Windup")
        add(frame + 5, boss, type="Whoosh")
        add(active, boss, state="Active")
        holds = is_pressed and -early <= offset <= 0 and blow not in dropped
        add(active, hero, type="OnParried" if holds else "OnHurt")
        add(active + 12, boss, state="Recovery")
        frame = active + 42
        add(frame, boss, state="Idle")
    return sorted(lines, key=lambda line: line["t"])
