"""A game whose commands run any function inside a step, for testing the engine from within."""

from hitstop import Command, Component, Event, Game, System, World, on
from hitstop.commands import Spawn


class Do(Command, tag="do"):
    number: int


class Said(Event, tag="said"):
    word: str


class Talker(Component, tag="talker"):
    events = [Said]

    def say(self, word):
        self.emit(Said(self.id, word))

    def chain(self, word):
        self.say(word)
        self.after(0, self.say, f"{word} at once")

    def fail(self):
        self.say("half")
        raise ZeroDivisionError("boom")

    def spin(self):
        self.after(0, self.spin)


class Probe:
    def __init__(self, *parts, store=None, **options):
        deeds = self.deeds = []

        class Doer(System, tag="doer"):
            @on(Do)
            def do(self, command):
                deeds[command.number](self.sim.entity(command.entity))

        self.game = Game("probe", [Doer, Talker, *parts])
        self.world = World(self.game, store=store, **options)
        self.log = []
        self.world.subscribe(self.log.append)
        self.world.send(Spawn("e", "talker"))

    def do(self, deed, entity="e"):
        self.deeds.append(deed)
        return self.world.send(Do(entity, len(self.deeds) - 1))

    def after(self, delay, action, *args, entity="e", **options):
        self.do(lambda e: e[Talker].after(delay, action, *args, **options), entity)

    def heard(self, until=None):
        self.world.advance_to(self.world.now if until is None else until)
        return [(entry.time, entry.word) for entry in self.log if isinstance(entry, Said)]
