"""Finds what a guid stands for in a Unity project, and the C# class of an object."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path

from ..limits import MAX_BYTES
from .asset import UnityObject, read_as_utf8, read_objects

_GUID = re.compile(rb"^guid: (\w+)", re.MULTILINE)
_DECLARATION = re.compile(r"class\s+(\w+)\s*(?:<[\w\s,]*>\s*)?:\s*(?:\w+(?:\.|::))*(\w+)")
_META = ".meta"
_SCRIPT_META = ".cs.meta"
_META_HEAD_BYTES = 1024


class Project:
    """The project that holds a path. Outside an `Assets` folder, it is the path's own folder."""

    def __init__(self, path: Path) -> None:
        self._folder = folder = (path if path.is_dir() else path.parent).resolve()
        assets = next((each for each in (folder, *folder.parents) if each.name == "Assets"), None)
        if assets is None and is_project(folder):
            assets = folder / "Assets"
        self._roots = [assets, assets.with_name("Packages")] if assets else [folder]
        self._base_of = cache(_base_of)
        self._bases = cache(self._class_and_bases)
        self.objects_in = cache(read_objects)
        """Returns the objects of a file that is referred to, and keeps them."""

    def file_of(self, guid: str) -> Path | None:
        """Return the file that a guid stands for, or None if the project has none."""
        return self._files.find(guid)

    def classes_of(self, found: UnityObject) -> tuple[str, ...]:
        """Return the name of an object's C# class, and then those of its bases."""
        if (guid := found.script) and (script := self._scripts.find(guid)):
            return self._bases(script)
        return (name,) if (name := found.written_class) else ()

    @cached_property
    def _metas(self) -> list[str]:
        return [meta for root in self._roots for meta in files_under(root, (_META,))]

    @cached_property
    def _scripts(self) -> "_Guids":
        return _Guids(meta for meta in self._metas if meta.endswith(_SCRIPT_META))

    @cached_property
    def _scripts_by_class(self) -> dict[str, str]:
        metas = (meta for meta in reversed(self._metas) if meta.endswith(_SCRIPT_META))
        return {meta.rpartition(os.sep)[2].removesuffix(_SCRIPT_META): meta for meta in metas}

    @cached_property
    def _files(self) -> "_Guids":
        """Most references lead to another asset, or into the folder that was named."""
        near = os.path.join(self._folder, "")  # noqa: PTH118
        metas = (meta for meta in self._metas if not meta.endswith(_SCRIPT_META))
        return _Guids(
            sorted(metas, key=lambda m: (not m.startswith(near), not m.endswith(".asset.meta")))
        )

    def _class_and_bases(self, script: Path) -> tuple[str, ...]:
        names = [script.stem]
        while (base := self._base_of(script)) and base not in names:
            names.append(base)
            if (meta := self._scripts_by_class.get(base)) is None:
                break
            script = Path(meta.removesuffix(_META))
        return tuple(names)


def _base_of(script: Path) -> str | None:
    """Return the base of the class that has the script's name."""
    text = read_as_utf8(script, MAX_BYTES).decode(errors="replace") if script.is_file() else ""
    return next((base for name, base in _DECLARATION.findall(text) if name == script.stem), None)


class _Guids:
    """Opens `.meta` files only until it finds a guid, as a project can have 100,000 of them."""

    def __init__(self, metas: Iterable[str]) -> None:
        self._unread = iter(metas)
        self._found: dict[str, str] = {}

    def find(self, guid: str) -> Path | None:
        guid = guid.lower()
        while guid not in self._found and (meta := next(self._unread, None)):
            if match := _GUID.search(read_as_utf8(meta, _META_HEAD_BYTES)):
                self._found.setdefault(match[1].decode().lower(), meta[: -len(_META)])
        return Path(self._found[guid]) if guid in self._found else None


def is_project(folder: Path) -> bool:
    """Say whether this is the folder that Unity opens."""
    return all(os.path.isdir(folder / name) for name in ("Assets", "ProjectSettings"))  # noqa: PTH112


def files_under(folder: Path, suffixes: tuple[str, ...]) -> Iterator[str]:
    """Yield the files with these endings. Like Unity, skip `.hidden` and `ignored~` folders.

    They come as text, because making a `Path` of each would take longer than finding them.
    """
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not (name[0] == "." or name[-1] == "~"))
        wanted = sorted(n for n in names if n[0] != "." and n.lower().endswith(suffixes))
        yield from (f"{parent}{os.sep}{name}" for name in wanted)
