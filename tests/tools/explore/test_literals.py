from functools import cached_property

from msgspec import Struct

from hitstop import Schema, System, standard_game
from hitstop.channels.core.copying import copy_of
from hitstop.tools.explore.literals import literals_of


class Potion(Schema):
    section = "potions"

    strength: int = 1234

    @cached_property
    def price(self):
        return self.strength * 3


class Shop(System, tag="shop"):
    sections = [Potion]


def test_the_values_to_try_do_not_depend_on_what_the_process_has_done():
    class Unrelated(Struct):
        never_seen_before: list[int] = []

    game = standard_game().extend("shop", [Shop])
    content = game.load_content({"potions": {"tonic": {}}})
    before = literals_of(game, content)
    assert 1234 in before.numbers
    assert content[Potion]["tonic"].price not in before.numbers
    copy_of(Unrelated())
    assert literals_of(game, content) == before
