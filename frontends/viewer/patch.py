"""A what-if as an edit to the content's own files."""

import json
import os.path
from collections.abc import Iterator, Mapping, Sequence
from difflib import unified_diff
from io import StringIO
from pathlib import Path
from typing import Any

import yaml

from ...base.errors import InputError
from ...base.timing import Time, is_written_time
from ...content.core.content import Content
from ...content.core.document import Document, parse_document, source_of
from ...content.core.dotted import split_off
from ...content.core.findings import KeyPath
from ...content.core.limits import SPREADSHEET_SUFFIXES
from ...content.core.loader import BUNDLED, read_content
from ...fsm.core.game import Game
from ...store.run import Run
from ...tools.fork.diff import changed_values
from ...tools.playback.changes import with_changes
from ...tools.playback.recorded_run import RecordedRun
from .queries import Changes, Value

NAME = "what_if.patch"
MAX_EDITS_NAMED = 5
_PLAIN_BYTES = set(range(32, 127)) - set(b'"\\')


class _NoPatchError(Exception):
    """The message says what stands in the way."""


def patch(game: Game, run: Run, changes: Changes, root: Path | None) -> tuple[str, str, str]:
    """Return the name and text of a patch to the content at `root`, and a note for the user.

    Raises `InputError`, with the reason and the values to set by hand, unless the edited files load
    with these changes and no others. With no `root`, the run must be of the bundled pack.
    """
    try:
        documents, unread = read_content(root or BUNDLED, game.catalog.schemas)
        inspection = game.catalog.inspect(documents)
        errors = [*unread, *inspection.errors]
        edits = [] if errors else _edits_since(game, run, inspection.content)
        if root is None and (errors or edits):
            raise _NoPatchError("the viewer was started without --content, which names your files")
        if errors:
            raise _NoPatchError(f"the content does not load: {errors[0]}")
        pairs = _edited_files(game, documents, inspection.content, changes)
    except _NoPatchError as reason:
        values = ", ".join(f"{path} to {value}" for path, value in changes.items())
        raise InputError(f"No patch was saved, because {reason}.\nBy hand, set {values}.") from None
    folder = _patch_root([Path(str(old.file)).resolve() for old, _ in pairs])
    text = "".join(line for old, new in pairs for line in _diff(old, new, folder))
    note = f"Saved {NAME}. Run `git apply` on it in {folder}."
    if edits:
        if len(edits) > MAX_EDITS_NAMED:
            edits[MAX_EDITS_NAMED:] = ["…"]
        note += (
            "\nThe files have changed since this run, so they may give another fight than the one "
            f"shown. Record a new run to see it. Changed: {'; '.join(edits)}"
        )
    return NAME, text, note


def _edits_since(game: Game, run: Run, content: Content) -> list[str]:
    """Return how the files differ from the run's content, apart from what its host fills in."""
    recorded = RecordedRun(game, run)
    try:
        then, now = (recorded.tuning(each).changed(game, {}).content for each in (None, content))
    except InputError:
        then, now = recorded.tuning().content, content
    edits = []
    for path, (old, new) in changed_values(then.data(), now.data()):
        is_plain = not any(isinstance(each, (dict, list)) for each in (old, new))
        edits.append(f"{path} {old} → {new}" if is_plain else path)
    return edits


def _edited_files(
    game: Game, documents: Sequence[Document], content: Content, changes: Changes
) -> list[tuple[Document, Document]]:
    """Return each file that changes, as it is and as it will be."""
    edited = {id(each): each for each in documents}
    for path, value in changes.items():
        keys = _keys(path, content.data())
        source = source_of(documents, keys) if keys else None
        if source is None:
            raise _NoPatchError(f"no file has the item of {path}")
        edited[id(source)] = _edited(edited[id(source)], keys, value)
    after = game.catalog.inspect(list(edited.values()))
    if after.errors:
        raise _NoPatchError(f"the edited files would not load: {after.errors[0]}")
    wanted = game.catalog.trust(with_changes(content.data(), changes))
    wrong = [path for path, _ in changed_values(wanted.data(), after.content.data())]
    if wrong:
        raise _NoPatchError(f"a YAML anchor shares the value, so {wrong[0]} would come out wrong")
    pairs = [(old, edited[id(old)]) for old in documents if edited[id(old)].raw != old.raw]
    if not pairs:
        raise _NoPatchError("the files have these values already")
    return pairs


