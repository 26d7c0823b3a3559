"""Finds the objects that are items: those whose class a schema names."""

from collections.abc import Iterable
from pathlib import Path

from ..document import Document
from ..schema import Schema
from .asset import UnityObject, read_objects
from .mapping import Mapper
from .project import Project
from .values import member_of


def read_assets(
    root: Path, files: Iterable[Path], schemas: Iterable[type[Schema]]
) -> list[Document]:
    """Return the items in these files, and those elsewhere in the project to which they refer."""
    by_class = {schema.unity_class: schema for schema in schemas if schema.unity_class}
    project = Project(root)
    items: list[tuple[UnityObject, type[Schema], str]] = []
    ids: dict[tuple[Path, str], str] = {}

    def id_of(found: UnityObject) -> str | None:
        """Return the id of the item that an object is, and list it. None if it is no item."""
        if not (schema := next(filter(None, map(by_class.get, project.classes_of(found))), None)):
            return None
        if (key := (found.file.resolve(), found.file_id)) not in ids:
            own = member_of(found.document.data, schema.id_field or "id")
            ids[key] = own if own and isinstance(own, str) else found.name
            items.append((found, schema, ids[key]))
        return ids[key]

    for file in files if by_class else ():
        for found in read_objects(file).values():
            id_of(found)
    # The list grows as references are followed.
    return [Mapper(project, id_of, found).document(schema, name) for found, schema, name in items]
