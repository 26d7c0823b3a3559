"""A small hosted game, with a host of each kind."""

import threading

from hitstop import Command, Event, Game, Host, Hud, Machine, Schema, System, World, on, spawns
from hitstop.commands import Spawn
from hitstop.events import Transitioned
from hitstop.traits import Decides, Mark, Reported

CONTENT = {"walkers": {"ninja": {"speed": 10}}}


class Walker(Schema):
    section = "walkers"
    speed: int


class Dash(Command, tag="dash"):
    pass


class Touch(Command, tag="touch"):
    traits = [Reported()]
    place: float = 0


class Hurt(Event, tag="hurt"):
    traits = [Mark("bad"), Decides("blow")]


class Hero(Machine, tag="hero"):
    kind: Walker
    events = [Hurt]
    states = ["walking", {"name": "dashing", "timeout": 0.5, "on_timeout": "slow"}]
    transitions = [
        [Dash, "walking", "dashing"],
        ["slow", "dashing", "walking"],
        {"trigger": Touch, "source": "*", "dest": None, "after": "hurt"},
    ]

    def hurt(self):
        self.emit(Hurt(self.id))


class Walking(System, tag="walking"):
    sections = [Walker]
    components = [Hero]

    @spawns(Walker)
    def make(self, entity, kind):
        entity.add(Hero(kind))


class Road(Host):
    """Each second a rock lands on whoever has come less than 12 since the last one."""

    class Settings(Host.Settings):
        safe: float = 12

    def setup(self):
        self.x, self.rocks, self.dashes = 0.0, 0, 0

    def populate(self):
        self.world.send(Spawn("hero", "ninja"))

    @property
    def hero(self):
        return self.world.find("hero")[Hero]

    @on(Transitioned)
    def count(self, event):
        self.dashes += event.dest == "dashing"

    def move(self, seconds):
        self.x += seconds * self.hero.kind.speed * (3 if self.hero.state == "dashing" else 1)

    def collide(self):
        if self.world.now >= self.rocks + 1:
            self.rocks += 1
            if self.x < self.settings.safe:
                self.report(Touch("hero", self.x + self.dashes + self.random("rock")))
            self.x = 0.0


class Entangled(Road):
    """It keeps all the references that a host may."""

    hero = None

    def setup(self):
        super().setup()
        self.hud = self.world.subscribe(Hud())
        self.dashes_heard = self.world.subscribe(Tally(self), Transitioned, entity="hero")
        self.kept = {"send": self.report, "content": self.world.content, "game": self.world.game}

    def populate(self):
        super().populate()
        self.entities = {self.world.find("hero")}
        self.hero = self.world.find("hero")[Hero]


class Tally:
    def __init__(self, host):
        self.host, self.world, self.count = host, host.world, 0

    def __call__(self, entry):
        self.count += 1


class WithAsset(Road):
    def setup(self):
        super().setup()
        self.sound = threading.Lock()
        self.stream = iter([])  # Not even a copy can have this.


class WithClosure(Road):
    def setup(self):
        super().setup()
        self.subscribe(lambda entry: setattr(self, "x", self.x + 0.01))


class WithOwnSave(WithAsset):
    setups = 0

    def setup(self):
        super().setup()
        self.hud = self.subscribe(Hud())
        WithOwnSave.setups += 1

    def save(self):
        return [self.x, self.rocks, self.dashes]

    def load(self, saved):
        self.x, self.rocks, self.dashes = saved


def road_game(host):
    return Game("road", [Walking], host=host)


def play(kind, store, presses=(), content=CONTENT, until=3, settings=None):
    """Record a closed run, and return its game and the run."""
    game = road_game(kind)
    with World(game, content, store=store, seed=5) as world:
        host = kind(world, settings).start()
        for at in presses:
            host.advance_to(at)
            host.press(Dash("hero"))
        host.advance_to(until)
    return game, store.run(world.run_id)


def of_type(game, run, name):
    return [entry for entry in run.entries(game) if entry.type == name]
