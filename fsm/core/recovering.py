"""Puts a rebuilt state into the entities and components that a game already holds."""

from msgspec.structs import astuple, force_setattr

from .component import Component, bind
from .engine import Engine
from .entity import Entity


def with_objects_of(faulted: Engine, rebuilt: Engine) -> Engine:
    """Return the rebuilt engine, which now has the faulted one's entities and components."""
    entities = [faulted.root, *faulted.entities.values()]
    components = [runner.component for each in entities for runner in each.runners.values()]
    # The failed step may have removed one, and added another in its place.
    entities += (each for each in faulted.removed if isinstance(each, Entity))
    components += (each for each in faulted.removed if isinstance(each, Component))
    held_entities = {each.id: each for each in entities}
    held_components = {(each.id, each.label): each for each in components}

    for new in (rebuilt.root, *rebuilt.entities.values()):
        entity = held_entities.get(new.id, new)
        for name in Entity.__slots__:
            setattr(entity, name, getattr(new, name))
        if entity.id:
            rebuilt.entities[entity.id] = entity
        else:
            rebuilt.root = rebuilt.sim._root = entity
        for runner in entity.runners.values():
            held = held_components.get((entity.id, runner.label), runner.component)
            runner.component = _filled(held, runner.component)
            runner.entity = entity
            bind(runner, entity)
    if rebuilt.step.waiting:
        # They know what they have read by the objects that were replaced.
        rebuilt.step.waiting.wake_all()
    return rebuilt


def _filled(held: Component, new: Component) -> Component:
    for name, value in zip(new.__struct_fields__, astuple(new), strict=True):
        force_setattr(held, name, value)
    return held
