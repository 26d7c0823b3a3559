import re

import pytest
from playwright.sync_api import expect

from tests.support import CASES

PACK = (CASES / "pack.yaml").read_text("utf-8")


@pytest.fixture
def file(page, start, tmp_path):
    (tmp_path / "my pack.yaml").write_text(PACK, "utf-8")
    page.goto(start("view", "--no-open", "--content", "my pack.yaml")["url"])
    expect(page.locator("#skill-title")).to_have_text("cleave, 1.5 s")
    return tmp_path / "my pack.yaml"


def colour(bar):
    written = bar.evaluate("(bar) => getComputedStyle(bar).backgroundColor")
    return tuple(map(int, re.findall(r"\d+", written)))


def test_bars_are_to_scale_from_30_to_300_pixels_a_second(page, file):
    for zoom in (30, 300):
        page.locator("#zoom").fill(str(zoom))
        windup, active = (
            page.locator(f".bar.{kind}").bounding_box() for kind in ("windup", "active")
        )
        assert (active["x"] - windup["x"], active["width"]) == (0.5 * zoom, 0.2 * zoom)
    expect(page.locator(".ruler .track span").nth(1)).to_have_text("0.1")
    blues = {colour(page.locator(f".bar.{kind}")) for kind in ("windup", "active", "recovery")}
    assert [max(rgb) == rgb[2] for rgb in blues] == [True] * 3
    assert max(green := colour(page.locator(".bar.window"))) == green[1]


def test_a_click_shows_fields_and_the_source_line(page, file):
    page.get_by_role("button", name="one_jab").click()
    delay = page.locator(".bar.delay")
    assert max(colour(delay)) - min(colour(delay)) < 25
    delay.click()
    expect(page.locator("#bar h3")).to_contain_text("sequences.one_jab.steps.0.delay_before_step")
    expect(page.locator("#bar h3 small")).to_have_text("my pack.yaml:43")
    expect(page.locator("#bar .here")).to_contain_text("one_jab: {steps:")
    expect(page.locator("#bar dd")).to_have_text(["jab", "0.1"])


def test_saving_the_file_redraws_and_a_rule_turns_its_bar_red(page, file):
    file.write_text("skills: [", "utf-8")
    expect(page.locator("#findings")).to_contain_text("[syntax]")
    file.write_text(
        PACK.replace("duration: 0.8, damage_mul", "duration: 0.05, damage_mul"), "utf-8"
    )
    bar = page.locator(".bar.window")
    expect(bar).to_have_attribute(
        "title", re.compile(r"the window lasts 0\.05 s.*window_too_short")
    )
    assert max(colour(bar)) == colour(bar)[0]


def test_a_dropped_file_is_loaded(page, file):
    text = "skills:\n  <b>斩</b>: {cast_duration: 2, vulnerability_windows: [{duration: 1}]}"
    transfer = page.evaluate_handle(
        """(text) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([text], "新.yaml"));
            return transfer;
        }""",
        text,
    )
    page.dispatch_event("#chart", "drop", {"dataTransfer": transfer})
    expect(page.locator("#skill-title")).to_have_text("<b>斩</b>, 3 s")
    page.locator(".bar.cast").click()
    expect(page.locator("#bar h3 small")).to_have_text("新.yaml:2")
