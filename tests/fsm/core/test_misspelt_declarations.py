"""A declaration that is nearly right raises. A constant of the game's own does not."""

import pytest
from pydantic import AnyUrl, BaseModel

from hitstop import Event, Game, Machine, Schema, System, spawns
from hitstop.errors import DeclarationError

TABLE = {"states": ["idle"], "transitions": [["jump", "idle", "idle"]]}


def game(base, **members):
    return Game("game", [type(base)("Hero", (base,), members, tag="hero")])


@pytest.mark.parametrize(
    ("members", "complaint"),
    [
        ({**TABLE, "buffer": {"jump": "8f"}}, "Did you mean 'buffers'"),
        ({**TABLE, "refusal": {"jump": "busy"}}, "Did you mean 'refusals'"),
        ({**TABLE, "buffers_keep": "latest"}, "Did you mean 'buffer_keeps'"),
        ({**TABLE, "schema_verison": 2}, "Did you mean 'schema_version'"),
        ({"states": ["idle"], "transition": TABLE["transitions"]}, "Did you mean 'transitions'"),
    ],
)
def test_a_machines_typo_is_named(members, complaint):
    with pytest.raises(DeclarationError, match=complaint):
        game(Machine, **members)


def test_constants_with_similar_names_are_the_games_own():
    constants = {"buffer": 8, "buffer_sizes": {"jump": 1}, "initials": "JD", "transition": [1]}
    assert "hero" in game(Machine, **TABLE, **constants).blueprints


def test_a_field_cannot_take_the_name_of_a_systems_list():
    with pytest.raises(DeclarationError, match=r"Hero\.rules: System uses that name"):
        game(System, __annotations__={"rules": list[str]}, rules=[])


def test_added_later_names_fields():
    class Found(Event, tag="found"):
        worth: int | None = None
        added_later = ("wroth",)

    with pytest.raises(DeclarationError, match="no field 'wroth'"):
        game(System, events=[Found])


def test_a_schema_may_hold_other_classes_that_cannot_change():
    class Size(BaseModel, frozen=True):
        width: int

    class Path(BaseModel, frozen=True):
        steps: list[int]

    class Prop(Schema):
        section = "props"
        size: Size
        link: AnyUrl

    class Walker(Schema):
        section = "walkers"
        path: Path

    item = {"size": {"width": 2}, "link": "asset://crate"}
    assert not game(System, sections=[Prop]).check_content({"props": {"crate": item}})
    with pytest.raises(DeclarationError, match="derive it from Schema"):
        game(System, sections=[Walker])


def test_spawns_is_given_a_schema_and_not_a_name():
    with pytest.raises(DeclarationError, match=r"Hero: @spawns takes a Schema .* not 'guest'"):
        game(System, seat=spawns("guest")(lambda self, entity, kind: None))
