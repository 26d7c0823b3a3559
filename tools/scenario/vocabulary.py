"""The texts that each field can hold in one scenario, so that a typo cannot pass as "never".

They come from declarations: a field's `Ref` or `Names`, the machines' tables, and each system's
`vocabulary`. Where these list all that a field can hold, any other text is a typo. Where they do
not, a text may have only digits, and words that are in the content, the script or the rules' code.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from ...base.errors import DeclarationError, did_you_mean
from ...base.packages import is_shipped
from ...base.typos import typo_of
from ...channels.core import builtin
from ...channels.core.codec import fields_of, tag_of
from ...channels.core.entry import Command, Entry
from ...content.core.content import Content
from ...content.core.names import ENTITIES, KINDS, Group, Names, Ref, markers_in
from ...fsm.core.game import Game
from ..apps.constants import constants_of
from .texts import texts_in

_IF_RIGHT = "If it is right, list it in a system's `vocabulary`."
_UNSPACED = "\u0e00-\u0eff\u3040-\u9fff"
"""Thai, Lao, Japanese and Chinese have no spaces, so each of their letters counts as a word."""
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+")


class Domain(NamedTuple):
    """The texts that one field can hold."""

    names: Collection[str]
    is_closed: bool = True
    """False if rules may log other text there too."""
    takes_ids: bool = False
    """Whether the field can name an entity."""
    sources: Callable[[], Collection[str]] = set
    """Returns the texts that rules know."""

    @property
    def needs_run(self) -> bool:
        """Whether the run can show a text to be right that is not in `names`."""
        return not self.is_closed or self.takes_ids

    def objection(self, text: str, entities: Collection[str] = ()) -> str | None:
        """Return a hint if the text is a typo, given the ids of a run's entities."""
        known = {*self.names, *(entities if self.takes_ids else ())}
        if text in known:
            return None
        parts = text.split("/")
        has_owner = any("/".join(parts[:end]) in known for end in range(1, len(parts)))
        if self.takes_ids and has_owner:
            # What an entity creates, such as `boss/shot/1`, may well never come to be.
            words = {part for each in (*known, *self.sources()) for part in each.split("/")}
            return next(filter(None, (_objection(part, words) for part in parts)), None)
        if self.is_closed:
            return did_you_mean(text, known)
        return _objection(text, known.union(self.sources()))


def _objection(text: str, sources: Collection[str]) -> str | None:
    if text in sources:
        return None
    meant = typo_of(text, sources)
    if meant:
        return f"Did you mean {meant!r}? {_IF_RIGHT}"
    # Sentences, such as docstrings, have almost any word. So they count only for a sentence.
    alike = (source for source in sources if " " in text or " " not in source)
    known = {word for source in alike for word in _words(source)}
    unknown = [word for word in _words(text) if word not in known]
    return f"No content, script or rule has {unknown[0]!r}. {_IF_RIGHT}" if unknown else None


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


class Vocabulary:
    """`contents` has the content at the start, and after each reload."""

    def __init__(self, game: Game, contents: Sequence[Content], script: Sequence[Command]) -> None:
        self.game = game
        self._contents = contents
        self._script = script
        self._listed = listed_texts(game)
        self.is_complete = not game.bare and all(
            vars(system).get("vocabulary") is not None for system in game.systems
        )
        """Whether all of the game's rules say which texts they log."""
        self._sources = cache(self._find_sources)
        self.domain = cache(self._domain)
        """Returns the texts that a field of an entry type can hold."""

    def _domain(self, kind: type[Entry], field: str) -> Domain:
        key = "entity" if field == "entity" else f"{tag_of(kind)}.{field}"
        if key == "refused.command":
            return Domain(self.game.commands)
        markers = _markers(kind, field)
        refs = [marker.section for marker in markers if isinstance(marker, Ref)]
        if refs:
            return Domain({name for each in refs for name in self._contents[-1].members(each)})
        listed = self._listed.get(key)
        named = [marker for marker in markers if isinstance(marker, Names)]
        if named:
            groups = [group for marker in named for group in marker.groups]
            names = set(listed or ()).union(*map(self._members, groups))
            is_closed = self.is_complete or not any(marker.is_open for marker in named)
            return Domain(names, is_closed, ENTITIES in groups, self._sources)
        if listed is not None:
            sent = (getattr(command, field) for command in self._script if type(command) is kind)
            return Domain(
                listed.union(texts_in(list(sent))), self.is_complete, False, self._sources
            )
        return self.free_text

    @cached_property
    def free_text(self) -> Domain:
        """What is known of a field about which nothing is declared."""
        data = [content.data() for content in self._contents]
        ids = [list(items) for sections in data for items in sections.values()]
        written = texts_in([ids, data, list(self._script)], with_keys=False)
        groups = {group for kind in self.game.registry for _, group in _groups_of(kind)}
        # A component's tag is also the name of its timers' group.
        names = set(written).union(self.game.blueprints, *map(self._members, groups))
        return Domain(names, False, True, self._sources)

    def _find_sources(self) -> set[str]:
        game = self.game
        host = [game.host] if game.host and not is_shipped(game.host) else []
        classes = (*game.rule_classes, *host)
        found = constants_of(classes, [content.data() for content in self._contents])
        written = {*self.free_text.names, *(each for each in found if isinstance(each, str))}
        tables = (blueprint.table for blueprint in game.blueprints.values())
        names = (name for table in tables for name in (*table.nodes, *table.triggers))
        texts = written.union(names, game.registry.types, *self._listed.values())
        return texts.union(map(str.casefold, texts))

    def _members(self, group: Group) -> set[str]:
        names = {name for content in self._contents for name in content.members(group)}
        listed = self._listed.get("entity", ()) if group == ENTITIES else ()
        return names.union(self._added_by_commands[group], listed)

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


def listed_texts(game: Game) -> dict[str, set[str]]:
    """Return what the game's systems and tables say that they log, by `type.field`."""
    listed: defaultdict[str, set[str]] = defaultdict(set)
    keys = {f"{tag_of(kind)}.{field}" for kind in game.registry for field in fields_of(kind)}
    keys |= {"entity", "id_parts"}
    for system in game.systems:
        for key, texts in (system.vocabulary or {}).items():
            where = f"{system.__name__}.vocabulary"
            if key not in keys:
                raise DeclarationError(f"{where}: no field {key!r}. {did_you_mean(key, keys)}")
            if isinstance(texts, str):
                raise DeclarationError(f"{where}: {key} takes a list, so write [{texts!r}]")
            listed[key].update(texts)
    for tag, machine in game.machines.items():
        guards = (
            guard.name for edge in game.blueprints[tag].table.edges for guard in edge.conditions
        )
        listed["refused.reason"].update(guards, machine.refusals.values())
    return {**listed, "trigger_buffered.reason": listed["refused.reason"]}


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
