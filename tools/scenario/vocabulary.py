"""The texts that each field can hold in one scenario, so that a slip cannot pass as "never".

A field that is marked with `Ref` or `Names` holds a member of its groups. Any other holds a text
that is written somewhere: in the content, the script or the rules' code.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from ...channels.core import builtin
from ...channels.core.builtin import WHOLE_ENTITY
from ...channels.core.codec import fields_of
from ...channels.core.entry import Command, Entry
from ...content.core.content import Content
from ...content.core.schema import ENTITIES, KINDS, Group, Names, Ref, markers_in
from ...fsm.core.game import Game
from ..reach import is_hitstops
from .code_words import code_words
from .domain import Domain, Pieces, template_parts, texts_in


class Vocabulary:
    """`contents` has the content at the start, and after each reload."""

    def __init__(self, game: Game, contents: Sequence[Content], script: Sequence[Command]) -> None:
        self.game = game
        self._contents = contents
        self._script = script
        self._domains: dict[tuple[tuple[Group, ...], bool], Domain] = {}

    def domain(self, kind: type[Entry], field: str) -> Domain:
        """Return the texts that a field of this type can hold."""
        if kind is builtin.Refused and field == "command":
            return Domain(self.game.commands)
        if kind is builtin.Refused and field == "reason":
            return self._reasons
        markers = _markers(kind, field)
        if not markers:
            return self.free_text
        if refs := [marker.section for marker in markers if isinstance(marker, Ref)]:
            return Domain(
                [name for each in refs for name in self._contents[-1].names.get(each, ())]
            )
        named = [marker for marker in markers if isinstance(marker, Names)]
        key = tuple(group for each in named for group in each.groups), any(m.is_open for m in named)
        if key not in self._domains:
            self._domains[key] = self._domain_of(*key)
        return self._domains[key]

    @cached_property
    def free_text(self) -> Domain:
        """What a field with no marker can hold."""
        return Domain(self._pieces.words, self._pieces, has_entities=True)

    def _domain_of(self, groups: tuple[Group, ...], is_open: bool) -> Domain:
        names = {name for group in groups for name in self._members(group)}
        has_entities = ENTITIES in groups
        is_open = is_open and not all(is_hitstops(b.kind) for b in self.game.blueprints.values())
        if is_open:
            names |= self._own_words
        elif has_entities:
            # A game's own rules may name what they create. A kind, though, is not an entity's id.
            names |= self._own_words - self._ids
        return Domain(names, self._pieces if is_open or has_entities else None, has_entities)

    def _members(self, group: Group) -> set[str]:
        in_content = {name for content in self._contents for name in content.members(group)}
        return in_content | self._added_by_commands[group]

    @cached_property
    def _added_by_commands(self) -> defaultdict[Group, set[str]]:
        """What a script names is known too, even if the rules will refuse it."""
        added: defaultdict[Group, set[str]] = defaultdict(set)
        fields = defaultdict(list)
        for kind in self.game.commands.values():
            for field, group in _groups_of(kind):
                fields[kind].append((field, group))
                # Whatever a command could name counts, so that "never" can be said of an unused id.
                for ref in (each for each in _markers(kind, field) if isinstance(each, Ref)):
                    added[group].update(self._contents[-1].members(ref.section))
        for command in self._script:
            for field, group in fields[type(command)]:
                added[group].update(filter(None, texts_in(getattr(command, field))))
        return added

    @cached_property
    def _reasons(self) -> Domain:
        code = code_words(self.game)
        if code.are_reasons_complete:
            return Domain(code.reasons)
        return Domain(code.reasons | self._own_data, self._pieces)

    @cached_property
    def _ids(self) -> set[str]:
        return {name for names in self._contents[-1].names.values() for name in names}

    @cached_property
    def _own_data(self) -> set[str]:
        """The ids and texts of the game's own sections, and the texts of its own commands."""
        own = [name for name, kind in self.game.catalog.schemas.items() if not is_hitstops(kind)]
        sections = [data.get(name, {}) for data in self._data for name in own]
        commands = [command for command in self._script if not is_hitstops(type(command))]
        ids = [list(items) for items in sections]
        return set(texts_in([ids, sections, commands], with_keys=False)) - {""}

    @cached_property
    def _own_words(self) -> set[str]:
        words = code_words(self.game).own | self._own_data
        return words | template_parts(words)

    @cached_property
    def _data(self) -> list[dict[str, Any]]:
        return [content.data() for content in self._contents]

    @cached_property
    def _pieces(self) -> Pieces:
        game, code = self.game, code_words(self.game)
        written = set(texts_in([self._data, self._script]))
        templates = template_parts(written | code.own)
        groups = {group for kind in game.registry for _, group in _groups_of(kind)}
        words = written.union(
            code.shipped, code.own, templates, self._ids, game.blueprints, game.registry.types
        )
        words.update(*map(self._members, groups), [WHOLE_ENTITY])
        joints = {word for word in code.own if not (word[0].isalnum() and word[-1].isalnum())}
        # Shipped rules join texts only to make an id, as in `<owner>/<what>/<number>`.
        joints.update(word for word in code.shipped if word.startswith("/"))
        return Pieces(words, joints | templates, code.own)


def _markers(kind: type[Entry], field: str) -> list[Ref | Names]:
    if field == "entity":
        return [Names(ENTITIES)]
    if kind is builtin.Spawned and field == "kind":
        return [Names(KINDS, is_open=True)]
    if kind is builtin.Spawned and field == "section":
        return [Names(_sections, is_open=True)]
    return list(markers_in(fields_of(kind)[field].type))


def _groups_of(kind: type[Entry]) -> Iterator[tuple[str, Group]]:
    for field in fields_of(kind):
        for marker in _markers(kind, field):
            if isinstance(marker, Names):
                yield from ((field, group) for group in marker.groups)


def _sections(content: Content) -> Iterator[str]:
    return iter(content.sections)
