"""The live panel in headless Chromium."""
import re
import signal

import pytest

from harness import fanecu
from panel_client import HOT_NODE, Panel
from running import wait_until

pytestmark = pytest.mark.heavy

LAPTOP, PHONE = 1280, 360


class Page:
    def __init__(self, browser, panel, width=LAPTOP):
        self.browser = browser
        browser.get("about:blank")
        browser.get_log("browser")
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False})
        browser.get(panel.url)
        self.wait_for_text("#link", "Live")

    def ask(self, expression, *arguments):
        return self.browser.execute_script("return " + expression, *arguments)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        return self.ask("[...document.querySelectorAll(arguments[0])].map(e => e.textContent)",
                        selector)

    def wait_until(self, holds):
        wait_until(holds, lambda: self.find("body").text)

    def wait_for_text(self, selector, text):
        self.wait_until(lambda: text in self.texts(selector))

    def choose(self, select, value):
        options = self.browser.find_elements("css selector", select + " option")
        next(each for each in options if each.get_property("value") == value).click()

    def inject(self, part, fault):
        self.choose("#part", part)
        self.choose("#fault", fault)
        self.find("#inject button").click()

    def fan_turns(self):
        """Whether the drawing moves from one frame to another."""
        return self.browser.execute_async_script("""
            const done = arguments[0];
            const angle = () => getComputedStyle(document.querySelector(".rotor")).transform;
            const after = (frames, then) =>
                frames ? requestAnimationFrame(() => after(frames - 1, then)) : then();
            after(3, () => {
                const before = angle();
                after(5, () => done(angle() !== before));
            });""")

    def complaints(self):
        return [entry["message"] for entry in self.browser.get_log("browser")]


def test_blow_a_fuse_and_see_the_fan_stop(browser):
    with Panel(*HOT_NODE) as panel:
        page = Page(browser, panel)
        assert page.texts("#Fan1Speed strong") == ["100 %"]
        assert "coolant" in page.find("#reason").text
        assert page.fan_turns()
        assert not page.find("#car").is_displayed()

        page.inject(page.find("optgroup[label=fuse] option").get_property("value"), "blown")
        page.wait_for_text("#Fan1Speed strong", "0 %")
        assert not page.fan_turns()
        assert "no fan turns" in page.find("#reason").text

        page.find("#faults button").click()
        page.wait_for_text("#Fan1Speed strong", "100 %")
        assert page.fan_turns()
        assert page.complaints() == []


def test_a_skewed_sensor_shows_its_code_the_lamp_and_the_failsafe(browser):
    with Panel("demo", "--speed", "20") as panel:
        page = Page(browser, panel)
        page.choose("#part", page.find("optgroup[label=sensor] option").get_property("value"))
        page.choose("#fault", "skew")
        page.find("#skew").clear()
        page.find("#skew").send_keys("130\n")
        page.wait_for_text("#dtcs strong", "P0117")
        assert page.texts("#level, #reason, #CoolantTemp dd, #mil") == [
            "Fan high", "Reason: failsafe (P0117).", "invalid", "MIL on"]
        assert len(page.texts("#plot .failsafe")) > 0


def test_the_keyboard_works_the_car(browser):
    from selenium.webdriver.common.keys import Keys

    with Panel("demo", "--profile", "geo", "--speed", "20") as panel:
        page = Page(browser, panel)
        page.find("[name=speed]").send_keys(Keys.END)
        page.wait_for_text("#VehicleSpeed dd", "200 km/h")
        assert not page.find("#script").is_selected()
        page.find("[name=ac]").send_keys(Keys.SPACE)
        page.wait_for_text("#Relay3 .badge", "energised")
        page.find("#script").send_keys(Keys.SPACE)
        page.wait_for_text("#Relay3 .badge", "released")
        assert page.complaints() == []


@pytest.mark.parametrize("profile, relays, fans, thresholds", [
    ("geo", 6, 2, {"90", "83", "1323", "980"}),
    ("gm-3relay", 3, 2, {"106", "102", "112", "56", "48"}),
    ("l31-l35", 0, 0, set()),
])
def test_the_page_follows_the_profile_and_fits_a_phone(browser, profile, relays, fans, thresholds):
    with Panel("demo", "--profile", profile) as panel:
        page = Page(browser, panel, PHONE)
        assert (len(page.texts("#relays li")), len(page.texts("#fans .fan"))) == (relays, fans)
        assert thresholds <= {text.split()[0] for text in page.texts("#plot text")}
        page.wait_until(lambda: page.ask("document.querySelector('.line.hot').getBBox().width") > 0)
        assert page.ask("document.documentElement.scrollWidth") <= PHONE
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
            assert page.find(selector).text.endswith(name), selector
        assert page.texts("#profile") == ["<b>odd"]
        assert page.texts("img, b") == []


def test_the_page_says_when_the_node_hangs_or_ends_and_follows_the_next_one(browser):
    with Panel(*HOT_NODE) as panel:
        page = Page(browser, panel)
        panel.process.send_signal(signal.SIGSTOP)
        try:
            page.wait_until(page.find("#gone").is_displayed)
        finally:
            panel.process.send_signal(signal.SIGCONT)
        page.wait_for_text("#link", "Live")
    page.wait_until(page.find("#gone").is_displayed)
    assert not page.fan_turns()
    assert not page.find("#inject button").is_enabled()

    with Panel(*HOT_NODE, "--profile", "geo", address=str(panel.port)):
        page.wait_for_text("#profile", "geo")
        assert not page.find("#gone").is_displayed()
        assert page.fan_turns()
