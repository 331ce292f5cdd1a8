"""The live panel in headless Chromium."""
import contextlib
import re
import signal

import pytest

from harness import ROOT, fanecu
from panel_client import HOT_NODE, Panel
from panel_page import PHONE, Page

pytestmark = pytest.mark.heavy

STEPPED = ("run", "-", "--stepped")
CRUISING = "set CoolantTemp = 90 and AcRequest = off and VehicleSpeed = 0"


@contextlib.contextmanager
def stalled(panel):
    panel.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        panel.process.send_signal(signal.SIGCONT)


def test_blow_a_fuse_and_see_the_fan_stop(browser):
    with Panel(*HOT_NODE) as panel:
        page = Page(browser, panel)
        assert page.texts("#Fan1Speed strong") == ["100 %"]
        page.wait_for_words("#reason", "Coolant asks for high until CoolantTemp falls to 103 °C")
        assert page.fan_turns()
        assert not page.find("#car").is_displayed()

        page.inject(page.find("optgroup[label=fuse] option").get_property("value"), "blown")
        page.wait_for_text("#Fan1Speed strong", "0 %")
        assert not page.fan_turns()
        assert "is at 0 %, and should be at 100 %" in page.find("#disagreements").text

        page.find("#faults button").click()
        page.wait_for_text("#Fan1Speed strong", "100 %")
        assert page.fan_turns()
        assert page.complaints() == []


def test_a_skewed_sensor_shows_its_code_the_lamp_and_the_failsafe(browser):
    with Panel("demo", "--speed", "20") as panel:
        page = Page(browser, panel)
        page.choose("#part", page.find("optgroup[label=sensor] option").get_property("value"))
        page.choose("#fault", "skew")
        page.find("#amount").clear()
        page.find("#amount").send_keys("130\n")
        page.wait_for_text("#dtcs strong", "P0117")
        assert page.texts("#level, #mil, [data-input=CoolantTemp] dd") == [
            "Fan high", "MIL on", "invalid"]
        assert "Failsafe holds it high while P0117 is active." in page.texts("#reason li")
        assert "still there" in page.find("#dtcs").text
        assert len(page.texts("#plot .failsafe")) > 0


def test_the_keyboard_works_the_car(browser):
    from selenium.webdriver.common.keys import Keys

    with Panel("demo", "--profile", "geo", "--speed", "20") as panel:
        page = Page(browser, panel)
        page.find("[name=speed]").send_keys(Keys.END)
        page.wait_for_text("[data-input=VehicleSpeed] dd", "200 km/h")
        assert not page.find("#script").is_selected()
        page.find("[name=ac]").send_keys(Keys.SPACE)
        page.wait_for_text("#Relay3 .badge", "energised")
        page.find("#script").send_keys(Keys.SPACE)
        page.wait_for_text("#Relay3 .badge", "released")
        assert page.complaints() == []


@pytest.mark.parametrize("profile, relays, fans, thresholds", [
    ("geo", 6, 2, {"90 coolant_on", "83 coolant_off", "1323 pressure_on"}),
    ("gm-3relay", 3, 2, {"112 coolant_high_on", "106 coolant_low_on", "106 coolant_high_off"}),
    ("l31-l35", 0, 0, set()),
])
def test_the_page_follows_the_profile_and_fits_a_phone(browser, profile, relays, fans, thresholds):
    with Panel("demo", "--profile", profile) as panel:
        page = Page(browser, panel, PHONE)
        assert (len(page.texts("#relays li")), len(page.texts("#fans .fan"))) == (relays, fans)
        assert thresholds <= set(page.texts("#plot .label"))
        assert page.ask("[...document.querySelectorAll('#plot .label')].every(label =>"
                        " label.getBoundingClientRect().right"
                        " <= label.ownerSVGElement.getBoundingClientRect().right)")
        page.wait_until(lambda: page.ask("document.querySelector('.line.hot').getBBox().width") > 0)
        assert page.ask("document.documentElement.scrollWidth") <= PHONE
        page.ask("document.querySelector('details').open = true")
        for control in browser.find_elements("css selector", "input, select, button"):
            assert not control.is_displayed() or control.accessible_name
        assert page.complaints() == []


