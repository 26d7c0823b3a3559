"""A save that was changed is refused as it is restored, and not when the game comes upon it."""

import json
import random
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

import pytest

from hitstop import Component, World
from hitstop.errors import DeclarationError, InputError
from tests.fsm.core.probe import Probe
from tests.store.farm import CONTENT, GAME, play


def editable(saved):
    return json.dumps(json.loads(saved) | {"digest": None}).encode()


def places(data):
    for key in list(data) if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], (dict, list)):
            yield from places(data[key])


@pytest.fixture(scope="module")
def played():
    world = World(GAME, CONTENT, seed=7)
    play(world)
    return world


def test_any_edit_is_refused(played):
    saved, chance = played.snapshot(), random.Random(1)
    for _ in range(60):
        data = json.loads(saved)
        holder, key = chance.choice(list(places(data)))
        holder[key] = 0 if holder[key] else 1
        with pytest.raises(InputError, match=r"damaged or edited|\$\.digest"):
            World.restore(GAME, json.dumps(data).encode())


def test_it_may_be_written_with_other_spaces_or_edited_without_its_digest(played):
    indented = json.dumps(json.loads(played.snapshot()), indent=2).encode()
    again = World.restore(GAME, World.restore(GAME, indented).snapshot())
    assert again.checksum() == played.checksum()
    edited = editable(indented).replace(b'"seed": 7', b'"seed": 8')
    assert World.restore(GAME, edited).seed == 8


def test_one_whose_keys_were_sorted_is_refused_with_the_fix(played):
    resorted = json.dumps(json.loads(played.snapshot()), sort_keys=True).encode()
    with pytest.raises(InputError, match=r'Sorting its keys.*delete its "digest" key'):
        World.restore(GAME, resorted)


class Diary(Component, tag="diary"):
    when: Any = None


def probe_with(when):
    probe = Probe(Diary)
    probe.do(lambda entity: entity.add(Diary(when)))
    return probe


@pytest.mark.parametrize(
    "when",
    [
        datetime(2026, 3, 28, 12, tzinfo=ZoneInfo("Europe/Paris")),
        datetime(2026, 10, 25, 2, 30, tzinfo=ZoneInfo("Europe/Paris"), fold=1),
        datetime(1900, 1, 1, tzinfo=ZoneInfo("Europe/Paris")),
        datetime(2026, 1, 1, tzinfo=timezone(timedelta(hours=-3, seconds=7))),
        datetime(2026, 1, 1, tzinfo=UTC),
        datetime(2026, 1, 1, 0, 0, 0, 5, fold=1),
        time(9, tzinfo=ZoneInfo("Asia/Tokyo")),
    ],
    ids=repr,
)
def test_a_time_keeps_its_zone(when):
    probe = probe_with(when)
    world = World.restore(probe.game, probe.world.snapshot())
    assert repr(world.find("e")[Diary].when) == repr(when)


def test_a_zone_that_could_not_be_found_again_is_refused():
    class Mars(tzinfo):
        def utcoffset(self, when):
            return when and timedelta(hours=when.month)

    with pytest.raises(DeclarationError, match="when holds a time whose zone"):
        probe_with(datetime(2026, 1, 1, tzinfo=Mars())).world.snapshot()
