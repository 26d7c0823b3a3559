"""What the page can ask, and the bounds on each question."""

from typing import Annotated

from msgspec import Meta, Struct

from ....base.timing import ZERO, Time

Count = Annotated[int, Meta(ge=0, le=2**53)]


class OfRun(Struct, kw_only=True):
    """Names a run, and perhaps another to compare it with."""

    run: str
    versus: str = ""


class Lanes(OfRun):
    """A stretch of time, its width in pixels, and a range of lanes."""

    start: Time
    end: Time
    pixels: Annotated[int, Meta(ge=1, le=20_000)]
    first: Count = 0
    count: Annotated[int, Meta(ge=0, le=200)] = 40
    filter: str = ""


class Moment(OfRun):
    """A time, and the lane whose diagram to show."""

    at: Time
    entity: str = ""
    machine: str = ""
    number: int = 0
    filter: str = ""


class Search(OfRun):
    """Where to start in the log, and the words that an entry must hold."""

    after: Count | None = None
    at: Time = ZERO
    backward: bool = False
    most: Annotated[int, Meta(ge=1, le=200)] = 40
    words: str = ""
    brief: bool = False


class One(OfRun):
    """One entry."""

    seq: Count


class Nothing(Struct):
    """For a route with no parameters."""