def test_names_in_a_profile_stay_text(browser, tmp_path):
    name = "<img src onerror>&amp<b>'x"
    with Panel(*HOT_NODE) as panel:
        vehicle = panel.get("/api/vehicle")
    text = fanecu("show", "l29").stdout
    for plain in [vehicle["title"], vehicle["relays"]["Relay1"], vehicle["fans"]["Fan1Speed"]]:
        text = re.sub(re.escape(plain) + r"(?! \w)", plain + name, text)
    profile = tmp_path / "<b>odd.ini"
    profile.write_text(text)
    with Panel(*HOT_NODE, "--profile", profile) as panel:
        page = Page(browser, panel)
        page.inject(vehicle["relays"]["Relay1"] + name, "open")
        page.wait_for_text("#Fan1Speed strong", "0 %")
        for selector in ["#title", "#relays .name", "#fans span", "#faults .name"]:
            assert page.texts(selector)[0].endswith(name), selector
        assert page.parts_that_are("broken") == {vehicle["relays"]["Relay1"] + name}
        assert name in page.find("#events").text and name in page.find("#disagreements").text
        assert page.texts("#profile") == ["<b>odd"]
        assert page.texts("img, b") == []


def test_the_page_owns_up_to_a_stall_and_to_the_clicks_in_it_and_follows_the_next_one(browser):
    with Panel(*HOT_NODE) as panel:
        page = Page(browser, panel)
        with stalled(panel):
            page.find("#inject button").click()
            page.wait_until(page.find("#gone").is_displayed)
            page.wait_for_words("#error", "ENG-BAT fuse = blown")
        page.wait_for_text("#link", "Live")
    page.wait_until(page.find("#gone").is_displayed)
    assert not page.fan_turns()
    page.find("#clear").click()
    page.wait_for_words("#error", "Not sent, as fanecu did not answer: clear codes")

    with Panel(*HOT_NODE, "--profile", "geo", address=str(panel.port)):
        page.wait_for_text("#profile", "geo")
        page.wait_for_text("#link", "Live")
        assert not page.find("#gone").is_displayed() and not page.find("#error").is_displayed()
        assert page.fan_turns()


def test_a_code_that_outlives_its_repair_says_what_it_waits_for(browser):
    with Panel(*STEPPED) as panel:
        panel.play(CRUISING, "fault Control wire = open", "wait 30 s", "repair Control wire",
                   "wait 60 s")
        page = Page(browser, panel)
        assert page.texts("#level, #dtcs strong") == ["Fan high", "P0480"]
        assert "Waits for a clear or for key-off" in page.find("#dtcs").text
        page.find("#clear").click()
        page.wait_for_text("#mil", "MIL off")
        assert "Minimum on time" not in page.find("#reason").text
        assert page.texts("#level, #dtcs li") == ["Fan off", "None stored."]


def test_under_run_each_input_is_off_until_its_control_is_used(browser):
    from selenium.webdriver.common.keys import Keys

    with Panel("run", "-", "--no-timeouts") as panel:
        page = Page(browser, panel)
        assert page.texts("#senders input:checked") == [] and panel.get()["sent"] == {}
        page.find("#senders [data-input=CoolantTemp] [type=number]").send_keys(
            Keys.CONTROL, "a", Keys.NULL, "107.5", Keys.ENTER)
        page.wait_for_text("[data-input=CoolantTemp] dd", "107.5 °C")
        page.wait_for_text("#level", "Fan high")
        page.choose("#senders [data-input=Ignition]", "0")
        page.wait_for_text("#reason", "The key is off.")

        page = Page(browser, panel)
        assert len(page.texts("#senders input:checked")) == 2
        page.find("#senders [data-input=CoolantTemp] [type=checkbox]").click()
        panel.wait_for(lambda state: state["sent"] == {"Ignition": 0})
        assert page.complaints() == []


def test_the_after_run_names_both_of_its_ends(browser):
    with Panel(*STEPPED, "--profile", "lumina-apv") as panel:
        panel.play(CRUISING, "set CoolantTemp = 110", "wait 6 min", "key off", "wait 71 s")
        page = Page(browser, panel)
        page.wait_for_words("#reason", "at most 349 s more, or until CoolantTemp falls to 99 °C")


def test_a_reason_that_rests_on_an_assumed_pressure_says_so(browser):
    with Panel(*STEPPED) as panel:
        panel.play(CRUISING, "set AcRequest = on", "wait 60 s")
        page = Page(browser, panel)
        page.wait_for_words("#reason", "1600 kPa is assumed")
        panel.play("set AcPressure = 1600", "wait 1 s")
        page.wait_until(lambda: "assumed" not in page.find("#reason").text)
        page.wait_for_words("#reason", "AcPressure falls to 1241 kPa, or VehicleSpeed rises above")


def test_one_dead_fan_of_two_is_named(browser):
    with Panel(*HOT_NODE, "--profile", "geo", "--input", "AcRequest=1",
               "--fault", "Fan2=failed") as panel:
        page = Page(browser, panel)
        assert page.texts("#disagreements li") == [
            "A/C Condenser Fan motor is at 0 %, and should be at 100 %."]


