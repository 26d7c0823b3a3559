import json
import re
import signal
import socket
import sqlite3
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosedError, InvalidStatus
from websockets.sync.client import connect

from hitstop import Store, standard_game, verify
from tests.frontends.socket.client import CAST, HIT, Client, stored
from tests.support import CASES, FAULTY, ROOT


@pytest.fixture
def arguments():
    return ["--content", CASES / "pack.yaml", "--page", ROOT / "examples" / "browser_hud.html"]


@pytest.fixture
def server(start, arguments):
    return start("serve", *arguments)


@pytest.fixture
def join(server):
    with ExitStack() as stack:

        def join_as(role, **options):
            client = Client(
                stack.enter_context(
                    connect(server["url"], max_size=None, close_timeout=0.1, **options)
                )
            )
            token = {"token": server["token"], "client": "engine"} if role == "driver" else {}
            client.welcome = role and client.say("hello", protocol=1, **token)
            return client

        yield join_as


def test_an_engine_drives_a_world_with_one_message_and_one_reply_a_frame(join, server, tmp_path):
    engine = join("driver")
    first = engine.frame(1, 0, *CAST, {"do": "use_skill", "entity": "boss", "skill": "cleave"})
    assert (first["next_due"], [o["accepted"] for o in first["outcomes"]]) == (0.5, [True] * 3)
    strike = {"do": "strike", "entity": "boss", "target": "hero"}
    second = engine.frame(2, 0.75, strike | {"at": 0.5}, strike)
    assert [(o["reason"], o["margin"]) for o in second["outcomes"]] == [
        (None, None),
        ("hitbox_off", 0.05),
    ]
    assert first["entries"] + second["entries"] == stored(tmp_path)

    server["process"].send_signal(signal.SIGINT)
    assert server["process"].wait(20) == 0
    with Store(tmp_path / "hitstop.db") as store:
        verdict = verify(standard_game(), store.run())
    assert (bool(verdict), verdict.is_closed) == (True, True)


def test_a_frame_that_is_sent_again_is_applied_once_even_on_a_new_connection(join, tmp_path):
    engine = join("driver")
    engine.frame(1, 0, *CAST)
    reply = engine.frame(2, 1, HIT)
    engine.connection.close()
    again = join("driver")
    assert (again.welcome["last_frame"], again.frame(2, 1, HIT)) == (2, reply)
    assert again.frame(2, 1, HIT, HIT)["code"] == again.frame(0, 2)["code"] == "stale"
    assert sum(entry["type"] == "damaged" for entry in stored(tmp_path)) == 1


def test_a_subscriber_resumes_from_its_last_seq_with_no_gap_or_repeat(join, tmp_path):
    engine, hud = join("driver"), join("watcher")
    assert hud.say("subscribe", after=0)["type"] == "subscribed"
    seen = hud.entries_up_to(engine.frame(1, 0, *CAST)["seq"])
    hud.connection.close()
    engine.frame(2, 1, *[HIT] * 700)
    hud = join("watcher")
    hud.say("subscribe", after=seen[-1]["seq"], run=hud.welcome["run"])
    seen += hud.entries_up_to(engine.frame(3, 2, HIT)["seq"])
    assert seen == stored(tmp_path)


def test_a_subscription_can_be_to_a_channel_an_entity_or_a_projection(join):
    engine, channel, projection = join("driver"), join("watcher"), join("watcher")
    channel.say("subscribe", channels=["health_set"], entity="boss")
    projection.say("subscribe", channels=[], projections=["hud"])
    assert projection.hear()["views"] == {"hud": {}}
    engine.frame(1, 0.5, *CAST, HIT)
    assert [(e["type"], e["entity"]) for e in channel.hear()["entries"]] == [("health_set", "boss")]
    update = projection.hear()
    assert (update["t"], update["views"]["hud"]["boss"]["health"]) == (0.5, 999)


