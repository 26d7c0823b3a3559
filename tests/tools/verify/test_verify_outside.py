"""`verify` on rules that keep state outside their world."""

import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from textwrap import indent

import pytest

from hitstop import Store, World, load_scenario, standard_game, verify
from hitstop.fsm.core.rerun import Rerun
from hitstop.tools.verify import hash_seeds
from hitstop.tools.verify.draws import DrawWatch
from tests.support import CASES

APP = """
import functools, itertools, logging, math, random, time
from hitstop import Event, Game, System, WorldCommand, on
{outside}

class Open(WorldCommand, tag="open"):
    pass

class Dropped(Event, tag="dropped"):
    gold: int

class Chest(System, tag="chest"):
    opened: int = 0
    events = [Dropped]
    count = 0
    own = random.Random(1) if "own" in {body!r} else None

    def gold(self, seen=[]):
{indented}

    @on(Open)
    def drop(self, command):
        self.opened += 1
        self.emit(Dropped("", self.gold()))

game = Game("loot", [Chest])
"""
BUMP = "N = 0\ndef bump():\n    global N\n    N += 1\n    return N"
SLOTS = "class Tally:\n    __slots__ = ['n']\nT = Tally()\nT.n = 0"
CLOSURE = (
    "def make(n=0):\n    def f():\n        nonlocal n\n        return (n := n + 1)\n    return f"
)


def imported(folder):
    names = {"__name__": "loot_app"}
    exec((folder / "loot_app.py").read_text(), names)
    return names


def record(folder, outside, body, runs=1):
    """Store runs, each as by a new process, and return the last one's game."""
    text = APP.format(outside=outside, body=body, indented=indent(body, " " * 8))
    (folder / "loot_app.py").write_text(text)
    with Store(folder / "loot.db") as store:
        for _ in range(runs):
            app = imported(folder)
            with World(app["game"], store=store) as world:
                for _ in range(20):
                    world.send(app["Open"]())
    return app["game"]


def statuses(folder, outside, body):
    """Return the verdicts in the process that recorded the run, and as in a new one."""
    used = record(folder, outside, body)
    with Store(folder / "loot.db") as store:
        first = verify(used, store.run()).status
        return first, verify(imported(folder)["game"], store.run()).status


@pytest.mark.parametrize(
    ("outside", "body"),
    [
        ("random.seed(1)", "return random.randint(1, 1000)"),
        ("random.seed(1)", "return int(random.random() < 1e-9)"),
        ("from random import random as draw", "return int(draw() < 1e-9)"),
        ("", "import random as r\nreturn int(r.random() < 1e-9)"),
        ("R = {'loot': random.Random(1)}", "return R['loot'].randint(1, 6)"),
        ("", "return int(self.own.random() < 1e-9)"),
        ("", "if self.opened == 1: random.seed(1)\nreturn random.randint(1, 1000)"),
        (BUMP, "return bump()"),
        (BUMP, "return bump() % 2"),
        ("", "type(self).count += 1\nreturn self.count"),
        ("", "Chest.count = 1 if self.opened == 1 else Chest.count + 1\nreturn Chest.count"),
        ("", "seen.append(1)\nreturn len(seen)"),
        ("IDS = itertools.count()", "return next(IDS)"),
        ("IDS = itertools.cycle([1, 2]).__next__", "return IDS()"),
        ("IDS = (n for n in range(999))", "return next(IDS)"),
        (SLOTS, "T.n += 1\nreturn T.n"),
        (f"{CLOSURE}\nbump = functools.partial(make())", "return bump()"),
        ("", "globals()['n'] = globals().get('n', 0) + 1\nreturn globals()['n']"),
        ("", "return time.perf_counter_ns()"),
        ("R = random.SystemRandom()", "return R.getrandbits(50)"),
    ],
)
def test_outside_state_is_caught(tmp_path, outside, body):
    assert statuses(tmp_path, outside, body) == ("nondeterministic",) * 2


@pytest.mark.parametrize(
    ("outside", "body"),
    [
        ("TABLE = {'a': [1, 2]}", "return TABLE['a'][self.opened % 2] + math.floor(0.5)"),
        ("", "return random.Random(self.opened).randint(1, 1000)"),
        ("CACHE = {}", "return CACHE.setdefault(self.opened, self.opened**2)"),
        ("square = functools.cache(lambda n: n * n)", "return square(self.opened)"),
        ("LOG = logging.getLogger('loot')", "LOG.debug('opened')\nreturn 1"),
        (BUMP, "bump()\nreturn 1"),
    ],
)
def test_harmless_outside_state_passes(tmp_path, outside, body):
    assert statuses(tmp_path, outside, body) == ("verified",) * 2