def _keys(path: str, data: Mapping[str, Any]) -> KeyPath:
    section, _, rest = path.partition(".")
    found = split_off(rest, data.get(section, {}))
    if not found:
        return ()
    return section, found[0], *(int(key) if key.isdecimal() else key for key in found[1])


def _edited(document: Document, keys: KeyPath, value: Value) -> Document:
    file, path = str(document.file), ".".join(map(str, keys))
    if document.unmapped is not None:
        raise _NoPatchError(f"{path} is in the Unity asset {file}, which a patch does not edit")
    if file.lower().endswith(SPREADSHEET_SUFFIXES):
        place = " ".join(filter(None, (file, document.cell(keys))))
        raise _NoPatchError(f"{path} is in the spreadsheet {place}, which a patch cannot edit")
    try:
        text = _with_value(document.raw.decode(), keys, value, file.lower().endswith(".json"))
        return parse_document(text.encode(), file)
    except UnicodeError:
        raise _NoPatchError(f"{file} is not UTF-8") from None
    except (LookupError, InputError, yaml.YAMLError):
        raise _NoPatchError(f"{file} does not write out the map that has {path}") from None


def _with_value(text: str, keys: KeyPath, value: Value, is_json: bool) -> str:
    """Write over the value, or add its key to its map. All else stays as it was typed."""
    spelt = json.dumps if is_json else str
    # JSON may be indented with tabs, which YAML's reader refuses.
    node: Any = yaml.compose(text.replace("\t", " ") if is_json else text, yaml.BaseLoader)
    for key in keys[:-1]:
        node = _children(node)[str(key)]
    old = _children(node).get(str(keys[-1]))
    if old:
        new = spelt(_in_unit_of(old.value, value))
        return f"{text[: old.start_mark.index]}{new}{text[old.end_mark.index :]}"
    if not isinstance(node, yaml.MappingNode):
        raise LookupError
    first = node.value[0][0].start_mark
    newline = "\r\n" if "\r\n" in text else "\n"
    gap = ", " if node.flow_style else newline + " " * first.column
    return f"{text[: first.index]}{spelt(keys[-1])}: {spelt(value)}{gap}{text[first.index :]}"


def _in_unit_of(old: object, value: Value) -> Value:
    """A time that the file has in frames or ms stays so, if it is a whole number of them."""
    if isinstance(value, str) or not (isinstance(old, str) and is_written_time(old)):
        return value
    for unit in ("f", "ms"):
        count = Time(value) / Time(f"1{unit}")
        if old.endswith(unit) and count.denominator == 1:
            return f"{count}{unit}"
    return value


def _children(node: yaml.Node | None) -> dict[str, Any]:
    if isinstance(node, yaml.MappingNode):
        return {key.value: value for key, value in node.value}
    if isinstance(node, yaml.SequenceNode):
        return {str(index): each for index, each in enumerate(node.value)}
    raise LookupError


def _patch_root(files: Sequence[Path]) -> Path:
    """Return the files' repository, or else the current folder, or else the folder they share."""
    shared = Path(os.path.commonpath([file.parent for file in files]))
    for folder in (shared, *shared.parents):
        if (folder / ".git").exists():
            return folder
    return Path.cwd() if shared.is_relative_to(Path.cwd()) else shared


def _diff(old: Document, new: Document, folder: Path) -> Iterator[str]:
    """With git's own header, the paths start at a repository's root from any of its folders."""
    # Git refuses to patch a file through a link.
    name = Path(str(old.file)).resolve().relative_to(folder).as_posix()
    a, b = (_quoted(f"{side}/{name}") for side in "ab")
    yield f"diff --git {a} {b}\n"
    before, after = (StringIO(each.raw.decode(), newline="\n").readlines() for each in (old, new))
    for line in unified_diff(before, after, a, b):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _quoted(name: str) -> str:
    """Write a name as git does: one with odd bytes is quoted, and has them in octal."""
    plain = (chr(n) if n in _PLAIN_BYTES else f"\\{n:03o}" for n in os.fsencode(name))
    text = "".join(plain)
    return name if text == name and " " not in name else f'"{text}"'