def test_a_client_that_reads_nothing_stalls_no_one_and_misses_nothing(join, server, tmp_path):
    narrow = socket.socket()
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    narrow.connect(("127.0.0.1", urlsplit(server["url"]).port))
    engine, slow = join("driver"), join("watcher", sock=narrow, max_queue=1)
    slow.say("subscribe", after=0)
    engine.frame(0, 0, *CAST)
    # Some 15 MB, which is more than the sockets' buffers hold.
    for frame in range(1, 151):
        reply = engine.frame(frame, frame / 60, *[HIT | {"damage": 0, "skill": "x" * 5000}] * 20)
    assert slow.entries_up_to(reply["seq"]) == stored(tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_clients_that_read_nothing_do_not_grow_the_servers_memory(join, server):
    def megabytes():
        status = Path(f"/proc/{server['process'].pid}/status").read_text()
        return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1024

    engine = join("driver")
    engine.frame(0, 0, *CAST)
    for _ in range(10):
        join("watcher", max_queue=1).say("subscribe")
    before = megabytes()
    # Some 25 MB for each of the ten.
    for frame in range(1, 501):
        engine.frame(frame, frame / 60, HIT | {"damage": 0, "skill": "x" * 50_000})
    assert megabytes() - before < 100


def test_many_huds_each_get_every_entry_and_the_last_view(join, tmp_path):
    engine, huds = join("driver"), [join("watcher", max_queue=None) for _ in range(20)]
    for hud in huds:
        hud.say("subscribe", projections=["hud"])
    engine.frame(0, 0, *CAST)
    for frame in range(1, 31):
        engine.frame(frame, frame, HIT)
    log = stored(tmp_path)
    for hud in huds:
        entries = []
        while (message := hud.hear()).get("t") != 30:
            entries += message.get("entries", ())
        assert (entries, message["views"]["hud"]["boss"]["health"]) == (log, 970)


BAD = [
    ("{", "malformed", "truncated"),
    (b"\xff", "malformed", "JSON is malformed"),
    ('{"type": "frme"}', "malformed", "frme"),
    ('{"type": "frame", "id": 2}', "malformed", "missing required field `t`"),
    (
        '{"type": "frame", "id": 2, "t": 2, "commands": [{"a": ' + "[" * 99 + "]" * 99 + "}]}",
        "malformed",
        "64",
    ),
    ('{"type": "frame", "id": 2, "t": 0.5}', "bad_time", "from the world's 1.0"),
    ('{"type": "frame", "id": 2, "t": 1e8}', "bad_time", "limit of 30 days"),
    ([HIT, HIT | {"damage": -1}], "bad_command", "commands.1.damage"),
    ([HIT, {"do": "spawn", "entity": "x", "kind": "ogr"}], "bad_command", "Did you mean 'ogre'"),
    ([HIT, HIT | {"at": 1.5}], "bad_command", "in order"),
    ([HIT, HIT | {"answers": 9999}], "bad_command", "only goes up to"),
    ([HIT, {"do": "reload_content", "content": "pack.yaml"}], "bad_command", "expected object"),
    ('{"type": "subscribe", "channels": ["damage"]}', "unknown", "Did you mean 'damaged'"),
    ('{"type": "subscribe", "after": 9999}', "other_run", "at seq"),
    ('{"type": "hello", "protocol": 2}', "protocol", "protocol 1"),
]


def test_a_bad_message_gets_a_clear_error_and_changes_nothing(join, tmp_path):
    engine = join("driver")
    engine.frame(1, 1, *CAST)
    before = stored(tmp_path)
    for message, code, complaint in BAD:
        frame = {"type": "frame", "id": 2, "t": 2, "commands": message}
        engine.connection.send(json.dumps(frame) if isinstance(message, list) else message)
        error = engine.hear()
        assert (error["type"], error["code"], complaint in error["message"]) == (
            "error",
            code,
            True,
        ), error
    assert (engine.frame(2, 1)["entries"], stored(tmp_path)) == ([], before)
    with pytest.raises(ConnectionClosedError, match="1048576"):
        engine.frame(3, 2, HIT | {"skill": "x" * 2**20})


def test_writing_takes_the_token_and_other_origins_are_kept_out(join):
    stranger = join(None)
    assert stranger.frame(1, 0, *CAST)["code"] == "no_hello"
    assert stranger.say("hello", protocol=1, token="灯")["code"] == "forbidden"
    assert join("watcher").frame(1, 0, *CAST)["code"] == "forbidden"
    assert join("driver").welcome["seq"] == 0
    for origin in ("http://other.example", "null"):
        with pytest.raises(InvalidStatus, match="403"):
            join("watcher", origin=origin)


def test_listening_takes_the_token_in_the_address_or_the_hello(join, server):
    join("driver").frame(1, 0, *CAST)
    with connect(server["url"].partition("?")[0] + "?token=%E7%81%AF") as connection:
        client = Client(connection)
        refusal = client.say("hello", protocol=1, run="other")
        assert refusal["code"] == "forbidden"
        assert server["run"] not in str(refusal)
        assert client.say("subscribe", after=0)["code"] == "no_hello"
        client.say("hello", protocol=1, token=server["token"])
        assert client.say("subscribe", after=0)["type"] == "subscribed"


@pytest.mark.parametrize("arguments", [["--token-file", "token", "--origin", "http://hud.example"]])
def test_a_token_file_is_private_and_a_named_origin_is_let_in(join, server, tmp_path):
    token = tmp_path / "token"
    assert (token.read_text().strip(), token.stat().st_mode & 0o077) == (server["token"], 0)
    assert join("watcher", origin="http://hud.example").welcome["drives"] is False


def test_a_frame_that_the_store_refused_is_stored_once_when_it_is_sent_again(join, tmp_path):
    engine = join("driver")
    with closing(sqlite3.connect(tmp_path / "hitstop.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        assert engine.frame(1, 0, *CAST)["code"] == "store"
    assert engine.frame(1, 0, *CAST)["entries"] == stored(tmp_path) != []


def test_a_rule_that_raises_costs_only_its_own_step(start, tmp_path):
    (tmp_path / "faulty.py").write_text(FAULTY)
    server = start("serve", "--app", "faulty:game")
    with connect(server["url"]) as connection:
        engine = Client(connection)
        engine.say("hello", protocol=1, token=server["token"])
        spawn = {"do": "spawn", "entity": "a", "kind": "bomb", "at": 0}
        reply = engine.frame(
            1, 2, spawn, {"do": "poke", "entity": "a"}, spawn | {"entity": "b", "at": 2}
        )
    assert [outcome["reason"] for outcome in reply["outcomes"]] == [None, "faulted", None]
    assert [entry["t"] for entry in reply["entries"] if entry["type"] == "faulted"] == [1, 2]


def test_the_browser_hud_shows_the_fight_and_survives_a_lost_connection(page, join, server):
    assert len((ROOT / "examples" / "browser_hud.html").read_text("utf-8").splitlines()) < 100
    page.add_init_script(
        "window.WebSocket = class extends WebSocket {"
        "  constructor(url) { super(url); window.latest = this; } }"
    )
    page.goto(server["page"])
    engine = join("driver")
    engine.frame(1, 0, *CAST, HIT, {"do": "use_skill", "entity": "boss", "skill": "cleave"})
    expect(page.locator("#rows")).to_contain_text("warden 999")
    page.evaluate("window.latest.close()")
    engine.frame(2, 1, HIT)
    expect(page.locator("#rows")).to_contain_text("cleave: vulnerable!")
    expect(page.locator("progress.cast")).to_have_attribute("value", re.compile(r"^0\.66"))
    expect(page.locator("#hits li")).to_have_text([re.compile(f"boss takes {n}") for n in (1, 2)])
