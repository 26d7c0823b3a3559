"""Finds the objects in a Unity project's `.asset` files, and what their guids stand for."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from ..document import parse_yaml, read_start
from ..findings import past_limit
from ..limits import MAX_BYTES, TOO_LARGE

ASSET = ".asset"

_OBJECT = re.compile(rb"^--- !u!\d+ &(-?\d+).*", re.MULTILINE)
_SCRIPT = re.compile(rb"^  m_Script: \{[^}]*guid: (\w+)", re.MULTILINE)
_CLASS = re.compile(rb"^  m_EditorClassIdentifier: .*?(\w+)\s*$", re.MULTILINE)
_GUID = re.compile(rb"^guid: (\w+)", re.MULTILINE)
_SURROGATE_PAIR = re.compile(rb"\\u(D[89AB][0-9A-F]{2})\\u(D[C-F][0-9A-F]{2})", re.IGNORECASE)
_META_HEAD_BYTES = 256


@dataclass(frozen=True, eq=False)
class UnityObject:
    """One object of an asset file. It is parsed only if its fields are asked for."""

    file: Path
    raw: bytes
    """The whole file."""
    start: int
    end: int

    def find(self, pattern: re.Pattern[bytes]) -> str | None:
        """Return the first group of the pattern's first match in the object's text."""
        match = pattern.search(self.raw, self.start, self.end)
        return match[1].decode() if match else None

    @cached_property
    def parsed(self) -> tuple[dict[str, Any], dict[int, dict[str | int, int]]]:
        """Its fields, with every value as text, and the lines of their keys."""
        if len(self.raw) > MAX_BYTES:
            raise past_limit(TOO_LARGE, str(self.file))
        # YAML has no surrogates, with which Unity may write an emoji.
        text = _SURROGATE_PAIR.sub(_as_one_escape, self.raw[self.start : self.end])
        text = b"\n" * self.raw.count(b"\n", 0, self.start) + text
        document = parse_yaml(text, str(self.file), keeps_text=True)
        data = document.data
        fields = next(iter(data.values()), None) if isinstance(data, dict) else None
        return fields if isinstance(fields, dict) else {}, document.lines


def _as_one_escape(pair: re.Match[bytes]) -> bytes:
    return b"\\U%08X" % ord(bytes.fromhex((pair[1] + pair[2]).decode()).decode("utf-16-be"))


class Project:
    """The project that holds a path. Outside an `Assets` folder, it is the path's own folder."""

    def __init__(self, path: Path) -> None:
        folder = (path if path.is_dir() else path.parent).resolve()
        assets = next((each for each in (folder, *folder.parents) if each.name == "Assets"), None)
        roots = [assets, assets.with_name("Packages")] if assets else []
        metas = cache(lambda root: [*files_under(root, (".meta",))])
        self._scripts = _Guids(m for r in roots or [folder] for m in metas(r) if _is_script(m))
        near_first = chain.from_iterable(map(metas, (folder, *roots)))
        self._files = _Guids(meta for meta in near_first if not _is_script(meta))
        self._objects: dict[Path, dict[str, UnityObject]] = {}
        self._classes = cache(self._classes_of_script)

    def objects_in(self, file: Path) -> dict[str, UnityObject]:
        """Return a file's objects by their `fileID`. A binary asset has none."""
        if (real := file.resolve()) not in self._objects:
            raw = read_start(file, MAX_BYTES + 1)
            heads = list(_OBJECT.finditer(raw))
            ends = [*(head.start() for head in heads[1:]), len(raw)]
            self._objects[real] = {
                head[1].decode(): UnityObject(file, raw, head.end(), end)
                for head, end in zip(heads, ends, strict=False)
            }
        return self._objects[real]

    def file_of(self, guid: str) -> Path | None:
        """Return the file that a guid stands for, or None if the project has none."""
        return self._files.find(guid)

    def classes_of(self, found: UnityObject) -> list[str]:
        """Return the name of an object's C# class, and then those of its bases."""
        guid, written = found.find(_SCRIPT), found.find(_CLASS)
        return (self._classes(guid) if guid else []) or ([written] if written else [])

    def _classes_of_script(self, guid: str) -> list[str]:
        names, script = [], self._scripts.find(guid)
        while script and script.stem not in names:
            names.append(script.stem)
            declaration = rb"class\s+%s\b[^:{]*:\s*(?:\w+\.)*(\w+)" % re.escape(
                os.fsencode(script.stem)
            )
            base = (
                re.search(declaration, read_start(script, MAX_BYTES)) if script.is_file() else None
            )
            script = self._scripts.named(f"{base[1].decode()}.cs") if base else None
        return names


class _Guids:
    """Opens `.meta` files only until it finds a guid, as a project can have 100,000 of them."""

    def __init__(self, metas: Iterator[Path]) -> None:
        self._unread = metas
        self._found: dict[str, Path] = {}

    def find(self, guid: str) -> Path | None:
        while guid not in self._found and (meta := next(self._unread, None)):
            if match := _GUID.search(read_start(meta, _META_HEAD_BYTES)):
                self._found.setdefault(match[1].decode(), meta.with_suffix(""))
        return self._found.get(guid)

    def named(self, name: str) -> Path | None:
        self.find("")
        return next((file for file in self._found.values() if file.name == name), None)


def files_under(folder: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    """Yield the files with these endings. Like Unity, skip `.hidden` and `ignored~` folders."""
    for parent, folders, names in os.walk(folder):
        folders[:] = (name for name in folders if not (name[0] == "." or name[-1] == "~"))
        yield from (Path(parent, n) for n in names if n[0] != "." and n.lower().endswith(suffixes))


def _is_script(meta: Path) -> bool:
    return meta.name.endswith(".cs.meta")
