"""Makes docs/reference.md from the docstrings of the public names."""

import ast
import inspect
import re
import sys
from copy import deepcopy
from functools import cache
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, get_origin

from hitstop.channels.core.handlers import is_marked
from hitstop.fsm.core.simulation import Simulation

MODULES = ("", ".systems", ".schemas", ".traits", ".views", ".errors", ".commands", ".events")
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


class Definition(NamedTuple):
    name: str
    signature: str
    doc: str | None
    is_field: bool


@cache
def _module_body(module):
    return ast.parse(Path(sys.modules[module].__file__).read_text("utf-8")).body


def _definitions(body):
    """Yield what a module's or a class's body defines. A string after an assignment is its doc."""
    for node, following in pairwise([*body, None]):
        if isinstance(node, _DEFINITIONS):
            yield Definition(node.name, _signature(node), ast.get_docstring(node), False)
        elif isinstance(node, ast.If):
            yield from _definitions(node.body)
        elif isinstance(node, (ast.Assign, ast.AnnAssign)):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            name = ast.unparse(target).removeprefix("self.")
            is_doc = isinstance(following, ast.Expr) and isinstance(following.value, ast.Constant)
            doc = inspect.cleandoc(following.value.value) if is_doc else None
            if isinstance(node, ast.AnnAssign) or doc:
                yield Definition(name, name, doc, True)


def _signature(node):
    if isinstance(node, ast.ClassDef):
        init = next((n for n in node.body if getattr(n, "name", "") == "__init__"), None)
        return _signature(init).replace("__init__", node.name) if init else node.name
    if any("property" in ast.unparse(each) for each in node.decorator_list):
        return node.name
    arguments = deepcopy(node.args)
    for each in ast.walk(arguments):
        if isinstance(each, ast.arg):
            each.annotation = None
    return f"{node.name}({re.sub(r'^(self|cls)(, )?', '', ast.unparse(arguments))})"


def _class_body(kind):
    nodes = (n for n in _module_body(kind.__module__) if isinstance(n, ast.ClassDef))
    return next((node.body for node in nodes if node.name == kind.__name__), [])


def members(kind, listed):
    """Return a class's public members, and those of its bases that are not `listed` themselves."""
    found = {}
    for base in kind.__mro__:
        if base is not kind and base in listed:
            break
        if base.__module__.startswith("hitstop"):
            body = _class_body(base)
            init = next((n.body for n in body if getattr(n, "name", "") == "__init__"), [])
            for each in (*_definitions(body), *(d for d in _definitions(init) if d.doc)):
                if each.name not in found or not found[each.name].doc:
                    found[each.name] = each
    return [each for each in found.values() if _is_for_users(kind, each, listed)]


def _is_for_users(kind, member, listed):
    method = getattr(kind, member.name, None)
    # A handler is called by the world, and an override is described where it is first defined.
    is_inherited = not member.doc and any(
        hasattr(base, member.name) for base in kind.__mro__[1:] if base in listed
    )
    is_internal = member.name.startswith("_") or (member.doc or "").startswith("For the engine")
    return not (is_internal or is_inherited or is_marked(method))


def _defined(module, name):
    """Follow imports to the place that defines a name."""
    for each in _definitions(_module_body(module.__name__)):
        if each.name == name:
            return each
    for node in _module_body(module.__name__):
        if isinstance(node, ast.ImportFrom) and name in (alias.name for alias in node.names):
            source = import_module("." * node.level + (node.module or ""), module.__package__)
            if source.__name__.startswith("hitstop"):
                return _defined(source, name)
            return Definition(name, name, f"This is `{source.__name__}.{name}`.", False)
    return Definition(name, name, None, False)


def _results(values):
    """Yield the classes of ours that these functions, or these classes' methods, return."""
    for value in values:
        names = [each.name for each in members(value, values)] if isinstance(value, type) else []
        for function in (value, *(getattr(value, name, None) for name in names)):
            if inspect.isfunction(function):
                result = function.__annotations__.get("return")
                result = get_origin(result) or result
                if isinstance(result, type) and result.__module__.startswith("hitstop"):
                    yield result


def sections():
    """Return each section's title, with the definition and the members of each of its names."""
    public = {}
    for suffix in MODULES:
        names = import_module(f"hitstop{suffix}").__all__
        module = import_module(f"hitstop{suffix or '._names'}")
        public[f"`hitstop{suffix}`"] = {getattr(module, n): (module, n) for n in names}
    listed = {value for values in public.values() for value in values}
    results = {Simulation, *_results(listed)} - listed
    public["What calls return"] = {
        kind: (sys.modules[kind.__module__], kind.__name__)
        for kind in sorted(results, key=lambda kind: kind.__name__)
    }
    return {
        title: [
            (_defined(*place), members(value, listed) if isinstance(value, type) else [])
            for value, place in values.items()
        ]
        for title, values in public.items()
    }


def _bullet(definition):
    return f"- `{definition.signature}`: {' '.join(definition.doc.split())}"


def page():
    lines = [
        "# Reference",
        "",
        "Every public name, from its docstring. `make docs` writes this page.",
    ]
    for title, names in sections().items():
        lines += ["", f"## {title}"]
        for definition, its_members in names:
            fields = ", ".join(f"`{each.name}`" for each in its_members if not each.doc)
            lines += ["", f"### `{definition.signature}`", ""]
            lines.append(f"{definition.doc} Fields: {fields}." if fields else definition.doc or "")
            described = [_bullet(each) for each in its_members if each.doc]
            lines += ["", *described] if described else []
    return "\n".join(lines) + "\n"


def undocumented():
    """Return the public names, methods and properties that have no docstring."""
    return [
        f"{definition.name}.{each.name}".removeprefix(f"{each.name}.")
        for names in sections().values()
        for definition, its_members in names
        for each in (definition, *its_members)
        if not each.doc and (each is definition or not each.is_field)
    ]