def test_the_message_says_where_the_rules_draw(tmp_path):
    body = "return random.choice([1])"
    game = record(tmp_path, "", body)
    line = (tmp_path / "loot_app.py").read_text().splitlines().index(" " * 8 + body) + 1
    with Store(tmp_path / "loot.db") as store:
        assert f"at <string>:{line}," in verify(game, store.run()).message


def test_a_generator_in_the_games_module_is_watched(tmp_path, monkeypatch):
    record(tmp_path, "R = random.Random(1)", "return int(R.random() < 1e-9)")
    monkeypatch.syspath_prepend(tmp_path)
    game = __import__("loot_app").game
    with Store(tmp_path / "loot.db") as store:
        status = verify(game, store.run()).status
    del sys.modules["loot_app"]
    assert status == "nondeterministic"


@pytest.fixture
def importable(tmp_path, monkeypatch):
    """Gives a function that records a run with a module that other processes can import."""

    def record_and_verify(outside, body, patch=lambda app: None):
        record(tmp_path, outside, body)
        monkeypatch.syspath_prepend(tmp_path)
        app = __import__("loot_app")
        patch(app)
        with Store() as store:
            with World(app.game, store=store) as world:
                world.send(app.Open())
            return verify(app.game, store.run())

    yield record_and_verify
    del sys.modules["loot_app"]


def test_rules_that_depend_on_the_order_of_a_set_are_caught_in_one_process(importable):
    verdict = importable("", "return len(next(iter({'x' * n for n in range(1, 30)})))")
    assert (verdict.status, verdict.difference.field) == ("nondeterministic", "gold")
    assert "PYTHONHASHSEED=" in verdict.message


def test_a_sorted_set_passes(importable, monkeypatch):
    monkeypatch.setattr(hash_seeds, "SEEDS", [(1, 2)])
    verdict = importable("", "return len(sorted({'x' * n for n in range(1, 30)})[0])")
    assert verdict.message.endswith("a rerun repeats them")


def test_code_that_was_patched_here_is_not_blamed_on_its_sets(importable, monkeypatch):
    monkeypatch.setattr(hash_seeds, "SEEDS", [(1,)])
    verdict = importable("N = {1}", "return len(N)", lambda app: app.N.add(2))
    assert verdict
    assert "not tested: a new process has other rules" in verdict.message


@pytest.mark.parametrize(
    ("outside", "body", "has_sets"),
    [
        ("", "return len({1: 2})", False),
        ("", "return len({self.opened, 1})", True),
        ("", "return len({1: 2}.keys() & {1: 3})", True),
        ("", "return hash(1)", True),
        ("TABLE = {'a': [{1}]}", "return len(TABLE)", True),
        ("class Bag:\n    def __init__(self): self.all = set()", "return Bag() and 1", True),
        ("def count(): return len(set())", "return count()", True),
    ],
)
def test_a_verdict_says_if_sets_could_not_be_tested(tmp_path, outside, body, has_sets):
    game = record(tmp_path, outside, body)
    with Store(tmp_path / "loot.db") as store:
        verdict = verify(game, store.run())
    assert (verdict.status, "was not tested" in verdict.message) == ("verified", has_sets)


def test_a_draw_by_another_thread_is_not_blamed_on_the_rules(tmp_path):
    game = record(tmp_path, "", "return 1")
    watch = DrawWatch(game.listed)
    with ThreadPoolExecutor() as other, Store(tmp_path / "loot.db") as store:
        other.submit(random.random).result()
        run = store.run()
        assert watch.find(lambda: Rerun(game, run.setup).follow(run.entries(game))) is None


def test_changed_rules_are_not_called_nondeterministic(tmp_path):
    record(tmp_path, "", "time.time()\nreturn 1")
    other = tmp_path / "other"
    other.mkdir()
    with Store(tmp_path / "loot.db") as store:
        verdict = verify(record(other, "", "time.time()\nreturn 2"), store.run())
    assert (verdict.status, verdict.difference) == ("changed", ("gold", 1, 2))


@pytest.mark.parametrize("path", sorted(CASES.glob("*-*.yaml")), ids=lambda path: path.stem)
def test_the_shipped_rules_keep_no_outside_state(store, path, monkeypatch):
    game = standard_game()
    run = load_scenario(game, path).play(store).run
    monkeypatch.setattr("hitstop.base.packages.OWN_PACKAGE", "another")
    assert verify(game, run)


@pytest.mark.parametrize(
    "command",
    [
        "hitstop verify --all --workers 2 --store loot.db --app loot_app:game",
        "pytest loot.db --hitstop-app loot_app:game --tb=short -rN",
    ],
)
def test_workers_and_the_pytest_plugin_catch_every_run(tmp_path, command):
    record(tmp_path, "random.seed(1)", "return random.randint(1, 1000)", runs=3)
    done = subprocess.run(
        [sys.executable, "-m", *command.split()],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stdout.count("not deterministic")) == (1, 3), done.stdout
