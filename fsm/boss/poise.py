"""Decides whether poise damage breaks the running skill."""

from ...channels.boss import SkillStarted
from ...channels.core.handlers import on
from ..core.component import Component
from .executor import Executor


class Poise(Component, tag="poise"):
    taken: int = 0

    @on(SkillStarted)
    def refill(self, event: SkillStarted) -> None:
        self.taken = 0

    def wear(self, poise_damage: int) -> None:
        executor = self.entity[Executor]
        if not poise_damage or (cast := executor.cast) is None:
            return
        window = cast.skill.poise_window
        if window and window.start <= executor.own_time - cast.began < window.end:
            self.taken += poise_damage
            if window.poise is None or self.taken < window.poise:
                return
        executor.stop("poise_broken")
