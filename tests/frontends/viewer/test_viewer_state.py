"""The page follows one state: every answer is a link, and nothing is left stale or blank."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from hitstop import Recorder, Store, World, fork, load_scenario, standard_game
from hitstop.commands import Attack, Move, MoveMany, Spawn
from hitstop.frontends.viewer import open_run
from hitstop.frontends.viewer.library import MAX_OPEN_RUNS
from hitstop.schemas import BUNDLED
from tests.frontends.conftest import at
from tests.frontends.viewer.canvas import (
    LANE,
    SKILL_LANE,
    WINDUP,
    Canvas,
    note_writing,
    place,
    wait_for_place,
)
from tests.support import PACK, run_async

GAME = standard_game()
SLOWER = {"patterns.cleave.windup_duration": 0.9}


def record_demo(path):
    with Store(path) as store:
        return load_scenario(GAME, BUNDLED / "demo.yaml").play(store).run.id


def beat(world, times):
    for _ in range(times):
        world.advance(0.1)
        world.send(Attack("boss", "boss", 1))
    world.flush()


def test_rows_the_originals_marks_and_a_seq_lead_to_their_entry(page, demo, url):
    run, store, _ = demo
    made = fork(GAME, run, store, SLOWER).run
    page.goto(f"{url}#run={made.id}&versus={run.id}&end=4&tab=diff")
    clock, heading = page.locator("#clock"), page.locator("#inspector h3")
    page.mouse.click(*Canvas(page, 0, 4).on_page(1.35, 4, 0.78))
    expect(page.locator("#inspector")).to_contain_text("In the run below")
    expect(heading).to_contain_text("refused: hitbox_off, 0.05 s late")
    page.locator("tr.link", has_text="warden: dies at 13 s -> never").click()
    expect(heading).to_have_text("warden dies")
    expect(clock).to_contain_text("13.000 s")
    page.click("[data-tab=report]")
    page.locator("section", has_text="Defences").locator("tr.link").first.click()
    expect(clock).to_contain_text("1.400 s")
    expect(heading).to_contain_text("warden strike")
    page.click("[data-tab=events]")
    page.fill("#search", "#16")
    expect(page.locator("#events .selected")).to_contain_text("idle -> windup")
    expect(clock).to_contain_text("0.500 s")


def test_a_reload_keeps_the_view_and_back_undoes_a_step(page, demo, url):
    run, store, _ = demo
    made = fork(GAME, run, store, SLOWER).run
    page.goto(f"{url}#run={run.id}&start=10&end=12")
    Canvas(page, 10, 12).wait_for_colour(WINDUP, 11.3, SKILL_LANE)
    page.reload()
    Canvas(page, 10, 12).wait_for_colour(WINDUP, 11.3, SKILL_LANE)
    expect(page.locator("#run option")).to_have_text(
        [
            re.compile(f"fork of {run.id}: patterns.cleave.windup_duration 0.6 → 0.9"),
            re.compile("demo.yaml · 17 s · warden dies"),
        ]
    )
    page.focus("#run")
    page.select_option("#run", made.id)
    expect(page.locator("#status")).to_contain_text(f"{made.summary().entries} entries")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#clock")).to_contain_text("frame 1")
    page.click("[data-tab=report]")
    page.go_back()
    expect(page.locator("#events")).to_be_visible()
    expect(page.locator("#run")).to_have_value(made.id)
    page.go_back()
    expect(page.locator("#run")).to_have_value(run.id)
    assert (place(page)["start"], place(page)["end"]) == ("10", "12")


def test_the_page_outlives_its_server(page, start, tmp_path):
    record_demo(tmp_path / "hitstop.db")
    server = start("view", "--no-open")
    page.goto(f"{server['url']}#end=4")
    expect(page.locator("#hud")).to_contain_text("100 / 100")
    server["process"].terminate()
    server["process"].wait()
    page.keyboard.press("End")
    expect(page.locator("#error")).to_contain_text("The server does not answer")
    restarted = start("view", "--no-open", "--port", urlsplit(server["url"]).port)
    expect(page.locator("#error")).to_contain_text("Open the whole address")
    assert page.request.get(restarted["url"]).ok
    expect(page.locator("#hud")).to_contain_text("0 / 300")
    expect(page.locator("#error")).to_be_empty()


def test_runs_that_are_unknown_crowded_out_or_deleted_leave_a_working_page(page, url, store_path):
    first = record_demo(store_path)
    page.goto(f"{url}#run=nonsense")
    expect(page.locator("#error")).to_contain_text("holds no run 'nonsense'")
    expect(page.locator("#run")).to_have_value(first)
    page.goto(f"{url}#run={first}&versus=gone&end=4")
    expect(page.locator("#error")).to_contain_text("holds no run 'gone'")
    expect(page.locator("#hud")).to_contain_text("100 / 100")

    with Store(store_path) as store:
        for _ in range(MAX_OPEN_RUNS):
            with World(GAME, PACK, store=store) as other:
                assert page.request.get(at(url, f"api/status?run={other.run_id}")).ok
    page.evaluate(f"location.hash = 'run={first}&start=10&end=12'")
    Canvas(page, 10, 12).wait_for_colour(WINDUP, 11.3, SKILL_LANE)

    store_path.unlink()
    second = record_demo(store_path)
    expect(page.locator("#run option")).to_have_text([re.compile(second)])
    expect(page.locator("#run")).to_have_value(second)
    expect(page.locator("#status")).to_have_text("203 entries, 17 s")


@pytest.mark.parametrize("back_end", ["sqlite", "postgres"])
def test_a_live_run_is_followed_to_its_close(page, url, store_path, start, request, back_end):
    if back_end == "postgres":
        store_path = request.getfixturevalue("postgres_url")
        with Store(store_path, lock_timeout=20) as store:
            World(GAME, PACK, store=store).close()
            store.delete(store.run().id)
        url = start("view", "--no-open", "--store", store_path)["url"]
    page.goto(f"{url}#tab=report")
    expect(page.locator("#status")).to_contain_text("No runs yet")
    damage = page.locator("#tables section", has_text="Damage by").first
    with Store(store_path, lock_timeout=20) as store, World(GAME, PACK, store=store) as world:
        world.send(Spawn("boss", "warden"))
        beat(world, 74)
        expect(damage).to_contain_text("74")
        expect(page.locator("#clock")).to_contain_text("7.400 s")
        page.route("**/api/status*", lambda route: route.abort())
        expect(page.locator("#error")).to_contain_text("does not answer")
        page.unroute("**/api/status*")
        beat(world, 23)
    expect(damage).to_contain_text("97")
    expect(page.locator("#hud")).to_contain_text("903 / 1000")
    expect(page.locator("#following")).to_be_hidden()
    expect(page.locator("#run")).to_have_text(re.compile(r"warden · 9\.7 s$"))


def test_a_live_list_stays_where_it_is_scrolled_and_a_pick_stops_following(page, url, store_path):
    follow, events = page.locator("#follow"), page.locator("#events")
    with Store(store_path) as store, World(GAME, PACK, store=store) as world:
        world.send(Spawn("boss", "warden"))
        beat(world, 60)
        page.goto(url)
        wait_for_place(page, "follow=true")
        page.reload()
        expect(follow).to_be_checked()
        expect(events.locator(".entry").last).to_contain_text("940 left")
        events.hover()
        page.mouse.wheel(0, -2000)
        expect(events.locator(".entry").last).not_to_be_in_viewport()
        expect(events).to_contain_text("970 left")
        beat(world, 5)
        expect(events).to_contain_text("935 left")
        expect(events.locator(".entry", has_text="940 left")).not_to_be_in_viewport()
        events.locator(".entry", has_text="970 left").click()
        expect(follow).not_to_be_checked()
        beat(world, 5)
        expect(page.locator("#status")).to_contain_text("7 s")
        expect(page.locator("#clock")).to_contain_text("3.000 s")


def test_a_line_can_be_clicked_during_play_and_the_list_goes_on_to_the_end(page, demo, url):
    page.goto(f"{url}#all=true")
    events = page.locator("#events")
    page.locator("[data-seq='1']").wait_for()
    page.click("#play")
    events.hover()
    page.mouse.down()
    line = page.evaluate("document.querySelector('.entry:hover').dataset.seq")
    pressed_at = float(page.locator("#clock").inner_text().split()[0])
    page.wait_for_function("(t) => parseFloat(clock.textContent) > t", arg=pressed_at + 0.7)
    page.mouse.up()
    expect(events.locator(".selected")).to_have_attribute("data-seq", line)
    expect(page.locator("#play")).to_have_text("Play")

    while not events.locator("[data-seq='203']").count():
        last = events.locator(".entry").last.get_attribute("data-seq")
        page.mouse.wheel(0, 5000)
        expect(events.locator(".entry").last).not_to_have_attribute("data-seq", last)
    expect(page.locator("#later")).to_be_hidden()


def test_the_legends_words_are_found_and_a_selection_scrolls_to_its_lane(page, demo, url):
    page.set_viewport_size({"width": 1440, "height": 420})
    note_writing(page)
    page.goto(f"{url}#start=6&end=8&run={demo[0].id}")
    lines = page.locator("#events .entry")
    page.fill("#search", "refusal")
    expect(lines.first).to_contain_text("is refused")
    page.fill("#search", "death")
    expect(lines).to_have_text([re.compile("wisp/1dies"), re.compile("wardendies")])
    page.wait_for_function("() => written.has('warden') && !written.has('warden/wisp/1')")
    lines.first.click()
    page.wait_for_function("() => written.has('warden/wisp/1')")


OVERLAPS = """(selector) => {
    const boxes = [...document.querySelectorAll(selector)]
        .map((each) => each.getBoundingClientRect()).filter((box) => box.width);
    const meet = (a, b) => a.left < b.right - 1 && b.left < a.right - 1
        && a.top < b.bottom - 1 && b.top < a.bottom - 1;
    return [boxes.length > 5, boxes.some((a, i) => boxes.slice(0, i).some((b) => meet(a, b)))];
}"""


def test_nothing_overlaps_at_any_width_and_panels_can_be_resized(page, demo, url):
    page.goto(f"{url}#run={demo[0].id}&t=1.2")
    page.locator("#diagram .now").wait_for()
    for width in (390, 1440, 960):
        page.set_viewport_size({"width": width, "height": 860})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        for labels in ("header > *, .toolbar > *, .panel nav > *", "#diagram text"):
            assert page.evaluate(OVERLAPS, labels) == [True, False]
    expect(page.locator(".upcoming").first).to_have_css("opacity", "1")
    page.click("[data-tab=report]")
    assert page.locator("#tables").bounding_box()["width"] == 960
    page.locator("[data-size=drawer]").drag_to(page.locator("#timeline"))
    assert page.locator("#drawer").bounding_box()["height"] > 500


def test_an_observed_run_has_a_map_and_short_names_but_no_what_if(page, url, store_path):
    with Store(store_path) as store, Recorder(store) as game:
        for t, state in enumerate(["working.charging", "working.reloading", "idle"]):
            game.state("tower", "gun", state, t=t, position=(t, t * t))
    note_writing(page)
    with Store(store_path) as store:
        page.goto(f"{url}#run={store.run().id}&t=2&end=12")
    expect(page.locator("#map title")).to_have_text("tower at 2, 4")
    assert len(page.locator("#map polyline").get_attribute("points").split()) == 3
    page.wait_for_function("() => written.has('charging') && written.has('reloading')")
    expect(page.locator("[data-tab=numbers]")).to_be_hidden()


@pytest.mark.parametrize("batch_size", [1, 100])
def test_the_map_leaves_out_moves_that_were_refused(store, monkeypatch, batch_size):
    monkeypatch.setattr(open_run, "LARGEST_BATCH", batch_size)
    with World(GAME, PACK, store=store) as world:
        world.send(Spawn("a", "wisp"))
        world.send(Move("b", (9, 9)))
        world.advance(1)
        world.send(MoveMany(positions={"a": (1, 2), "b": (8, 8)}))
    run_async((opened := open_run.OpenRun(GAME, store.run())).read_all())
    shown = opened.positions.show(["a", "b"], world.flicks)
    assert shown == {"bounds": [0, 0, 1, 2], "trails": [("a", [(1, 2), (0, 0)])], "unplaced": ["b"]}


@pytest.mark.parametrize("hertz", [60, 240])
def test_slow_play_keeps_its_speed_on_any_display(page, demo, url, hertz):
    page.goto(f"{url}#run={demo[0].id}")
    page.locator("#hud .card").first.wait_for()
    page.select_option("#speed", "0.1")
    shown = page.evaluate(
        """(hertz) => {
            let [now, tick] = [0, null];
            performance.now = () => now;
            window.requestAnimationFrame = (each) => { if (each.name === "tick") tick = each; };
            play.click();
            for (let frame = 1; frame <= 2 * hertz; frame++) {
                now = (1000 * frame) / hertz;
                tick();
            }
            return clock.firstChild.textContent;
        }""",
        hertz,
    )
    assert shown == "0.200 s"


def test_a_reload_keeps_the_lanes_scrolled_and_an_empty_filter_says_so(page, demo, url):
    page.set_viewport_size({"width": 1440, "height": 520})
    page.goto(f"{url}#run={demo[0].id}&end=4")
    canvas = Canvas(page, 0, 4)
    canvas.wait_for_colour(WINDUP, 1.08, SKILL_LANE, 0.25)
    page.mouse.move(canvas.box["x"] + 50, canvas.box["y"] + 100)
    page.mouse.wheel(0, 2 * LANE)
    wait_for_place(page, "scroll=64")
    page.reload()
    canvas.wait_for_colour(WINDUP, 1.08, SKILL_LANE - 2, 0.25)
    page.fill("#filter", "dragon")
    expect(page.locator("#no-lanes")).to_contain_text('has "dragon"')
    page.fill("#filter", "")
    expect(page.locator("#no-lanes")).to_be_hidden()


def test_going_to_a_death_shows_what_led_to_it_and_who_died(page, demo, url):
    page.set_viewport_size({"width": 960, "height": 700})
    page.goto(f"{url}#run={demo[0].id}&end=8&tab=report&entity={demo[2]}&machine=defense")
    row = page.locator("tr.link", has_text="100 from")
    row.click()
    expect(page.locator("#inspector h3")).to_have_text("warden dies")
    expect(row).to_be_in_viewport(ratio=0.9)
    expect(page.locator("#hud .card").first).to_contain_text("0 / 300")
    expect(page.locator("#diagram h2")).to_contain_text("warden · skill")
    wait_for_place(page, "start=7&end=15")
    Canvas(page, 7, 15).wait_for_tip("hit at 13 s", 13, 4, 0.6)


def test_a_number_in_a_search_is_a_seq_only_on_enter(page, demo, url):
    page.goto(f"{url}#run={demo[0].id}")
    page.locator("#events .entry").first.wait_for()
    page.locator("#search").press_sequentially("100 damage")
    expect(page.locator("#events .entry").last).to_contain_text("takes 100 damage")
    assert "seq" not in place(page)
    page.fill("#search", "100")
    page.keyboard.press("Enter")
    wait_for_place(page, "seq=100")
