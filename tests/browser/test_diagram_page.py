"""The wiring diagram in headless Chromium: on paper, and live in the panel."""
import itertools

import pytest

from harness import fanecu
from panel_client import HOT_NODE, Panel
from panel_page import PHONE, Page
from wirings import ODD, PROFILES, write_odd

pytestmark = pytest.mark.heavy

# A line of text is cut down to its ink: the font's own box reaches into the next line's.
BOXES = """
return [...document.querySelectorAll("text, .frame, line, .mark > :first-child")].map(e => {
    const {left, top, right, bottom, height} = e.getBoundingClientRect();
    const slack = e.matches("text") ? 0.1 * height : 0;
    return {name: e.outerHTML, wire: e.matches("line"), inMark: e.matches(".mark text"),
            left, right, top: top + slack, bottom: bottom - slack};
})"""


def overlap(one, other):
    return (one["left"] < other["right"] and other["left"] < one["right"]
            and one["top"] < other["bottom"] and other["top"] < one["bottom"])


@pytest.mark.parametrize("profile", [*PROFILES, *ODD], ids=lambda each: getattr(each, "stem", each))
def test_no_symbol_label_or_wire_runs_into_another(browser, profile, tmp_path):
    image = tmp_path / "diagram.svg"
    image.write_text(fanecu("diagram", "--profile",
                            write_odd(tmp_path, profile) if profile in ODD else profile).stdout)
    browser.get(image.as_uri())
    for font in ["DejaVu Sans", "Liberation Sans"]:
        browser.execute_script("document.documentElement.style.fontFamily = arguments[0]", font)
        boxes = [box for box in browser.execute_script(BOXES) if not box["inMark"]]
        assert [(one["name"], other["name"]) for one, other in itertools.combinations(boxes, 2)
                if overlap(one, other) and not (one["wire"] and other["wire"])] == []
        assert max(box["right"] for box in boxes) <= browser.execute_script(
            "return document.documentElement.getBoundingClientRect().right")


def test_pick_a_fuse_reload_find_the_event_repair_it_and_clear_the_codes(browser):
    path = {"Fan fuse", "Auxiliary fan relay.no", "Fan wire", "Auxiliary fan motor", "G200"}
    with Panel("run", "-", "--speed", "50") as panel:
        panel.play("set CoolantTemp = 110 and AcRequest = off and VehicleSpeed = 0")
        panel.wait_for(lambda state: state["outputs"]["Fan1Speed"] == 100)
        page = Page(browser, panel)
        assert page.parts_that_are("fan_path") == path and page.fan_turns()
        assert "full" in page.in_diagram("net", "fan.feed").get_attribute("class")

        page.in_diagram("part", "ENG-BAT fuse").click()
        page.find("#break").click()
        page.wait_for_text("#Fan1Speed strong", "0 %")
        assert page.parts_that_are("broken") == {"ENG-BAT fuse"}
        assert page.parts_that_are("fan_path") == set() and not page.fan_turns()
        assert "Auxiliary fan relay.no" not in page.parts_that_are("closed")
        assert "full" not in page.in_diagram("net", "fan.feed").get_attribute("class")
        assert set(page.ask("[...document.querySelectorAll('.net .fan_path')]"
                            ".map(path => path.getTotalLength())")) == {0}
        panel.play("set CoolantTemp = 90")  # only with its driver off can the ECU see the dead feed
        page.wait_for_text("#dtcs strong", "P0480")

        page = Page(browser, panel)
        assert 'fault "ENG-BAT fuse" = blown' in page.texts("#events .name")
        assert "Auxiliary fan motor stops" in page.texts("#events .name")
        assert "ENG-BAT fuse" in page.texts("#plot .step")[1]
        assert page.ask("document.querySelector('#plot .area').getBBox().height") > 0

        page.in_diagram("part", "ENG-BAT fuse").click()
        page.find("#break").click()
        page.wait_until(lambda: page.parts_that_are("fan_path") == path)
        page.find("#clear").click()
        page.wait_for_text("#dtcs li", "None stored.")
        assert page.texts("#mil") == ["MIL off"] and page.complaints() == []