def test_a_double_click_on_repair_repairs_one_part(browser):
    from selenium.webdriver import ActionChains

    with Panel(*HOT_NODE, "--fault", "Control wire=open", "--fault", "Fan wire=open") as panel:
        page = Page(browser, panel)
        button = page.find("#faults button")
        page.ask("arguments[0].scrollIntoView({block: 'center'})", button)
        ActionChains(browser, duration=0).click(button).pause(0.3).click().perform()
        page.wait_until(lambda: len(page.texts("#faults button")) < 2)
        assert [fault["part"] for fault in panel.get()["faults"]] == ["Fan wire"]


def test_the_demo_tells_its_pace_and_a_slider_put_back_follows_the_car_again(browser):
    from selenium.webdriver import ActionChains

    with Panel("demo") as panel:
        page = Page(browser, panel)
        assert page.texts("#pace") == ["(10 × real time)"]
        slider = page.find("[name=speed]")
        page.ask("arguments[0].scrollIntoView({block: 'center'})", slider)
        for _ in ["to the middle", "from there and back"]:
            ActionChains(browser, duration=0).click_and_hold(slider).move_by_offset(
                30, 0).move_by_offset(-30, 0).release().perform()
            page.wait_for_words("#events", "set car speed")
        panel.post("/api/car", {"speed": 33})
        page.wait_until(lambda: slider.get_property("value") == "33")


def test_an_error_goes_when_its_cause_is_corrected(browser):
    with Panel(*HOT_NODE) as panel:
        page = Page(browser, panel)
        page.choose("#part", "Coolant sensor")
        page.find("#amount").clear()
        page.find("#amount").send_keys("999\n")
        page.wait_until(page.find("#error").is_displayed)
        page.wait_until(lambda: page.value("#amount") == "-25")
        page.find("#amount").send_keys("\b")
        assert not page.find("#error").is_displayed()


def test_messages_misbehave_and_the_ecu_loses_power(browser):
    with Panel(*HOT_NODE) as panel:
        page = Page(browser, panel)
        page.inject("FanCommand", "bad-checksum")
        assert page.texts("#fault option") == [
            "silent", "bad-checksum", "stuck-counter", "short", "late", "drop"]
        page.inject("FanDiagnostics", "late")
        page.inject("ECU", "unpowered")
        page.wait_for_words("#reason", "The ECU has no power")
        assert page.texts("#faults .badge, #Fan1Speed strong") == [
            "0 %", "bad-checksum", "late 30 ms", "unpowered"]
        assert not page.find("#clear").is_enabled() and "no power" in page.find("#codes").text
        page.find("#faults button[value=ECU]").click()
        page.wait_for_text("#Fan1Speed strong", "100 %")
        assert page.find("#clear").is_enabled() and "no power" not in page.find("#codes").text


def test_the_stagger_is_explained_while_it_runs(browser):
    with Panel(*STEPPED, "--profile", "gm-3relay") as panel:
        panel.play(CRUISING, "wait 5 s", "set CoolantTemp = 115", "wait 1 s")
        page = Page(browser, panel)
        assert page.texts("#level") == ["Fan low"]
        page.wait_for_words("#reason", "starts on low, to spread the inrush current: 2 s more")
        panel.play("wait 2 s")
        page.wait_for_text("#level", "Fan high")
        assert "inrush" not in page.find("#reason").text


def test_a_curves_duty_and_a_profiles_own_inputs_and_codes_show_as_text(browser, tmp_path):
    meaning = "<b>no</b> &amp turn"
    text = (ROOT / "examples" / "project-car.ini").read_text()
    profile = tmp_path / "odd.ini"
    # Its inputs get the names of an element of the page, and of a property of every object.
    profile.write_text(text.replace("TransTemp", "error").replace("FanRpm", "constructor")
                       .replace("fan commanded but not turning", meaning))
    with Panel(*STEPPED, "--profile", profile) as panel:
        panel.play(CRUISING, "set CoolantTemp = 98 and error = 20 and constructor = 900",
                   "wait 10 s")
        page = Page(browser, panel)
        assert page.texts("#level") == ["Fan low, 50 % duty"]
        page.wait_for_words("#reason", "Coolant asks for 50 %, and follows CoolantTemp until")
        page.find("#senders [data-input=constructor] [type=number]").send_keys("\b\b\b0\n")
        page.wait_for_text("[data-input=constructor] dd", "0 rpm")
        panel.play("set error = 100", "wait 10 s")
        page.wait_for_text("[data-input=error] dd", "100.0 °C")
        page.wait_for_words("#dtcs", "P0526 " + meaning)
        page.wait_for_words("#reason", "until error falls below 90 °C for 10 s")
        assert meaning in page.find("#events").text
        assert page.texts("b") == [] and page.complaints() == []
