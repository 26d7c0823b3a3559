"""A headless host and a bot for the action game, which is all that `fork` and `simulate` need.

In this folder: hitstop simulate --app action_ring:game --sweep bot.reaction=0.2,0.3,0.4
"""

from pathlib import Path

import action
from action import BladeTouches, Dodge, Fighter, Swing

from hitstop import Bot, Command, Host, Time, on
from hitstop.commands import HostInput, Spawn
from hitstop.events import Transitioned


class Ring(Host):
    """A hero and an ogre on a line. The ogre walks up, and swings when it is in reach."""

    class Settings(Host.Settings):
        reach: float = 1.5
        speed: float = 3

    default_content = Path(__file__).with_suffix(".yaml")

    @classmethod
    def is_input(cls, command: Command) -> bool:
        return super().is_input(command) and command.entity != "ogre"

    def setup(self) -> None:
        self.gap = 6.0
        self.steering = 0.0

    def populate(self) -> None:
        self.world.send(Spawn("hero", "duellist"))
        self.world.send(Spawn("ogre", "ogre"))

    def fighter(self, name: str) -> Fighter:
        return self.world.find(name)[Fighter]

    @on(HostInput)
    def steer(self, press: HostInput) -> None:
        self.steering = press.values[0]

    def move(self, seconds: float) -> None:
        for name, pace in (("hero", self.steering), ("ogre", 0.5)):
            if self.fighter(name).state == "idle":
                self.gap = max(self.gap - pace * self.settings.speed * seconds, 0)

    def collide(self) -> None:
        if self.gap > self.settings.reach:
            return
        for name, target in (("hero", "ogre"), ("ogre", "hero")):
            if self.fighter(name).state == "active" and not self.fighter(name).has_hit:
                self.report(BladeTouches(name, target))
        if self.fighter("ogre").state == "idle":
            self.report(Swing("ogre"))


class Dodger(Bot):
    """Dodges when it notices a windup, and swings once in each of the ogre's recoveries."""

    class Settings(Bot.Settings):
        reaction: Time = Time(0.25)

    def setup(self) -> None:
        self.press(HostInput("hero", "steer", (1,)))

    @on(Transitioned)
    def watch(self, event: Transitioned) -> None:
        if event.entity == "ogre" and event.dest in ("windup", "recovery"):
            delay = self.settings.reaction * (0.5 + self.random(event.dest))
            self.press(Dodge("hero") if event.dest == "windup" else Swing("hero"), after=delay)

    def ending(self) -> str | None:
        states = {self.host.fighter(name).state: name for name in ("hero", "ogre")}
        return {"ogre": "win", "hero": "loss"}.get(states.get("down"))

    def stats(self) -> dict[str, dict[str, float]]:
        return {"health_left": {name: self.host.fighter(name).health for name in ("hero", "ogre")}}


game = action.game.extend("action", host=Ring, bot=Dodger)