def test_the_keyboard_reaches_every_part_and_net_and_measures_the_series_path(browser):
    from selenium.webdriver.common.keys import Keys

    with Panel("run", "-", "--profile", "geo", "--stepped") as panel:
        panel.play("set CoolantTemp = 70 and AcRequest = on and VehicleSpeed = 0", "wait 5 s")
        page = Page(browser, panel)
        page.press(Keys.TAB)
        page.ask("(window.seen = new Set([document.activeElement]),"
                 " addEventListener('focusin', event => seen.add(event.target)))")
        count = len(page.texts("g.part, g.net"))
        page.press(Keys.ARROW_DOWN * count)
        assert page.ask("[...seen].filter(each => each.matches('g.part, g.net')).length") == count

        page.ask("arguments[0].focus()", page.in_diagram("net", "crossover"))
        page.press(Keys.ENTER)
        assert page.texts("#picked, .meter text") == ["6.3 V", "Net crossover: 6.3 V to ground."]
        page.press(Keys.ARROW_UP, Keys.SPACE)
        page.wait_for_words("#picked", "A/C FAN NO. 3 relay.no: closed, carries current")
        page.press(Keys.TAB)
        page.press(Keys.ENTER)
        page.wait_for_words("#picked", "A/C FAN NO. 3 relay.no: open, no current")


def test_measuring_changes_nothing_whatever_is_picked(browser):
    with Panel(*HOT_NODE) as panel:
        page = Page(browser, panel)
        page.ask("document.querySelectorAll('g.part, g.net').forEach("
                 "each => each.dispatchEvent(new MouseEvent('click')))")
        page.in_diagram("part", "Auxiliary fan motor").click()
        page.wait_for_words("#picked", "carries current. 12.6 V above it, 0.0 V below.")
        page.in_diagram("part", "Fan wire").click()
        page.wait_for_text("#picked", "Fan wire: carries current. 12.6 V above it, 12.6 V below.")
        page.find("#clear").click()  # it queues behind whatever the picks have sent
        page.wait_for_words("#events", "clear codes")
        assert page.texts("#events [data-kind=step] .name") == ["clear codes"]


def test_on_a_phone_the_diagram_zooms_and_a_double_tap_counts_once(browser):
    from selenium.webdriver import ActionChains

    with Panel(*HOT_NODE, "--profile", "geo") as panel:
        page = Page(browser, panel, PHONE)
        motor = page.in_diagram("part", "Radiator Fan motor")
        motor.click()
        page.find("#zoom").click()
        assert page.ask("[scrollX, document.getElementById('sheet').scrollLeft > 0]") == [0, True]
        assert min(motor.rect["width"], motor.rect["height"]) >= 24
        ActionChains(browser, duration=0).double_click(page.find("#break")).perform()
        page.wait_for_words("#picked", "Radiator Fan motor: failed")
        steps = [event for event in panel.get("/api/history")["events"] if event["kind"] == "step"]
        assert len(steps) == 1


def test_a_pulled_relay_and_a_jumper_in_its_place_are_shown(browser):
    with Panel(*HOT_NODE) as panel:
        panel.play("unplug Auxiliary fan relay", "jumper relay.feed to relay.out")
        page = Page(browser, panel)
        assert page.parts_that_are("unplugged") == {"Auxiliary fan relay", "Auxiliary fan relay.no"}
        assert "Auxiliary fan motor" in page.parts_that_are("fan_path")
        assert page.find(".jumper").rect["height"] > 0


def test_the_page_follows_a_restart_with_other_wiring_whatever_its_names(browser, tmp_path):
    profile = tmp_path / "l29.ini"
    profile.write_text(fanecu("show", "l29").stdout.replace("Fan wire", "Fan wire \x01\x85"))
    with Panel(*HOT_NODE, "--profile", profile) as panel:
        page = Page(browser, panel)
    profile.write_text(profile.read_text().replace("fan.feed", "702\x02"))
    with Panel(*HOT_NODE, "--profile", profile, address=str(panel.port)):
        page.wait_until(lambda: any(text.startswith("702") for text in page.texts(".net title")))
        page.wait_for_text("#link", "Live")
        assert len(page.parts_that_are("fan_path")) == 5
