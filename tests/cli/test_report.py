"""The HTML report. A curve's path holds true values, so these tests read the plots themselves."""
import gzip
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
        elif attributes.get("class") == "unknown":
            self.strip.setdefault("grey", []).extend(float(attributes[key][:-1])
                                                     for key in ("x", "width"))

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


def test_the_events_have_their_time_change_reason_and_inputs():
    log = healthy(0, 9.9) + line(9.987, coolant(108.5)) + healthy(10, 20)
    assert "9.987 fan high, Relay1 on, Fan1 at 100 % coolant CoolantTemp 108.5 degC" in Page(
        report_of(log)).text


def test_a_long_table_of_events_is_cut_and_says_how_to_see_the_rest():
    log = "".join(line(second, coolant(110 if second % 2 else 90)) for second in range(1000))
    text = Page(report_of(log, "--no-timeouts", "--set", "min_on_time=0")).text
    assert "900 more are left out" in text and "--from 49" in text and "--csv" in text
    assert "999.000" in text


def test_all_that_the_terminal_warns_of_stands_at_the_top(tmp_path):
    log = healthy(0, 5) + "nonsense\n" * 1999 + healthy(9 * 3600, 9 * 3600 + 5)
    packed = gzip.compress(log.encode())
    (tmp_path / "cut.log.gz").write_bytes(packed[:-20])
    result = fanecu("replay", tmp_path / "cut.log.gz", "--report", "-")
    top = Page(result.stdout.split("</style>")[1].split("<figure>")[0]).text
    for warning in result.stderr.splitlines():
        assert warning.removeprefix("fanecu: ") in top
    for truth in ("cut off", "2000 unreadable lines", "and 8 h 44 min skipped", "AcPressure 1600"):
        assert truth in top


def test_a_dead_motor_is_commanded_but_not_turning():
    log = healthy(0, 10, degc=110)
    assert "Fan turning 10 s" in Page(report_of(log)).text
    text = Page(report_of(log, "--fault", "Fan1=failed")).text
    assert "Fan commanded 10 s" in text and "Fan turning 0 s" in text
    assert "no motor turned" in text and "Faults  Auxiliary fan motor = failed" in text


def test_a_window_is_drawn_on_the_runs_own_clock():
    log = healthy(0, 99.9, degc=120) + healthy(100, 149.9) + healthy(150, 200, degc=110)
    page = Page(report_of(log, "--from", "125", "--to", "175"))
    assert page.places_of("Relay1", 1) == pytest.approx([0.5], abs=0.001)
    assert "Peak coolant 110" in page.text and page.text.count("Time, s 130 140 150 160 170") == 2


def test_the_compared_fan_has_a_lane():
    log = "".join(healthy(second, second + 0.9) + line(second + 0.9, f"6C0#00{int(second >= 5):02}")
                  for second in range(10))
    page = Page(report_of(log + healthy(10, 10), "--compare", "FanCommand.Relay1"))
    assert page.places_of("Real fan", 1) == pytest.approx([0.59], abs=0.001)
    assert page.places_of("Mismatch", 1) == pytest.approx([0.59], abs=0.001)
    assert "5.900 fan on ours did not switch" in page.text


def fan_table(rows):
    return "Time (s),CoolantTemp (degC),Fan\n" + "".join("%g,%g,%d\n" % row for row in rows)


def test_fans_that_switch_together_leave_no_ink_in_the_mismatch_lane():
    log = fan_table((second, 110 if second % 20 > 9 else 90, second % 20 > 9)
                    for second in range(100))
    page = Page(report_of(log, "--compare", "Fan", "--set", "min_on_time=0"))
    assert len(page.places_of("Real fan", 1)) == 5 and page.strips["Mismatch"]["path"] == ""


def test_the_longest_mismatches_are_listed_and_marked():
    log = fan_table((second, 90, second < 120 and second % 2 or 150 <= second < 190
                     or 130 <= second < 140) for second in range(201))
    html = report_of(log, "--compare", "Fan")
    assert re.search(r"For\s+150.000 .*? 1\s+the real fan on, ours off 40 s\s+to 190.000 s\s+"
                     r"130.000 .*? 2\s+the real fan on, ours off 10 s", Page(html).text)
    assert re.search('class="marks".*x="85.00%"[^>]*>1<.*x="67.50%"[^>]*>2<', html)
    assert "52 more are left out" in Page(html).text


def test_unknown_time_is_grey_and_has_no_curve():
    page = Page(report_of(fan_table((second, 110, 1) for second in [*range(21), *range(70, 101)]),
                          "--compare", "Fan"))
    for name in "CoolantTemp", "FanLevel", "Real fan", "Mismatch":
        assert page.strips[name]["grey"] == pytest.approx([20, 50], abs=0.2)
    for name, value in ("CoolantTemp", 110), ("Relay1", 1), ("Real fan", 1):
        assert page.places_of(name, value) == pytest.approx([0, 0.7], abs=0.002)
    assert "Fan commanded 50 s  100 %" in page.text and "with no fan: 0.0 %" in page.text


def test_a_window_says_what_was_on_as_it_opened_and_why():
    log = healthy(0, 9.9) + healthy(10, 19.9, degc=110) + healthy(20, 50, without="6E2")
    text = Page(report_of(log, "--from", "30")).text
    assert re.search(r"At start\s+fan high since 10.000 s, for minimum on time; Relay1 on; "
                     r"U0121 active; CoolantTemp 90 degC", text)
    assert "At start" not in Page(report_of(log, "--to", "30")).text


def test_each_threshold_line_has_its_name():
    assert re.search("coolant_on 107 coolant_off 103", Page(report_of(healthy(0, 1))).text)


def test_failures_come_first_with_the_faults_in_force(tmp_path):
    (tmp_path / "a.scenario").write_text("set CoolantTemp = 90\nexpect FanLevel = off\n")
    (tmp_path / "b.scenario").write_text(
        "fault Fan1 = failed\n" + "set CoolantTemp = 110\nwait 1 s\n" * 10
        + "expect Fan1Speed = 100\n")
    text = Page(fanecu("test", ".", "--report", "-", cwd=tmp_path, status=1).stdout).text
    assert text.index("b.scenario") < text.index("a.scenario")
    assert re.search(r"faults .*fan motor.* failed", text)
