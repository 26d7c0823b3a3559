"""Turns documents into content: the schemas first, then ids, then the design rules."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from pydantic import ValidationError

from ...base.timing import Time
from .content import Content
from .document import Document
from .findings import ContentError, Finding, KeyPath, invalid_value, unknown_section
from .models import as_data
from .names import KINDS
from .overlay import is_supplement, laid_over
from .rules import Rule
from .schema import Schema
from .spelling import composed, spelling_in
from .validation import explain


class Inspection(NamedTuple):
    """Content, with all that was found wrong with it."""

    content: Content
    """All that could be read. It is whole only if there are no errors."""
    findings: list[Finding]
    written: Mapping[tuple[str, str], Document] = {}
    """The document that holds each item as it was written, by section and id."""

    @property
    def errors(self) -> list[Finding]:
        """The findings that keep it from loading."""
        return [finding for finding in self.findings if finding.severity == "error"]

    def require(self) -> Content:
        """Return the content, or raise `ContentError` if there are errors."""
        if self.errors:
            raise ContentError(self.errors)
        return self.content


@dataclass(frozen=True)
class Catalog:
    """What a game's content may hold."""

    schemas: Mapping[str, type[Schema]]
    rules: Sequence[Rule] = ()
    spawnable: Collection[str] = ()
    """The sections whose ids are kinds."""
    given: Mapping[str, Collection[str]] = field(default_factory=dict)
    """Names that code defines: plug-ins, and kinds that need no content."""
    is_trusting: bool = False
    _last_trusted: dict[str, Content] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )
    """By its data's `repr`. Tools load one run's content for each question and each restore."""

    def inspect(
        self, documents: Sequence[Document], base: Content | None = None, game: object = None
    ) -> Inspection:
        """Read the documents, laid over `base` if there is one, and list all that is wrong.

        The rules that are experiments run only if they are given the `game`.
        """
        return _Reading(self, base, game).read(documents)

    def trust(self, data: Mapping[str, Any], base: Content | None = None) -> Content:
        """Load content that was checked when it was stored, whatever today's design rules say.

        Sections and fields that the game has since dropped are skipped.
        """
        known = {section: items for section, items in data.items() if section in self.schemas}
        key = "" if base else repr(known)
        content = self._last_trusted.get(key)
        if content is not None:
            return content
        inspection = replace(self, rules=(), is_trusting=True).inspect([Document(known)], base)
        if inspection.errors:
            raise ContentError([replace(e, file="the stored content") for e in inspection.errors])
        if key:
            self._last_trusted.clear()
            self._last_trusted[key] = inspection.content
        return inspection.content


