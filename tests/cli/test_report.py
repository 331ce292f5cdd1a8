"""The HTML report. A curve's path holds true values, so these tests read the plots themselves."""
import re
from html.parser import HTMLParser

import pytest

from harness import ROOT, fanecu
from logs import coolant, healthy, line


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags = set()
        self.attributes = set()
        self.text = ""
        self.strips = {}
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        self.tags.add(tag)
        self.attributes |= attributes.keys()
        if "aria-label" in attributes:
            self.strip = self.strips[attributes["aria-label"]] = {}
        elif "viewbox" in attributes:
            self.strip["width"] = float(attributes["viewbox"].split()[2])
        elif tag == "path":
            self.strip["path"] = attributes["d"]

    def handle_data(self, data):
        self.text += data + " "

    def points(self, name):
        """Each value that the pen moves to, with its place from 0 to 1 on the time axis."""
        strip = self.strips[name]
        for command, numbers in re.findall(r"([MHV])([^MHV]+)", strip["path"]):
            if command != "V":
                x = float(numbers.split()[0]) / strip["width"]
            if command != "H":
                yield x, float(numbers.split()[-1])

    def places_of(self, name, value):
        return [x for x, y in self.points(name) if y == value]


def report_of(log, *options):
    return fanecu("replay", "-", "--report", "-", *options, input=log).stdout


def test_the_report_plots_every_signal_on_one_axis_and_sums_them_up():
    log = healthy(0, 9.9) + healthy(10, 19.9, degc=108) + healthy(20, 80)
    page = Page(report_of(log + healthy(80.1, 100, without="6E0")))
    assert {"CoolantTemp", "VehicleSpeed", "AcRequest", "FanLevel", "Relay1"} <= page.strips.keys()
    assert page.places_of("CoolantTemp", 108) == pytest.approx([0.1], abs=0.001)
    assert page.places_of("Relay1", 1) == pytest.approx([0.1, 0.81], abs=0.001)
    assert page.places_of("U0100", 1) == pytest.approx([0.81], abs=0.001)
    for sums in ("coolant 10 s", "minimum on time 40 s", "failsafe 19 s", "Relay1 2 69 s"):
        assert sums in page.text


def test_the_thresholds_are_the_profiles():
    assert "> 107 until ≤ 103" in Page(report_of(healthy(0, 1))).text
    page = Page(report_of(healthy(0, 1), "--profile", "geo", "--set", "coolant_on=95"))
    assert "≥ 95 until ≤ 83" in page.text and "Relay3" in page.strips


def test_the_curve_breaks_where_the_input_was_lost():
    assert Page(report_of(healthy(0, 5) + healthy(9, 12))).strips["CoolantTemp"]["path"].count(
        "M") == 2


def test_a_log_of_one_frame_has_a_report():
    html = report_of(line(0, coolant(90)))
    assert "90 °C" in Page(html).text and not re.search(r"\b(nan|inf)\b", html)


def test_the_report_fetches_nothing():
    html = fanecu("replay", ROOT / "examples" / "drive.log", "--report", "-").stdout
    page = Page(html)
    assert not page.tags & {"script", "link", "img", "iframe", "object"}
    assert not page.attributes & {"src", "href"} and not re.search(r"url\(|@import|://", html)


def test_names_stay_text(tmp_path):
    name = "<u>a&amp;b\"'.log"
    (tmp_path / name).write_text(healthy(0, 1))
    page = Page(fanecu("replay", name, "--report", "-", cwd=tmp_path).stdout)
    assert name in page.text and "u" not in page.tags


def test_ten_hours_stay_under_2_mb_and_lose_no_peak_or_pulse():
    lines = []
    for second in range(36_001):
        lines += [line(second, coolant(80 + second * 7919 % 200 / 10)),
                  line(second, f"6E2#{second * 104729 % 1000:04X}"),
                  line(second, f"6E3#{500 + second * 31 % 400:04X}")]
        if second in (9_000, 27_000):
            lines += [line(second + 0.5, coolant(121.3)), line(second + 0.501, coolant(-12.3))]
        if second in (0, 18_000):
            lines += [line(second + 0.5, "6E1#00"), line(second + 0.501, "6E1#01")]
    html = report_of("".join(lines), "--no-timeouts", "--set", "min_on_time=0")
    page = Page(html)
    assert len(html.encode()) < 2_000_000
    for name, value in (("CoolantTemp", 121.3), ("CoolantTemp", -12.3), ("Relay1", 1)):
        assert page.places_of(name, value) == pytest.approx([0.25, 0.75], abs=0.001)
    assert page.places_of("AcRequest", 0)[1] == pytest.approx(0.5, abs=0.001)
