"""Reads a scenario file, and finds all that is wrong with it before anything is run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from os.path import exists
from pathlib import Path
from typing import Any, NoReturn

from pydantic import ValidationError

from ...base.errors import InputError
from ...base.timing import Time
from ...channels.core.builtin import ReloadContent
from ...channels.core.entry import Command
from ...content.core.catalog import Inspection
from ...content.core.content import Content
from ...content.core.document import Document, read_document
from ...content.core.findings import ContentError, Finding, KeyPath, invalid_value
from ...content.core.loader import inspect_content, is_scenario
from ...content.core.validation import explain
from ...fsm.core.game import Game
from ..playback.tuning import Tuning
from .commands import command_of, time_of
from .expectations import Check, match_check, read_expectation
from .reactions import Reaction
from .scenario import Line, Scenario
from .schema import Expectation, Outline
from .spellings import Spellings
from .vocabulary import Vocabulary


def load_scenario(game: Game, path: str | PathLike[str]) -> Scenario:
    """Return a file's `Scenario`. Raises `ContentError`, with each problem's file and line."""
    return ScenarioReader(game, read_document(Path(path))).read()


def _is_reaction(written: dict[str, Any]) -> bool:
    """Beside an `at`, `after` can only be a field of the command."""
    return "after" in written and "at" not in written


class ScenarioReader:
    """Turns a document into a scenario, and collects all that is wrong with it."""

    def __init__(
        self, game: Game, document: Document, loaded: dict[Path, Inspection] | None = None
    ) -> None:
        """Readers that share `loaded` read each content path only once."""
        self._loaded = {} if loaded is None else loaded
        self.game = game
        self.document = document
        self.findings: list[Finding] = []
        """Warnings too, once `read` has returned or raised."""
        self._spellings = Spellings()
        self._tuning: Tuning | None = None

    def read(self) -> Scenario:
        """Return the scenario. Raises `ContentError`."""
        outline = self._outline()
        content = self._content(outline.content, ("content",), None)
        self._stop_on_errors()
        self._tuning = self._hosted(outline, content)
        content = self._tuning.content if self._tuning else content
        script, contents = self._script(outline, content)
        waiting = self._waiting(outline, contents[-1])
        commands = [*(line.command for line in script), *waiting.values()]
        words = Vocabulary(self.game, contents, commands)
        reactions: list[Reaction] = []
        for index, command in waiting.items():
            with self._collecting():
                reactions.append(self._reaction(outline, index, command, words))
        checks: list[Check] = []
        for index, written in enumerate(outline.expect):
            with self._collecting():
                path = ("expect", index)
                check = read_expectation(self._respelt(written), words, outline.duration, path)
                checks.append(replace(check, line=self.document.line(path)))
        self._stop_on_errors()
        file = str(self.document.file)
        return Scenario(
            self.game,
            content,
            outline.seed,
            outline.duration,
            script,
            checks,
            file,
            reactions,
            self._tuning,
        )

    def _hosted(self, outline: Outline, content: Content) -> Tuning | None:
        """Return the content and the settings as the host has prepared them, if there is a host."""
        kind = self.game.host
        if outline.host is None and not outline.host_settings:
            return None
        if kind is None:
            fix = "Give it one: Game(..., host=MyHost)."
            self._stop_at(Finding("invalid_value", "the game has no host", fix, ("host",)))
        if outline.host != kind.__name__:
            fix = f"Write host: {kind.__name__}."
            if outline.host is None:
                self._stop_at(Finding("missing_field", "no host is named", fix, ("host_settings",)))
            self._stop_at(invalid_value(("host",), outline.host, "not the game's host", fix))
        if outline.content is None:
            content = self.game.load_content(kind.default_content)
            self._spellings.add(content)
        try:
            return Tuning(content, dict(outline.host_settings)).changed(self.game, {})
        except InputError as error:
            cause = str(error).removesuffix(".")
            self._stop_at(Finding("invalid_value", cause, path=("host_settings",)))

    def _respelt(self, written: Expectation) -> Expectation:
        texts = {name: getattr(written, name) for name in ("match", "state", "equals")}
        return written.model_copy(update=self._spellings.respell(texts))

    def _outline(self) -> Outline:
        data = self.document.data
        if isinstance(data, dict):
            data = {key: value for key, value in data.items() if key != "$schema"}
            sections = self.game.catalog.schemas.keys()
            if data and data.keys() <= sections and not is_scenario(self.document, sections):
                fix = "A scenario has a duration and a script, and names this file as its content."
                self._stop_at(Finding("wrong_file", "this is content, not a scenario", fix))
        try:
            outline = Outline.model_validate({} if data is None else data)
        except ValidationError as error:
            self.findings += map(self.document.locate, explain(error, Outline, ()))
            raise ContentError(self.findings) from None
        # Only the document's own lists and maps know their lines, and a schema has copies.
        own = {key: data[key] for key in ("content", "script") if data.get(key) is not None}
        return outline.model_copy(update=own)

    def _content(self, written: Any, path: KeyPath, base: Content | None) -> Content:
        catalog = self.game.catalog
        inspection: Inspection
        if isinstance(written, str):
            source = Path(str(self.document.file)).parent / written
            if not exists(source):  # noqa: PTH110 - Path.exists raises if the name is too long
                cause = f"there is no {source}"
                self._stop_at(Finding("unreadable_file", cause, "Check the path.", path))
            loaded = self._loaded if base is None else {}
            if source not in loaded:
                loaded[source] = inspect_content(source, catalog, base)
            inspection = loaded[source]
        else:
            parts = [] if written in (None, {}) else [self.document.part(written)]
            inspection = catalog.inspect(parts, base)
        self.findings += inspection.findings
        self._spellings.add(inspection.content)
        return inspection.content

    def _script(self, outline: Outline, content: Content) -> tuple[list[Line], list[Content]]:
        """Return the commands in order, and the content at first and after each reload."""
        timed: list[tuple[Time, int]] = []
        for index, written in enumerate(outline.script):
            if _is_reaction(written):
                continue
            with self._collecting():
                timed.append((time_of(written, ("script", index, "at")), index))
        lines, contents = [], [content]
        for at, index in sorted(timed):
            if at > outline.duration:
                cause = f"this is never run, as the scenario ends at {outline.duration}"
                path = ("script", index, "at")
                late = Finding("after_the_end", cause, "Raise the duration.", path, "warning")
                self.findings.append(self.document.locate(late))
            with self._collecting():
                command = self._command(outline.script[index], ("script", index), contents[-1])
                lines.append(Line(at, command, self.document.line(("script", index))))
                if isinstance(command, ReloadContent):
                    contents.append(self.game.overlay(contents[-1], command.content))
        return lines, contents

    def _waiting(self, outline: Outline, content: Content) -> dict[int, Command]:
        """Return the commands of the lines that have `after` in place of `at`, by their places."""
        commands = {}
        for index, written in enumerate(outline.script):
            if _is_reaction(written):
                fields = {k: v for k, v in written.items() if k not in ("after", "delay")}
                with self._collecting():
                    commands[index] = self._command(fields, ("script", index), content)
        return commands

    def _reaction(
        self, outline: Outline, index: int, command: Command, words: Vocabulary
    ) -> Reaction:
        written, path = outline.script[index], ("script", index)
        match = self._spellings.respell({"after": written["after"]})["after"]
        tag = match.get("type") if isinstance(match, dict) else None
        if tag is None or str(tag) in self.game.commands:
            fix = "Name an event, as in {type: hitbox_activated, entity: boss}."
            raise ContentError([invalid_value((*path, "after"), match, "not an event", fix)])
        after = match_check(match, words, (*path, "after"))
        delay = time_of({"at": written.get("delay", 0)}, (*path, "delay"))
        return Reaction(after, delay, command, self.document.line(path))

    def _command(self, written: dict[str, Any], path: KeyPath, content: Content) -> Command:
        if written.get("do") == "reload_content" and written.get("content") is not None:
            written = written | {
                "content": self._changes(written["content"], (*path, "content"), content)
            }
        else:
            written = self._spellings.respell(written)
        command = command_of(written, path, self.game, content, None)
        host = self.game.host
        if self._tuning and host and not host.is_input(command):
            cause = f"no input, as {host.__name__} works it out"
            fix = "Drop this line, or the scenario's host."
            raise ContentError([invalid_value((*path, "do"), command.type, cause, fix)])
        return command

    def _changes(self, written: Any, path: KeyPath, content: Content) -> dict[str, Any]:
        """Return the items that a reload changes, so that the log needs no other file."""
        new = self._content(written, path, content)
        self._stop_on_errors()
        return new.changes_from(content)

    @contextmanager
    def _collecting(self) -> Iterator[None]:
        try:
            yield
        except ContentError as error:
            # Findings that have a file are in the list already, and nothing can be read past them.
            if any(finding.file for finding in error.findings):
                raise
            self.findings += map(self.document.locate, error.findings)

    def _stop_at(self, finding: Finding) -> NoReturn:
        self.findings.append(self.document.locate(finding))
        raise ContentError(self._errors()) from None

    def _stop_on_errors(self) -> None:
        if self._errors():
            raise ContentError(self._errors())

    def _errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]
