import json
import re
import shutil
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect

from benchmarks import crowd, viewer
from hitstop import Recorder, Store, export, fork, standard_game
from tests.frontends.conftest import at
from tests.frontends.viewer.canvas import ACTIVE, GOOD, HIT, SKILL_LANE, WINDUP, Canvas, place
from tests.support import ROOT, cli

GAME = standard_game()


def test_a_fight_is_drawn_and_a_click_explains_a_hit(page, demo, url):
    run, _, hero = demo
    page.goto(f"{url}#run={run.id}&start=0&end=4")
    expect(page.locator("#status")).to_have_text("203 entries, 17 s")
    canvas = Canvas(page, 0, 4)
    canvas.wait_for_colour(WINDUP, 1.05, SKILL_LANE)
    canvas.wait_for_colour(ACTIVE, 1.28, SKILL_LANE, 0.25)
    canvas.wait_for_colour(GOOD, 1.7, SKILL_LANE, 0.88)
    canvas.wait_for_colour(HIT, 1.1, 0, 0.56)

    page.mouse.click(*canvas.on_page(1.1, 0, 0.56))
    inspector = page.locator("#inspector")
    expect(inspector).to_contain_text(f"{hero}'s parry was 50 ms (3 frames) late")
    expect(inspector.locator(".entry")).to_contain_text(["hitbox on: cleave", f"strike {hero}"])
    expect(page.locator("#hud")).to_contain_text("86 / 100")
    expect(page.locator("#diagram h2")).to_contain_text(hero)
    page.mouse.click(*canvas.on_page(1.2, SKILL_LANE, 0.25))
    expect(page.locator("#diagram .now > text")).to_have_text("active")
    page.mouse.click(*canvas.on_page(1.1, 0, 0.56))

    page.wait_for_url(re.compile("seq=22"))
    page.reload()
    expect(inspector).to_contain_text("takes 14 damage")
    expect(page.locator("#clock")).to_contain_text("1.100 s")
    assert page.evaluate("[window.hacked, document.images.length]") == [None, 0]


