"""The Unity package, compiled with Mono and run against real servers."""

import json
import re
import signal
import threading
from contextlib import contextmanager, suppress
from itertools import count

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect
from websockets.sync.server import serve as serve_websocket

from hitstop import Store, World, standard_game
from hitstop.commands import Spawn, Strike, UseSkill
from tests.support import ROOT, cli

PACK = ROOT / "content" / "pack"
HERO = '守"灯\\人'


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def stored(*types):
    with Store("hitstop.db") as store:
        assert len(store.run_ids()) == 1
        entries = [entry.to_dict() for entry in store.run().entries()]
    return [entry for entry in entries if not types or entry["type"] in types]


def report_on(path):
    assert cli("import", path).status == 0
    return [line.strip() for line in cli("report", "--content", PACK).out.splitlines()]


@contextmanager
def link_that_loses_replies(url):
    """Passes messages on to the server, but hangs up in place of every other reply."""
    replies = count(1)

    def relay(client):
        with suppress(ConnectionClosed, OSError), connect(url, proxy=None) as server:
            for number, message in enumerate(client):
                server.send(message)
                reply = server.recv()
                if number and next(replies) % 2:
                    return
                client.send(reply)

    with serve_websocket(relay, "127.0.0.1", 0, close_timeout=0.1) as link:
        threading.Thread(target=link.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{link.socket.getsockname()[1]}/socket"


def play_through_a_crash(play, name, server, restart):
    """The game plays on while the server is frozen, and then killed, so it cannot be waiting."""
    with link_that_loses_replies(server.url) as url:
        game = play(name, url)
        assert game.reached() == "connected"
        server.send_signal(signal.SIGSTOP)
        game.go_on()
        assert game.reached() == "played on"
        server.kill()
        server.wait()
        game.go_on()
        restart()
        return game.finish()


def test_each_file_of_the_package_has_a_meta_file_with_a_guid_of_its_own():
    paths = set((ROOT / "clients" / "unity").rglob("*"))
    metas = {path for path in paths if path.suffix == ".meta"}
    assert {meta.with_suffix("") for meta in metas} == paths - metas
    guids = {re.search(r"^guid: ([0-9a-f]{32})$", meta.read_text(), re.M)[1] for meta in metas}
    assert len(guids) == len(metas)


def test_the_manuals_steps_give_a_timeline_and_keep_the_last_plays_file(play, tmp_path):
    for _ in range(2):
        assert play("Manual").finish() == ([], "")
    assert (tmp_path / "Logs/fight.1.jsonl").read_text() == (
        tmp_path / "Logs/fight.jsonl"
    ).read_text()
    assert "cleave windup: designed 36 frames, ran 37 in 1 of 1 use" in report_on(
        "Logs/fight.jsonl"
    )
    [hurt] = stored("OnPlayerHurt")
    assert (hurt["entity"], hurt["amount"], hurt["source"]) == ("hero", 14, "Warden")


def test_the_report_exposes_the_samples_extra_frame_as_the_manual_shows(play):
    shown = re.findall(r"^cleave .*", (ROOT / "docs" / "unity.md").read_text("utf-8"), re.M)
    assert shown[0] == "cleave active: designed 12 frames, ran 13 in 20 of 20 uses"
    play("Sample").finish()
    assert set(shown) <= set(report_on("fight.jsonl"))
    play("Sample", "--fixed").finish()
    assert shown[0].replace("13", "12") in report_on("fight.jsonl")


def test_any_value_is_written_as_json_in_a_comma_locale(play, tmp_path):
    _, warnings = play("Values").finish()
    lines = [json.loads(line) for line in (tmp_path / "values.jsonl").read_bytes().splitlines()]
    assert {line.pop("t") for line in lines} == {1234.5}
    assert [line.pop("entity") for line in lines] == ["守灯人", *"aaaaaa"]
    numbers = {"single": -0.1, "tiny": 1e-7, "big": -(2**63), "money": 1234.5, "list": [0.5, 2]}
    assert lines == [
        {"type": "numbers", "nan": None, "infinite": None, "at": {"x": 1.5, "y": 0, "z": 0}}
        | numbers,
        {"type": "text", "cause": 1, "value": '"\\\n\0😀\ufffd'},
        {"type": "object", "type_": "Active", "self": None, "Inherited": -3},
        {"type": "bare"},
        {"type": "dictionary", "0.5": True},
        {"type": "endless"},
        {"position": [1.5, -2, 0]},
    ]
    causes = ["over 250,000 characters", "clock cannot be read", "not finite"]
    assert all(c in line for c, line in zip(causes, warnings.splitlines(), strict=True))
    assert cli("import", "values.jsonl").status == 0


def test_a_payload_has_its_overrides_and_serialized_fields_and_an_input_is_a_line(play, tmp_path):
    assert play("Payloads").finish() == ([], "")
    assert (tmp_path / "payloads.jsonl").read_text().splitlines() == [
        '{"t":1,"entity":"hero","type":"damaged","Stored":7,"_amount":2.5,"Computed":25}',
        '{"t":1,"entity":"hero","input":"Active","state_":"held"}',
    ]
    assert cli("import", "payloads.jsonl").err == ""
    hit, press = stored("damaged", "observed_input")
    assert (hit["amount"], press["action"]) == (2.5, "Active")


def test_a_tap_takes_up_to_three_arguments_and_can_name_them(play, tmp_path):
    assert play("Taps").finish() == ([], "")
    assert (tmp_path / "taps.jsonl").read_text().splitlines() == [
        '{"t":1,"entity":"hero","type":"damaged","amount":2.5,"source":"boss"}',
        '{"t":1,"entity":"hero","type":"three","type_":1,"arg2":"Active","arg3":true}',
        '{"t":1,"entity":"hero","type":"took","items":["key","map"]}',
    ]


@pytest.mark.parametrize("is_live", [False, True])
def test_states_keep_their_lengths_when_the_clock_is_reset(play, serve, is_live):
    if is_live:
        play("Scenes", serve("--observe").url).finish()
    else:
        assert play("Scenes").finish()[1].count("clock cannot be read") == 1
        assert cli("import", "scenes.jsonl").status == 0
        assert len(stored("roar")) == 3
    printed = cli("report", "--content", PACK).out
    assert "cleave windup: designed 36 frames, ran 36 in 3 of 3 uses" in printed
    assert "Idle" not in printed


def test_each_line_is_stored_once_through_lost_replies_and_a_crash(play, serve):
    _, warnings = play_through_a_crash(
        play, "Record", serve("--observe"), lambda: serve("--observe")
    )
    ticks = stored("tick")
    assert [tick["number"] for tick in ticks] == list(range(1, 2701))
    assert [tick["t"] for tick in ticks] == pytest.approx([n / 60 for n in range(1, 2701)])
    assert stored()[-1]["type"] == "run_closed"
    assert "Trying again" in warnings


def test_a_world_driven_through_lost_replies_and_a_crash_has_the_log_of_a_local_one(play, serve):
    heard, warnings = play_through_a_crash(play, "Drive", serve(), lambda: serve("--resume"))

    game, expected = standard_game(), []
    with World(game, game.load_content(PACK)) as world:
        world.subscribe(lambda entry: expected.append(entry.to_dict()))
        for t, command in [
            (0, Spawn(HERO, "keeper")),
            (0, Spawn("boss", "ash_warden", (1.5, 2, 9))),
            (0.5, UseSkill("boss", "cleave")),
            (1, Strike("boss", HERO)),
            (1.15, Strike("boss", HERO)),
        ]:
            world.advance_to(t)
            world.send(command)
        world.advance_to(3)
        assert stored() == expected
        assert [line for line in heard if line[0] != ">"] == [
            "{seq} {t:.3f} {type} {entity}".format_map(entry) for entry in expected
        ]
    assert [line[2:] for line in heard if line[0] == ">"] == [
        *("spawn ok", "spawn ok", "use_skill ok"),
        *("strike hitbox_off", "no_such_command bad_command", "strike ok"),
    ]
    assert "no_such_command" in warnings


def test_a_frozen_server_costs_bounded_memory_and_the_run_counts_what_was_dropped(play, serve):
    server = serve("--observe")
    server.send_signal(signal.SIGSTOP)
    game = play("Flood", server.url)
    grown, kept = map(int, game.reached().split())
    # The game wrote 80 MB, and may keep 8 MB, which the heap rounds up.
    assert grown < 20e6
    server.kill()
    server.wait()
    serve("--observe")
    game.go_on()
    printed, warnings = game.finish()
    assert printed == ["False"]
    *ticks, gap, after = stored("tick", "lines_dropped", "after")
    assert (len(ticks), gap["count"], after["type"]) == (kept, 20_000 - kept, "after")
    assert warnings.count("new lines are dropped") == 1
    assert "a line is left out: position is 'nowhere'" in warnings


def test_commands_that_wait_at_close_are_saved_and_can_be_applied_once_each(play, serve, tmp_path):
    server = serve()
    game = play("Backlog", server.url)
    assert game.reached() == "connected"
    # Once it wakes, it applies a frame of which the game never hears.
    server.send_signal(signal.SIGSTOP)
    game.go_on()
    printed, warnings = game.finish()
    server.send_signal(signal.SIGCONT)
    saved = tmp_path / "token.unsent-frames.jsonl"
    assert printed == ["False False", "1 ok", "100 unsent", "1 closed"]
    assert f"100 still waited, and are in {saved}" in warnings
    assert "despawn is not sent" in warnings

    manual = (ROOT / "docs" / "reference" / "socket.md").read_text("utf-8")
    [resend] = re.findall(r"```py\n(.*?)```", manual, re.DOTALL)
    resend = resend.replace("Logs/hitstop.token", "token").replace("Logs/hitstop", "token")
    exec(resend.replace("ws://127.0.0.1:7474/socket", server.url), {})
    sent = [(entry["t"], entry["entity"].rstrip("x")) for entry in stored("despawn")]
    assert sent == [(n / 2, str(n)) for n in range(100)]


def test_lines_that_their_file_refuses_are_saved_elsewhere_with_no_close(
    play, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    (tmp_path / "taken").touch()
    saved = tmp_path / "data/hitstop/fight.unsent.jsonl"
    assert f"1 still waited, and are in {saved}" in play("Blocked").finish()[1]
    assert cli("import", saved).status == 0
    assert len(stored("roar")) == 1


def test_lines_that_no_server_took_are_left_in_a_file(play, serve, tmp_path):
    server = serve("--observe", "--store", "served.db")
    game = play("Unsent", server.url)
    assert game.reached() == "connected"
    server.kill()
    server.wait()
    game.go_on()
    printed, warnings = game.finish()
    assert printed == ["False"]
    assert f"2 still waited, and are in {tmp_path / 'token.unsent.jsonl'}" in warnings
    assert cli("import", "token.unsent.jsonl").status == 0
    first, second = stored("first", "second")
    assert (first["cause"], second["cause"]) == (None, first["seq"])


CLOCK = """
from hitstop import Game, Machine
from hitstop.frontends.socket import frames

frames.MAX_CATCH_UP_WORK = 20

class Clock(Machine, tag="clock"):
    states = [{"name": "on", "timeout": 3, "on_timeout": "tick"}]
    transitions = [["tick", "on", "on"]]

game = Game("clocks", [Clock])
"""


def test_a_command_waits_for_a_world_that_is_catching_up_and_a_second_play_joins_it(
    play, serve, tmp_path
):
    (tmp_path / "clocks.py").write_text(CLOCK)
    server = serve("--app", "clocks:game")
    for _ in range(2):
        assert play("Pause", server.url).finish() == (["True"], "")
    assert [entry["t"] for entry in stored("spawn", "despawn")] == [0, 700, 700, 1400]
