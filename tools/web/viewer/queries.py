"""What the page can ask, and the bounds on each question."""

from typing import Annotated

from msgspec import Meta, Struct

from ....base.timing import ZERO, Time

Count = Annotated[int, Meta(ge=0, le=2**53)]


class OfRun(Struct, kw_only=True):
    run: str
    versus: str = ""


class Lanes(OfRun):
    start: Time
    end: Time
    pixels: Annotated[int, Meta(ge=1, le=20_000)]
    first: Count = 0
    count: Annotated[int, Meta(ge=0, le=200)] = 40
    filter: str = ""


class Moment(OfRun):
    at: Time
    entity: str = ""
    machine: str = ""
    number: int = 0
    filter: str = ""


class Search(OfRun):
    after: Count | None = None
    at: Time = ZERO
    backward: bool = False
    most: Annotated[int, Meta(ge=1, le=200)] = 40
    words: str = ""
    brief: bool = False


class One(OfRun):
    seq: Count


class Nothing(Struct):
    pass
