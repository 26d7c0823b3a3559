"""Tells a malformed command, which is an error, from one that the rules get to judge."""

from typing import TypeVar

from ...base.errors import InputError, did_you_mean
from ...channels.core.builtin import ReloadContent
from ...channels.core.entry import Command
from ...channels.core.registry import undeclared
from ...channels.core.written import with_defined_ids
from ...content.core.content import Content
from ...content.core.findings import ContentError, Finding, invalid_value
from .game import Game

C = TypeVar("C", bound=Command)


def admit(
    command: C, game: Game, content: Content, last_seq: int | None, *, is_stored: bool = False
) -> C:
    """Return the command as it is to be logged, or raise `InputError`.

    The fields of a stored one were checked as it was read, and are as the rules saw them.
    """
    plan = game.plans.get(command.__class__)
    if plan is None:
        is_command = isinstance(command, Command)
        raise InputError(
            undeclared(command) if is_command else f"expected a command, got {command!r}"
        )
    if not is_stored:
        command = game.registry.checked(command).quantised()
    if (not command.entity) is not plan.is_of_world:
        cause = "no entity acts in this command" if command.entity else "an id cannot be empty"
        raise ContentError([invalid_value((command.type, "entity"), command.entity, cause)])
    if command.answers is not None and last_seq is not None and command.answers > last_seq:
        cause = f"the log only goes up to seq {last_seq}"
        raise ContentError([invalid_value((command.type, "answers"), command.answers, cause)])
    if plan.names_content:
        command = with_defined_ids(command, content)
        _require_known_content(command, game, content)
    return command


def _require_known_content(command: Command, game: Game, content: Content) -> None:
    for field, section in game.registry.references[command.__class__]:
        name, known = getattr(command, field), content.names.get(section, ())
        if name is not None and name not in known:
            cause, path = f"{name!r}: not one of the {section}", (command.type, field)
            raise ContentError([Finding("unknown_id", cause, did_you_mean(name, known), path)])
    if isinstance(command, ReloadContent):
        # One with a `seq` comes from a log, as in a rerun.
        game.overlay(content, command.content, is_checked=bool(command.seq))
