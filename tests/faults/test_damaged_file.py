import random
import sqlite3
from contextlib import closing

import pytest

from hitstop import Store, load_scenario, standard_game
from tests.support import CASES, cli

COMMANDS = ["runs", "log", "verify", "state"]
PAGE = 1024


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    path = tmp_path_factory.mktemp("sound") / "s.db"
    with Store(path) as store:
        load_scenario(standard_game(), CASES / "boss-parry.yaml").play(store)
    return path


def ask(command, folder, damaged):
    path = folder / "s.db"
    path.write_bytes(damaged)
    printed = cli(command, "--store", path)
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == {"s.db": damaged}
    return printed


def flipped(raw, place, bits=0xFF):
    return raw[:place] + bytes([raw[place] ^ bits]) + raw[place + 1 :]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_truncated_file_is_refused_untouched(sound, tmp_path, command):
    raw = sound.read_bytes()
    for size in (0, 15, 99, 100, 1000, *range(PAGE, len(raw), PAGE // 2)):
        status, out, err = ask(command, tmp_path, raw[:size])
        is_listed_as_lost = command == "runs" and ("damaged" in out or "unreadable" in out)
        assert status in (1, 2) or is_listed_as_lost, size
        assert "s.db" in out + err or "run " in out + err or is_listed_as_lost, size


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("row", ["topic = 'header'", "1 ORDER BY rowid DESC"])
def test_a_changed_byte_in_a_run_is_named_as_damage(sound, tmp_path, command, row):
    with closing(sqlite3.connect(sound)) as sql:
        (state,) = sql.execute(f"SELECT state FROM stored_events WHERE {row}").fetchone()
    raw = sound.read_bytes()
    status, out, err = ask(command, tmp_path, flipped(raw, raw.index(state[:20]) + 18))
    if command == "runs":
        # The list goes on past a damaged run, so that the others can still be found.
        assert (status, "damaged" in out) == (0, True)
    else:
        assert status in (1, 2)
        assert "does not match its hash" in " ".join((out + err).split())


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("bits", [0x01, 0x80])
def test_a_changed_byte_in_the_name_of_a_column_is_damage(sound, tmp_path, command, bits):
    raw = sound.read_bytes()
    status, _, err = ask(command, tmp_path, flipped(raw, raw.index(b"topic TEXT"), bits))
    assert (status, "its tables are damaged" in " ".join(err.split())) == (2, True)


@pytest.mark.parametrize(
    "change",
    ["originator_version = 'x' WHERE topic = 'commit'", "state = NULL WHERE topic = 'run'"],
)
def test_a_value_of_another_type_is_damage(sound, tmp_path, change):
    path = tmp_path / "s.db"
    path.write_bytes(sound.read_bytes())
    with closing(sqlite3.connect(path)) as sql:
        sql.executescript(f"UPDATE OR IGNORE stored_events SET {change}")
    status, _, err = ask("log", tmp_path, path.read_bytes())
    assert (status, "wrong type" in " ".join(err.split())) == (2, True)


@pytest.mark.parametrize("place", range(16, 32))
def test_a_changed_setting_in_the_files_header_is_never_written_over(sound, tmp_path, place):
    status, out, err = ask("verify", tmp_path, flipped(sound.read_bytes(), place, 0x02))
    assert (status, "are intact" in out, bool(err)) in [(0, True, False), (2, False, True)]


def test_a_changed_byte_in_the_structure_gives_a_message_or_does_no_harm(sound, tmp_path):
    raw, dice, refused = sound.read_bytes(), random.Random(0), 0
    edges = [*range(16), *range(PAGE - 200, PAGE)]
    places = [start + at for start in range(0, len(raw), PAGE) for at in edges if raw[start + at]]
    for place in dice.sample(places, 60):
        damaged = flipped(raw, place, 1 << dice.randrange(8))
        status, out, err = ask(dice.choice(COMMANDS), tmp_path, damaged)
        assert (status in (0, 1, 2), bool(out + err)) == (True, True), place
        refused += status != 0
    assert refused > 10
