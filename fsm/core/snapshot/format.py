"""What a snapshot holds. Each format only adds to the one before, so the same types read all."""

from hashlib import sha256
from typing import Any

import msgspec
from msgspec import Raw, Struct, field

from ....base.exact import Position
from ....channels.core.clock import Clock
from ....channels.core.codec import class_decoder, encode
from ....channels.core.dumping import Tables
from ..runner import Scalar

FORMAT = 3


class SavedEntity(Struct, array_like=True):
    """An entity, without its components."""

    id: str
    kind: str
    section: str | None
    position: Position
    born: int
    clock: Clock
    rolls: dict[str, int]


class SavedObject(Struct, omit_defaults=True):
    """An entry or a projection, by its tag."""

    tag: str
    version: int
    fields: Raw
    panel_versions: dict[str, int] = {}
    """For a HUD: by tag, each panel's `schema_version` that is not 1."""
    start: str = ""
    """For a projection: the JSON of the state it began with. Empty if that had only defaults."""
    filters: str = ""
    """For a projection: which entries it heard. Empty if it heard all."""


class SavedTrigger(Struct, array_like=True):
    """A trigger in a machine's buffer."""

    number: int
    trigger: str
    args: list[Scalar | SavedObject]
    kwargs: dict[str, Scalar | SavedObject]
    cause: int | None
    command: str | None
    reason: str


class SavedComponent(Struct, array_like=True):
    """A system, a component or a machine."""

    entity: str
    tag: str
    key: str | None
    state: str | None
    fields: Any
    """A node of `dumping`. Formats 1 and 2 have a plain JSON object."""
    rank: int
    """Its place among all components of its class."""
    version: int = 1
    timed_states: list[str] | None = None
    """Those of its current states that the rules gave a timeout. Format 1 does not say."""
    buffered: list[SavedTrigger] = []
    memory: dict[str, str] = {}
    """For each history state that has been left, the state that it was in."""


class SavedTimer(Struct, array_like=True):
    """A timer. Running ones are listed in the order in which they fire."""

    component: int
    key: str | int
    number: int
    action: str
    args: tuple[Any, ...]
    group: str
    cause: int | None
    due: int | None
    left: int | str
    """Flicks of its own time, as text if a fraction. Format 1 has it only for a stopped timer."""
    state: str | None = None


class SavedHost(Struct, omit_defaults=True):
    """The world's host. Only a class that takes it over can load its node."""

    settings: dict[str, Any]
    node: Any
    tables: Tables
    unheard: list[SavedObject] = []
    """The entries that it has yet to hear."""
    queued: list[SavedObject] = []
    """The commands that wait for the end of a delivery."""


class Snapshot(Struct):
    """The whole file, but for its `digest`, which shows damage."""

    format: int
    game: str
    run: str | None
    seed: int
    flicks: int
    seq: int
    content: dict[str, Any]
    entities: list[SavedEntity]
    components: list[SavedComponent]
    timers: list[SavedTimer]
    timers_set: int
    projections: list[SavedObject] = []
    tables: Tables = field(default_factory=Tables)
    """What the components' nodes refer to."""
    renamed: dict[str, dict[str, str | None]] | None = None
    """By tag, the renames that the rules already had. Formats 1 and 2 do not say."""
    host: SavedHost | None = None


class _Cover(Struct):
    format: int
    digest: str | None = None


def pack(snapshot: Snapshot) -> bytes:
    """Return the file: one JSON object, whose last key is a digest of the others."""
    data = encode(snapshot)
    return data[:-1] + _ending(_digest(data))


def unpack(data: bytes) -> Snapshot:
    """Read a file of any format. Raises `ValueError` or `MsgspecError`."""
    cover = class_decoder(_Cover).decode(data)
    if cover.format > FORMAT:
        raise ValueError(f"its format, {cover.format}, needs a newer hitstop")
    if cover.digest is not None and not _is_as_packed(data, cover.digest):
        # A game may have kept it within JSON of its own, with other spaces and escapes.
        fields = msgspec.json.decode(data)
        del fields["digest"]
        data = encode(fields)
        if cover.digest != _digest(data):
            raise ValueError(
                "it does not match its digest, so it was damaged or edited. Sorting its keys or "
                "writing 1.0 as 1 can change the game too, so keep a snapshot as text. "
                'To load this one as it is, delete its "digest" key'
            )
    snapshot: Snapshot = class_decoder(Snapshot).decode(data)
    return snapshot


def _is_as_packed(data: bytes, digest: str) -> bool:
    return isinstance(data, bytes) and _digest(data.removesuffix(_ending(digest)) + b"}") == digest


def _ending(digest: str) -> bytes:
    return b',"digest":' + encode(digest) + b"}"


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:32]