class _Reading:
    def __init__(self, catalog: Catalog, base: Content | None, game: object) -> None:
        self.catalog = catalog
        self.game = game
        self.base = base
        self.findings: list[Finding] = []
        self.items: dict[str, dict[str, Schema]] = {
            section: base.sections[section].copy() if base else {} for section in catalog.schemas
        }
        self.written: dict[tuple[str, str], Document] = {}
        self.first_spellings: dict[tuple[str, str], str] = {}

    def read(self, documents: Sequence[Document]) -> Inspection:
        for document in documents:
            self.findings += document.skipped
            self.findings += map(document.locate, self._gather(document))
        names = self._names()
        # A value that could not be read is missing too, which would only hide the cause.
        unread = {each.path for document in documents for each in document.skipped if each.cell}
        for (section, name), document in self.written.items():
            self.findings += document.unmapped or ()
            unread.update(each.path for each in document.unmapped or () if each.severity == "error")
            invalid = self._validate(section, name, document, names)
            self.findings += (document.locate(f) for f in invalid if f.path not in unread)
        content = Content(self.items, names)
        for rule in sorted(self.catalog.rules, key=lambda rule: rule.runs_game):
            if rule.runs_game and (not self.game or Inspection(content, self.findings).errors):
                break
            objections = list(self._objections(rule, content))
            if objections and self.base and rule.severity == "error":
                # A stored run may break a rule that came later. That is no fault of a reload.
                old = set(self._objections(rule, self.base))
                objections = [finding for finding in objections if finding not in old]
            for finding in objections:
                self._report(finding)
        self.findings.sort(key=lambda finding: (finding.file or "", finding.line or 0))
        return Inspection(content, self.findings, self.written)

    def _is_logged(self, document: Document | None) -> bool:
        """Say whether ids stand as they are, because a stored run may hold two spellings of one.

        That is so for a run's header, and for a reload, whose ids are respelt before it is logged.
        """
        is_reload = self.base is not None and (document is None or document.file is None)
        return self.catalog.is_trusting or is_reload

    def _id(self, section: str, name: str, document: Document) -> str:
        """Return the id that a written name stands for."""
        if self.base is None or self._is_logged(document):
            return name
        return spelling_in(self.base.sections[section], name)

    def _gather(self, document: Document) -> Iterator[Finding]:
        if document.file and _is_empty(document.data) and not document.skipped:
            fix = "Check that it was saved, or remove it."
            yield Finding("empty_file", "the content is empty", fix, severity="warning")
        if not isinstance(document.data, Mapping | None):
            yield _not_a_map((), document.data, "sections")
            return
        for section, items in (document.data or {}).items():
            if section == "$schema":
                continue
            if section not in self.items:
                yield unknown_section(section, list(self.items))
            elif isinstance(items, Mapping | None):
                for name in items or ():
                    yield from self._define(section, name, document)
            else:
                yield _not_a_map((section,), items, "ids")

    def _define(self, section: str, name: Any, document: Document) -> Iterator[Finding]:
        path = (section, name)
        if not isinstance(name, str) or not name:
            yield invalid_value(path, name, "an id must be text", "Name the item.")
            return
        key = name if self._is_logged(document) else composed(name)
        spelling = self.first_spellings.setdefault((section, key), name)
        first = self.written.get((section, spelling))
        if first and spelling == name and is_supplement(document, first):
            self.written[path] = laid_over(first, document, path)
        elif first:
            first = first.layers[document.unmapped is None] if first.layers else first
            defined = first.locate(Finding("", "", path=(section, spelling)))
            place = f" at {defined.place}" if first.file else ""
            form = "" if spelling == name else ", in another Unicode form"
            cause = f"{name!r} is already defined{place}{form}"
            yield Finding("duplicate_id", cause, "Rename or remove one.", path)
        else:
            self.written[path] = document

    def _names(self) -> dict[str, Collection[str]]:
        # Only the keys count. `copy` is much the quickest way to them, and a reload has many.
        ids: dict[str, dict[str, Any]] = {name: items.copy() for name, items in self.items.items()}
        for (section, name), document in self.written.items():
            ids[section][self._id(section, name, document)] = None
        kinds = dict.fromkeys(self.catalog.given.get(KINDS, ()), "game's machines")
        spellings = {composed(name): name for name in kinds}
        for section in self.catalog.spawnable:
            for name in ids[section]:
                first = spellings.setdefault(composed(name), name)
                kinds.setdefault(name, section)
                other = kinds[name if self._is_logged(self.written.get((section, name))) else first]
                if other != section:
                    cause = f"the kind {name!r} is also one of the {other}"
                    self._report(Finding("duplicate_id", cause, "Rename one.", (section, name)))
        return {**self.catalog.given, **ids, KINDS: kinds}

    def _validate(
        self, section: str, name: str, document: Document, names: Mapping[str, Collection[str]]
    ) -> Iterator[Finding]:
        schema, data = self.catalog.schemas[section], document.data[section][name]
        data = {} if data is None else data
        if isinstance(data, dict) and schema.id_field in data:
            data = dict(data)
            repeated = data.pop(schema.id_field)
            if composed(str(repeated)) != composed(name):
                path = (section, name, str(schema.id_field))
                yield invalid_value(path, repeated, f"the id is {name!r}", "Leave it out.")
        items, key = self.items[section], self._id(section, name, document)
        try:
            item = items[key] = schema.model_validate(data, context=names)
            if not self.catalog.is_trusting:
                yield from _unstable_fields(item, (section, name))
                yield from _broken_frames(data, item, (section, name))
        except ValidationError as error:
            for finding in explain(error, schema, (section, name)):
                if not (self.catalog.is_trusting and finding.rule == "unknown_key"):
                    yield finding
            # A misspelt key or id should not hide what the design rules have to say.
            with suppress(ValidationError):
                items[key] = schema.model_validate(data, extra="ignore")

    def _objections(self, rule: Rule, content: Content) -> Iterator[Finding]:
        section = rule.schema.section
        extra = [self.game] if rule.runs_game else []
        for name, item in content.sections[section].items():
            try:
                for message, fix, path in rule.check(item, content, *extra):
                    yield Finding(rule.name, message, fix, (section, name, *path), rule.severity)
            except KeyError:
                # The rule followed an id to an item that has already been reported.
                if not any(finding.severity == "error" for finding in self.findings):
                    raise

    def _report(self, finding: Finding) -> None:
        document = self.written.get((str(finding.path[0]), str(finding.path[1])))
        self.findings.append(document.locate(finding) if document else finding)


def _is_empty(data: Any) -> bool:
    if not isinstance(data, Mapping):
        return data is None
    return all(items in (None, {}) for section, items in data.items() if section != "$schema")


def _unstable_fields(item: Schema, path: tuple[str, str]) -> Iterator[Finding]:
    """A run stores its content and loads it again, so that has to give the same item."""
    fix = "In the schema, have validators leave a loaded value as it is, and use decimal defaults."
    try:
        back = item.model_validate(as_data(item))
    except ValueError:
        yield Finding("unstable_schema", "once stored, the item would not load again", fix, path)
        return
    for key, value in item:
        other = getattr(back, key)
        if other != value:
            cause = f"{value} would come back from the store as {other}"
            yield Finding("unstable_schema", cause, fix, (*path, key))


def _broken_frames(data: Any, read: Any, path: KeyPath) -> Iterator[Finding]:
    """`1.5f` is how C# writes one and a half, and here it is a frame and a half."""
    if isinstance(data, dict) and isinstance(read, (Schema, dict)):
        for key, value in read.items() if isinstance(read, dict) else read:
            yield from _broken_frames(data.get(key), value, (*path, key))
    elif isinstance(data, list) and isinstance(read, (list, tuple)):
        for index, pair in enumerate(zip(data, read, strict=False)):
            yield from _broken_frames(*pair, (*path, index))
    elif isinstance(read, Time) and isinstance(data, str) and re.fullmatch(r"\d*\.\d+ ?f", data):
        cause, fix = f"{data} is frames at 60 Hz, not seconds", "For seconds, drop the f."
        yield Finding("fraction_of_a_frame", cause, fix, path, "warning")


def _not_a_map(path: KeyPath, data: Any, keys: str) -> Finding:
    return invalid_value(path, data, f"expected a map of {keys}", "Write `name: {...}` entries.")