def test_the_keyboard_steps_and_plays_and_the_mouse_scrubs_zooms_and_pans(page, demo, url):
    page.goto(f"{url}#run={demo[0].id}&t=1&start=0&end=4")
    clock, selected = page.locator("#clock"), page.locator("#events .selected")
    expect(page.locator("#hud")).to_contain_text("100 / 100")
    for key in ("ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
    expect(clock).to_contain_text("frame 62")
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp"):
        page.keyboard.press(key)
    expect(selected).to_have_attribute("data-seq", "21")

    canvas = Canvas(page, 0, 4)
    page.mouse.click(*canvas.on_page(3.5))
    expect(page.locator("#hud")).to_contain_text("staggered")
    page.mouse.move(*canvas.on_page(2, 1))
    page.mouse.wheel(0, -347)
    page.wait_for_url(re.compile(r"end=(2\.99|3\.00)"))
    page.mouse.down()
    page.mouse.move(*canvas.on_page(1, 1), steps=4)
    page.mouse.up()
    page.wait_for_url(re.compile(r"end=3\.(49|50)"))
    assert float(place(page)["start"]) == pytest.approx(1.5, abs=0.01)

    page.select_option("#speed", "4")
    page.click("#play")
    expect(page.locator("#hud")).to_contain_text("phase 2")
    page.keyboard.press("End")
    expect(clock).to_contain_text("17.000 s")
    expect(page.locator("#play")).to_have_text("Play")


def test_search_filter_and_the_report(page, demo, url):
    page.goto(url)
    page.fill("#search", "WARDEN phase")
    expect(page.locator("#events .entry")).to_have_text([re.compile(f"phase {n}") for n in (2, 3)])
    page.locator("#events .entry").last.click()
    expect(page.locator("#clock")).to_contain_text("8.500 s")
    page.fill("#filter", "wisp")
    expect(page.locator("#hud h3")).to_have_text([re.compile("warden/wisp/1")])
    page.click("[data-tab=report]")
    expect(page.locator("#tables")).to_contain_text("100 from")


def test_a_fork_opens_laid_over_its_original(page, demo, url):
    run, store, _ = demo
    fork(GAME, run, store, {"patterns.cleave.windup_duration": 0.9})
    page.goto(url)
    expect(page.locator("#versus")).to_have_value(run.id)
    canvas = Canvas(page, -0.255, 17.255)
    canvas.wait_for_colour(WINDUP, 1.3, SKILL_LANE, 0.12)
    page.mouse.move(*canvas.on_page(1.6, SKILL_LANE, 0.6))
    expect(page.locator("#timeline")).to_have_attribute("title", re.compile("other run: recovery"))
    page.click("[data-tab=diff]")
    expect(page.locator("#tables")).to_contain_text("warden: dies at 13 s -> never")


def test_an_observed_game_is_followed_from_one_session_to_the_next(page, url, store_path):
    with Store(store_path) as store:
        with Recorder(store) as first:
            first.state("boss", "skill", "Windup", t=1)
            first.flush()
            page.goto(url)
            expect(page.locator("#hud")).to_contain_text("skill: Windup")
        with Recorder(store) as second:
            second.state("boss", "skill", "Recovery", t=1)
            expect(page.locator("#hud")).to_contain_text("skill: Recovery")


def get(url, **headers):
    try:
        with urlopen(Request(url, headers=headers)) as response:
            return response.status, response.read()
    except HTTPError as error:
        with error:
            return error.code, error.read()


def test_what_is_sent_depends_on_the_pixels_and_not_on_the_run(page, url, store_path):
    crowd.record(store_path, 600, timed=True)
    page.goto(url)
    expect(page.locator("#status")).to_have_text("60,301 entries, 10 s")
    expect(page.locator("#hud")).to_contain_text("and 88 more")
    run = json.loads(get(at(url, "api/runs"))[1])[0]["id"]
    for end, most in ((10, 100), (5, 100), (0.2, 14)):
        view = json.loads(
            get(at(url, f"api/lanes?run={run}&start=0&end={end}&pixels=200&count=6"))[1]
        )
        sizes = [len(lane["layers"][0]["bars"]) for lane in view["lanes"] if lane["machine"]]
        assert (view["total"], len(sizes)) == (200, 3)
        assert all(0 < size <= most for size in sizes)


def test_only_this_machines_own_pages_are_answered_and_only_with_the_viewers_files(demo, url):
    port = urlsplit(url).port
    assert url.startswith("http://127.0.0.1:")
    assert get(at(url, "api/runs"), Origin=f"http://localhost:{port}")[0] == 200
    for headers in (
        {"Host": f"other.example:{port}"},
        {"Origin": "http://other.example"},
        {"Origin": "null"},
    ):
        assert get(at(url, "api/runs"), **headers)[0] == 403
    for path in ("../files.py", "%2e%2e/files.py", "demo.yaml", "hitstop.db"):
        assert get(at(url, path))[0] == 404
    what_if = at(url, f"api/status?run={demo[0].id}&changes=%7B%7D")
    assert [get(what_if)[0], get(what_if, Origin="http://other.example")[0]] == [200, 403]
    for query in (
        f"status?run={demo[0].id}&changes=[",
        "lanes?run=x",
        f"why?run={demo[0].id}&seq=999",
    ):
        status, body = get(at(url, f"api/{query}"))
        assert (status, list(json.loads(body))) == (400, ["error"])


def test_the_exported_page_needs_nothing_else(page, demo, tmp_path):
    run, _, hero = demo
    export(GAME, run, "html", tmp_path / "fight.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "fight.html").as_uri())
    expect(page.locator("#tables")).to_contain_text(f"{hero}'s parry was 50 ms")
    canvas = Canvas(page, -0.255, 17.255)
    canvas.wait_for_colour(ACTIVE, 12.6, SKILL_LANE, 0.25)
    page.mouse.click(*canvas.on_page(1.1, 0, 0.56))
    expect(page.locator("#inspector")).to_contain_text(f"strike {hero}")
    expect(page.locator("#inspector .verdict")).to_contain_text("50 ms (3 frames) late")
    canvas.wait_for_colour(GOOD, 0.9, 0, 0.94)
    page.mouse.click(*canvas.on_page(1.15, 0, 0.16))
    expect(page.locator("#inspector h3")).to_contain_text("defend: parry")
    expect(page.locator("#inspector .verdict")).to_contain_text("50 ms (3 frames) late")
    page.locator("tr.link", has_text="100 from").click()
    expect(page.locator("#inspector h3")).to_have_text("warden dies")
    page.locator("tr.link", has_text="50 ms").first.click()
    expect(page.locator("#inspector .verdict")).to_contain_text("50 ms (3 frames) late")
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert page.evaluate("[window.hacked, document.images.length]") == [None, 0]


def test_two_fingers_zoom_the_exported_page_on_a_phone(page, demo, tmp_path):
    export(GAME, demo[0], "html", tmp_path / "fight.html")
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((tmp_path / "fight.html").as_uri())
    x, y = Canvas(page, -0.255, 17.255).on_page(8.5, 2)
    touch = page.context.new_cdp_session(page)
    for kind, reach in (("touchStart", 20), ("touchMove", 40), ("touchMove", 80)):
        fingers = [{"x": x + side * reach, "y": y} for side in (-1, 1)]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    Canvas(page, 8.5 - 17.51 / 8, 8.5 + 17.51 / 8).wait_for_colour(WINDUP, 10.6, SKILL_LANE, 0.25)


def test_a_game_of_another_genre_is_drawn_as_it_declares(page, start, tmp_path, monkeypatch):
    for name in ("platformer.py", "platformer_level.yaml"):
        shutil.copy(ROOT / "examples" / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    app = ("--app", "platformer:game")
    cli("run", "platformer_level.yaml", *app)
    cli("export", "--format", "html", "--output", "level.html", *app)
    run = cli("runs", "--json").json[0]["id"]
    cli("fork", "--set", "runners.fox.coyote_time=0.2", *app)

    def find_the_lanes_and_the_table(canvas):
        canvas.wait_for_colour("#a8434b", 4.8, 1, 0.25)
        canvas.wait_for_colour(HIT, 4.9, 0, 0.22)
        page.mouse.move(*canvas.on_page(0.9, 2))
        tip = "jump 0.6 s, 0.5 s to 1.1 s (0.6 s, 36f)"
        expect(page.locator("#timeline")).to_have_attribute("title", tip)
        expect(page.locator("#legend")).to_contain_text("━coins")
        expect(page.locator("#tables section").first.locator("td")).to_have_text(["fox", "2", "1"])

    page.goto(f"{start('view', '--no-open', *app)['url']}#run={run}&t=0.8&start=0&end=6&tab=report")
    expect(page.locator("#hud .meter")).to_have_text("air50%")
    expect(page.locator("#hud .chips span")).to_have_text(["coins: 1", "runner: jumping"])
    expect(page.locator("#pages button")).to_have_text(["Timeline"])
    find_the_lanes_and_the_table(Canvas(page, 0, 6))
    Canvas(page, 0, 6).drag(1.095, 1.3, 1)
    expect(page.locator("#changes")).to_contain_text("runners.fox.jump_time0.6")
    expect(page.locator("#changes input")).to_have_value("0.8")
    page.select_option("#run", index=0)
    page.click("[data-tab=diff]")
    expect(page.locator("#tables")).to_contain_text("falls into the pit at 4.9 s -> never")

    page.goto((tmp_path / "level.html").as_uri())
    find_the_lanes_and_the_table(Canvas(page, -0.09, 6.09))


def test_the_benchmark_runs(page, url, store_path):
    viewer.record(store_path, 1000)
    results = viewer.measure(page, url, seconds=0.1)
    assert results["all_read_s"] >= results["first_draw_s"] > 0 < results["pan_fps"]
