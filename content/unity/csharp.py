"""Reads the declarations in a C# file: its classes, structs and enums, with bases and fields.

It follows the braces, and skips the code in methods. Both sides of an `#if` are read.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..core.findings import past_limit
from ..core.limits import MAX_DEPTH, MAX_VALUES, TOO_DEEP

_TOO_LONG = f"the script has more than the limit of {MAX_VALUES:,} statements"
_NOT_CODE = re.compile(
    r"""
      //[^\n]*                      # a comment
    | /\*.*?(?:\*/|\Z)
    | \#[^\n]*                      # a directive
    | @\$?"(?:[^"]|"")*+"           # a verbatim string
    | "(?:[^"\\\n]|\\.)*+"
    | '(?:[^'\\\n]|\\.)*+'
    """,
    re.VERBOSE | re.DOTALL,
)
_STATEMENT_END = re.compile(r"([{};])")
_ATTRIBUTE = re.compile(r"\[\s*\w(?:[^\[\]]|\[\s*\])*+\]")
_NEEDLESS_SPACE = re.compile(r" (?=[<>\[\],.:=])|(?<=[<\[,.:=]) |global ?:: ?|@")
_NAMESPACE = re.compile(r"\bnamespace ([\w.]+)")
_USING = re.compile(r"\busing (?:static )?(?:(\w+)=)?(\S+)")
_HEAD = re.compile(r"\b(class|struct|enum) (?!where\b)(\w+)(?:<([^<>]*)>)?(?::(\S+))?")
_FIELD_NAMES = re.compile(r"(?<![\w,])\w++(?:,\w++)*+$")


@dataclass(eq=False)
class Declaration:
    """A class, struct or enum, or one part of a partial one. Types are as they were written."""

    keyword: str
    full_name: str
    modifiers: list[str] = field(default_factory=list)
    parameters: list[str] = field(default_factory=list)
    bases: list[str] = field(default_factory=list)
    """The first type after its colon. There are more only if an `#if` chooses between them."""
    fields: dict[str, str] = field(default_factory=dict)
    """The type of each field and property, or "" if it has two."""
    usings: list[str] = field(default_factory=list)
    aliases: dict[str, str] = field(default_factory=dict)
    outer: "Declaration | None" = None
    """The type or namespace around it. A file is a namespace with no name."""

    @property
    def name(self) -> str:
        """Its name, without its namespace."""
        return self.full_name.rpartition(".")[2]

    def outward(self) -> Iterator["Declaration"]:
        """Yield it, and then each type and namespace around it."""
        scope: Declaration | None = self
        while scope:
            yield scope
            scope = scope.outer


def declarations_in(source: str, file: str) -> list[Declaration]:
    """Return the types that a file declares, nested ones too. Raises `ContentError`."""
    found = []
    # None stands for the braces of a method, a property or a value.
    scopes: list[Declaration | None] = [Declaration("namespace", "")]
    pieces = _STATEMENT_END.split(_NOT_CODE.sub(" ", source), MAX_VALUES + 1)
    if len(pieces) // 2 > MAX_VALUES:
        raise past_limit(_TOO_LONG, file)
    for text, end in zip(pieces[::2], pieces[1::2], strict=False):
        scope = scopes[-1]
        if end == "}":
            if len(scopes) > 1:
                scopes.pop()
            continue
        opened = _read_statement(_tidied(text), scope) if scope else None
        if opened and len(scopes) > MAX_DEPTH:
            raise past_limit(TOO_DEEP, file)
        if opened and opened.keyword != "namespace":
            found.append(opened)
        # `namespace Game;` holds the rest of its file.
        if end == "{" or (opened and opened.keyword == "namespace"):
            scopes.append(opened)
    return found


def split_type(written: str) -> tuple[str, list[str]]:
    """Return a type's name and its arguments. Unity writes `int[]` as it writes `List<int>`."""
    if written.endswith("[]"):
        return "List", [written.removesuffix("[]")]
    if written.endswith(">"):
        name, _, arguments = written.removesuffix(">").partition("<")
        return name, _split_at_commas(arguments)
    return written, []


def _tidied(text: str) -> str:
    """Return a statement with no attributes, and with no space inside a type."""
    words = _ATTRIBUTE.sub(" ", text).split()
    return _NEEDLESS_SPACE.sub("", " ".join(words))


def _read_statement(text: str, scope: Declaration) -> Declaration | None:
    """Return the type or namespace that a statement opens, or add what it declares to `scope`."""
    heads = list(_HEAD.finditer(text))
    if heads:
        keyword, name, parameters, _ = heads[0].groups()
        declared = _inside(scope, keyword, name)
        declared.modifiers = text[: heads[0].start()].split()
        declared.parameters = parameters.split(",") if parameters else []
        declared.bases = [_split_at_commas(head[4])[0] for head in heads if head[4]]
        return declared
    if scope.keyword != "namespace":
        _add_fields(text, scope)
        return None
    using = _USING.search(text)
    if using and using[1]:
        scope.aliases[using[1]] = using[2]
    elif using:
        scope.usings.append(using[2])
    namespace = _NAMESPACE.search(text)
    if not namespace:
        return None
    for name in namespace[1].split(".", MAX_DEPTH):
        scope = _inside(scope, "namespace", name)
    return scope


def _inside(scope: Declaration, keyword: str, name: str) -> Declaration:
    full_name = f"{scope.full_name}.{name}".removeprefix(".")
    return Declaration(keyword, full_name, outer=scope)


def _add_fields(text: str, scope: Declaration) -> None:
    """Take `a` and `b` from a statement such as `public int[] a,b=null`."""
    left = text.partition("=")[0]
    names = _FIELD_NAMES.search(left)
    words = left[: names.start()].split() if names else []
    if names and words and "(" not in left:
        for name in names[0].split(","):
            # The two sides of an `#if` may differ, and then nothing says which holds.
            scope.fields[name] = words[-1] if scope.fields.get(name) in (None, words[-1]) else ""


def _split_at_commas(text: str) -> list[str]:
    """Split a list of types, but not inside their `<>`."""
    types, start, depth = [], 0, 0
    for index, character in enumerate(text):
        depth += (character == "<") - (character == ">")
        if character == "," and depth == 0:
            types.append(text[start:index])
            start = index + 1
    return [*types, text[start:]]
