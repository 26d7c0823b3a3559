"""What a project's C# says of an asset: its class, the bases of that, and its fields' types."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from ..core.findings import past_limit
from ..core.limits import MAX_BYTES, MAX_DEPTH, TOO_LARGE
from .asset import read_as_utf8
from .csharp import Declaration, declarations_in, split_type
from .values import HEX_CODES, declared_name

_UNITY_BASES = frozenset(("ScriptableObject", "MonoBehaviour"))
_BUILT_IN = {*_UNITY_BASES, *HEX_CODES, "List", "float", "double", "string"}
# One for each keyword, as a search that starts with plain text is many times faster.
_TYPE_NAMES = [re.compile(rf"{keyword}\s+@?(\w+)") for keyword in ("class", "struct", "enum")]
_OUTSIDE_ANY_TYPE = Declaration("namespace", "")


class CSharpType(NamedTuple):
    """A type, with its name looked up."""

    name: str
    """Without its namespace. An array is a `List`."""
    arguments: tuple["CSharpType", ...] = ()
    parts: tuple[Declaration, ...] = ()
    """Its declarations. It has none if it is built in, or if its source is not in the project."""

    @property
    def element(self) -> "CSharpType | None":
        """The type of its items. None if it is not an array or a list."""
        return self.arguments[0] if self.name == "List" and self.arguments else None


class Scripts:
    """A project's C# files. Each is parsed only when one of its types is needed."""

    def __init__(self, files: Iterable[str]) -> None:
        self._files = files
        self._being_searched: set[Declaration] = set()
        self._declarations_in = cache(_declarations_in)
        self._types_named = cache(self._find_types_named)
        self.class_of = cache(self._class_of)
        self.lineage = cache(self._lineage)
        self.member_type = cache(self._member_type)

    def hex_code(self, element: CSharpType) -> str | None:
        """Return the `struct` code of an array's items, or None if their size is not known."""
        if element.parts and element.parts[0].keyword == "enum":
            underlying = self.lineage(element)[1:]
            names = {each.name for each in underlying} or {"int"}
            return HEX_CODES.get(names.pop()) if len(names) == 1 else None
        return HEX_CODES.get(element.name)

    def _class_of(self, script: Path | None, written_class: str | None) -> CSharpType | None:
        """Return the class of an asset with this script and `m_EditorClassIdentifier`."""
        if script is None:
            return self._resolve(written_class, _OUTSIDE_ANY_TYPE, {}) if written_class else None
        classes = [
            each
            for each in self._declarations_in(str(script))
            if each.keyword == "class" and not each.parameters
        ]
        # Unity takes the class with the file's name, or else the only one that can be an asset.
        named = [each for each in classes if each.name == script.stem]
        named = named or [each for each in classes if each.full_name == written_class]
        if named:
            return self._whole(named[0])
        concrete = [each for each in classes if "abstract" not in each.modifiers]
        types = [self._whole(each) for each in concrete if each.bases]
        if len(types) > 1:
            types = [each for each in types if is_unity_object(self.lineage(each))]
        return types[0] if len(types) == 1 else CSharpType(script.stem)

    def _lineage(self, start: CSharpType) -> list[CSharpType]:
        """Return a type, and then its bases from the nearest."""
        types = [start]
        seen: set[Declaration] = set()
        # The list grows as bases are found.
        for each in types:
            for part in each.parts:
                if part not in seen:
                    seen.add(part)
                    given = _arguments(each, part)
                    types += [self._resolve(base, part.outer or part, given) for base in part.bases]
        return types

    def _member_type(self, owner: CSharpType, key: str | int) -> CSharpType | None:
        """Return the type of a field, or for a number that of a list's item. None if unknown."""
        if isinstance(key, int):
            return owner.element
        name = declared_name(key)
        for each in self.lineage(owner):
            for part in each.parts:
                if name in part.fields:
                    written = part.fields[name]
                    return self._resolve(written, part, _arguments(each, part)) if written else None
        return None

    def _whole(self, part: Declaration) -> CSharpType:
        """Return the type that a declaration is part of."""
        parts = [part]
        if "partial" in part.modifiers:
            parts = self._types_named(part.name, len(part.parameters)).get(part.full_name, parts)
        return CSharpType(part.name, (), tuple(parts))

    def _resolve(
        self, written: str, scope: Declaration, given: Mapping[str, CSharpType]
    ) -> CSharpType:
        """Return the type that is meant in this scope. `given` has its generic parameters."""
        if written.count("<") + written.count("[") > MAX_DEPTH:
            return CSharpType(written)
        if written in given:
            return given[written]
        first, dot, rest = written.partition(".")
        for each in scope.outward():
            if first in each.aliases:
                meant = each.aliases[first] + dot + rest
                return self._resolve(meant, replace(each, aliases={}), {})
        path, texts = split_type(written)
        name = path.rpartition(".")[2]
        arguments = tuple(self._resolve(text, scope, given) for text in texts)
        if name in _BUILT_IN:
            return CSharpType(name, arguments)
        candidates = self._types_named(name, len(arguments))
        names = self._search_order(path, scope) if candidates else ()
        parts = next((candidates[each] for each in names if each in candidates), ())
        return CSharpType(name, arguments, tuple(parts))

    def _search_order(self, path: str, scope: Declaration) -> Iterator[str]:
        """Yield the full names that C# tries. A type that has none of them is not the one meant."""
        for each in scope.outward():
            yield f"{each.full_name}.{path}".removeprefix(".")
            for base in self._bases_of(each):
                yield f"{base.full_name}.{path}"
            for using in each.usings:
                yield from _full_names(f"{using}.{path}", each)

    def _bases_of(self, scope: Declaration) -> list[Declaration]:
        """Return the bases of a class, whose nested types it sees."""
        # A base may be nested in its own subclass, in code that does not compile.
        if scope.keyword != "class" or scope in self._being_searched:
            return []
        self._being_searched.add(scope)
        try:
            bases = self._lineage(self._whole(scope))[1:]
        finally:
            self._being_searched.remove(scope)
        return [part for base in bases for part in base.parts]

    def _find_types_named(self, name: str, parameters: int) -> dict[str, list[Declaration]]:
        """Return the parts of each type with this name, by its full name."""
        types: dict[str, list[Declaration]] = {}
        for file in self._files_by_type.get(name, ()):
            for each in self._declarations_in(file):
                if each.name == name and len(each.parameters) == parameters:
                    types.setdefault(each.full_name, []).append(each)
        return types

    @cached_property
    def _files_by_type(self) -> dict[str, list[str]]:
        """The files that may declare each name. A quick search, which also finds comments."""
        files = defaultdict(list)
        for file in self._files:
            source = _read(file).decode(errors="replace")
            for name in {name for pattern in _TYPE_NAMES for name in pattern.findall(source)}:
                files[name].append(file)
        return files


def is_unity_object(lineage: Iterable[CSharpType]) -> bool:
    """Say whether a class's bases are known all the way to Unity's own."""
    return any(each.name in _UNITY_BASES for each in lineage)


def _arguments(owner: CSharpType, part: Declaration) -> dict[str, CSharpType]:
    return dict(zip(part.parameters, owner.arguments, strict=False))


def _full_names(path: str, scope: Declaration) -> list[str]:
    """Return what a name may stand for, from the innermost scope out."""
    return [f"{each.full_name}.{path}".removeprefix(".") for each in scope.outward()]


def _declarations_in(file: str) -> list[Declaration]:
    raw = _read(file)
    if len(raw) > MAX_BYTES:
        raise past_limit(TOO_LARGE, file)
    return declarations_in(raw.decode(errors="replace"), file)


def _read(file: str) -> bytes:
    return read_as_utf8(file, MAX_BYTES + 1) if Path(file).is_file() else b""
