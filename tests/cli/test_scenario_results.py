"""Each kind of expectation can fail, and the failure reaches the terminal, JSON, XML and HTML."""
import html.parser
import json
import re
from xml.etree import ElementTree

import pytest

from harness import ROOT, fanecu
from scenario_files import HEALTHY, outcomes, write_scenario

SCENARIOS = ROOT / "tests" / "scenarios"
HOT = "set CoolantTemp = 108"
TIMED_OUT_AT_50_S = [HOT, "wait 1 s", "set CoolantTemp = 70"]

# The lines after a healthy start; when the last one fails; what was there instead.
FAILURES = [
    (["expect FanLevel = high"], 0, "FanLevel = off"),
    (["expect FanLevel != off"], 0, "FanLevel = off"),
    (["expect FanLevel < 0"], 0, "FanLevel = 0"),
    (["expect FanLevel > 0"], 0, "FanLevel = 0"),
    (["expect FanLevel >= 1"], 0, "FanLevel = 0"),
    ([HOT, "expect FanLevel <= 1"], 0, "FanLevel = 2"),
    (["expect FanLevel = off and Relay1 = on"], 0, "Relay1 = off"),
    (["expect DtcCode = U0100"], 0, "DtcCode = none"),
    (["expect FanLevel = high within 7 s"], 7, "FanLevel = off"),
    ([*TIMED_OUT_AT_50_S, "expect FanLevel = off within 48.999 s"], 49.999, "FanLevel = high"),
    ([*TIMED_OUT_AT_50_S, "expect FanLevel = high for 49.001 s"], 50, "FanLevel = off"),
    (["ramp CoolantTemp to 170 over 10 s expecting FanLevel = off"], 3.8, "FanLevel = high"),
    (["ramp CoolantTemp to 107.1 over 1 s expecting FanLevel = off"], 1, "FanLevel = high"),
    # The second change has to wait 10 ms for its frame, and the first frame must not be believed.
    ([HOT, "key off", "expect FanLevel = high"], 0.01, "FanLevel = off"),
    ([HOT, "key off", "expect FanLevel = high within 1 s"], 1, "FanLevel = off"),
    (["expect active U0100"], 0, "active: none"),
    (["expect stored DTC"], 0, "stored: none"),
    (["stop CoolantTemp", "expect no active DTC for 1 min"], 3, "active: U0100"),
    (["stop CoolantTemp", "wait 4 s", "key off", "expect no stored U0100"], 4, "stored: U0100"),
    (["stop CoolantTemp", "wait 4 s", "expect DtcCode = P0118"], 4, "DtcCode = U0100"),
    (["expect voltage at relay.coil < 1"], 0, "voltage at relay.coil = 12.6 V"),
    (["expect no continuity across G200"], 0, "continuity"),
    (["expect continuity between relay.feed and relay.out"], 0, "no continuity"),
    (["drive", "set car coolant = 80", "expect car coolant > 80"], 0, "car coolant = 80.0 degC"),
    (["request 01 05 expecting 41 05 6F"], 0, "41 05 6E"),
    (["request 01 05 expecting 41 05"], 0, "41 05 6E"),
    (["request 01 05 expecting 41 05 6E ??"], 0, "41 05 6E"),
    (["request 01 05 expecting 41 0D ..."], 0, "41 05 6E"),
    (["request 01 05 expecting no reply"], 0, "41 05 6E"),
    (["request 3E 80 expecting 7E 00"], 1, "no reply"),
]


@pytest.mark.parametrize("lines, time, actual", FAILURES, ids=[case[0][-1] for case in FAILURES])
def test_an_expectation_that_does_not_hold_fails(tmp_path, lines, time, actual):
    [outcome] = outcomes(write_scenario(tmp_path, HEALTHY, *lines, "wait 1 h"), status=1)
    failure = outcome["failure"]
    assert not outcome["passed"]
    assert (failure["line"], failure["step"]) == (len(lines) + 1, lines[-1])
    assert (outcome["time"], failure["actual"]) == (time, actual)
    assert failure["expected"] in lines[-1]


@pytest.mark.parametrize("lines, time", [
    ([*TIMED_OUT_AT_50_S, "expect FanLevel = high for 49 s", "expect FanLevel = off"], 50),
    ([*TIMED_OUT_AT_50_S, "expect FanLevel = off within 49 s"], 50),
    ([*TIMED_OUT_AT_50_S, "expect FanLevel = off within 1 h"], 50),
    (["key cycle", "expect FanLevel = off"], 1),
    (["request 22 F190 F190 F190 F186 expecting 62 F190 ..."], 0),
    (["drive", HOT, "expect FanLevel = high and car coolant < 40 for 1 min",
      "drive", "expect FanLevel = off"], 60),
    (["drive", "set car coolant = 110", "key off", "expect FanLevel = off for 10 s",
      "key on", "expect FanLevel = high"], 10),
])
def test_a_scenario_takes_just_the_time_that_its_steps_need(tmp_path, lines, time):
    [outcome] = outcomes(write_scenario(tmp_path, HEALTHY, *lines), status=0)
    assert (outcome["passed"], outcome["failure"], outcome["time"]) == (True, None, time)


def test_a_failure_gives_file_line_time_expected_actual_and_the_last_changes(tmp_path):
    write_scenario(tmp_path, HEALTHY, *TIMED_OUT_AT_50_S, "expect Relay1 = on for 1 min  # no")
    write_scenario(tmp_path, "profile geo", "expect Relay1 = on for 2 s", name="b.scenario")
    text = fanecu("test", "a.scenario", "b.scenario", cwd=tmp_path, status=1).stdout
    assert re.sub(r"in [\d.]+ s\n$", "in ...", text) == f"""\
FAIL  a.scenario (l29, 50.0 s)
a.scenario:5: at 50.000 s: expect Relay1 = on for 1 min
  expected  Relay1 = on
  actual    Relay1 = off
  last changes
       0.000 s  line 1: {HEALTHY}
       0.000 s  line 2: set CoolantTemp = 108
       0.000 s  FanLevel = high, Relay1 = on, Fan1Speed = 100, ReasonCoolant = on
       1.000 s  line 4: set CoolantTemp = 70
       1.000 s  ReasonCoolant = off, ReasonMinOn = on
      50.000 s  FanLevel = off, Relay1 = off, Fan1Speed = 0, ReasonMinOn = off
pass  b.scenario (geo, 2.0 s)
1 passed, 1 failed, in ..."""


def test_the_last_changes_are_the_latest_and_leave_out_the_turn_of_the_codes(tmp_path):
    steps = [f"set AcPressure = {number}" for number in range(20)]
    path = write_scenario(tmp_path, *steps, "wait 1 min", "expect FanLevel = off")
    changes = outcomes(path, status=1)[0]["failure"]["changes"]
    assert len(changes) == 8 and changes[-1]["time"] == 3
    assert "line 20: set AcPressure = 19" in [change["text"] for change in changes]


class PageText(html.parser.HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_names_stay_text_in_xml_html_and_json(tmp_path):
    name = """<blink a="1">&amp; 'é' ]]>"""
    step = "request 01 05 expecting \"<blink>&amp;'\""
    (tmp_path / f"{name}.ini").write_text(fanecu("show", "l29").stdout)
    failing = write_scenario(tmp_path, HEALTHY, step, name=f"{name}.scenario")
    passing = write_scenario(tmp_path, "expect Mil = off", name="\x1b[2J\udcff.scenario")
    result = fanecu("test", failing, passing, "--profile", tmp_path / f"{name}.ini", "--json",
                    "--junit", tmp_path / "j.xml", "--report", tmp_path / "r.html", status=1)

    first, second, summary = map(json.loads, result.stdout.splitlines())
    assert (first["scenario"], first["profile"]) == (str(failing), name)
    assert first["failure"]["step"] == step
    assert second["scenario"] == str(tmp_path / "?[2J?.scenario")
    assert summary == {"summary": {"passed": 1, "failed": 1}}

    suite = ElementTree.parse(tmp_path / "j.xml").getroot().find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    failed, passed = suite.findall("testcase")
    assert (failed.get("name"), failed.get("classname")) == (str(failing), name)
    assert f"{failing}:2: at 0.000 s: {step}" in failed.find("failure").text
    assert failed.find("failure").get("message").endswith("actual 41 05 6E")
    assert passed.find("failure") is None

    page = PageText((tmp_path / "r.html").read_text())
    assert str(failing) in page.text and step in page.text
    assert "svg" in page.tags and "blink" not in page.tags
    assert "\x1b" not in fanecu("test", passing).stdout


def test_junit_can_have_standard_output_to_itself(tmp_path):
    path = write_scenario(tmp_path, "expect Mil = off")
    result = fanecu("test", path, "--junit", "-")
    assert ElementTree.fromstring(result.stdout).get("tests") == "1"
    assert "1 passed" in result.stderr
    fanecu("test", path, "--junit", "-", "--report", "-", status=2)


@pytest.mark.parametrize("option", ["--junit", "--report"])
@pytest.mark.parametrize("name", ["a.scenario", "mine.ini"])
def test_an_output_never_overwrites_a_file_that_the_run_found(tmp_path, option, name):
    (tmp_path / "mine.ini").write_text(fanecu("show", "l29").stdout)
    write_scenario(tmp_path, "profile mine.ini", "expect Mil = off")
    before = (tmp_path / name).read_text()
    assert "would overwrite" in fanecu("test", tmp_path, option, tmp_path / name, status=2).stderr
    assert (tmp_path / name).read_text() == before


def test_results_that_cannot_be_written_are_a_failure_of_the_disk(tmp_path):
    fanecu("test", write_scenario(tmp_path, "expect Mil = off"), "--junit", "/dev/full", status=3)


def test_every_profile_has_scenarios_of_its_own():
    played = {(outcome["scenario"].split("/")[-2], outcome["profile"])
              for outcome in outcomes(SCENARIOS, status=0)}
    assert played == {(path.stem, path.stem) for path in (ROOT / "ecu" / "profiles").glob("*.ini")}


def test_no_verdict_is_reached_with_another_fault_or_with_none(tmp_path):
    """The measurements themselves tell the faults apart, before any repair."""
    for profile in ["truck-7.4l", "lumina-apv"]:
        texts = [path.read_text().partition("\nrepair")[0]
                 for path in (SCENARIOS / profile).glob("verdict-*.scenario")]
        faults = [re.search("^fault .*", text, re.MULTILINE)[0] for text in texts]
        assert len(texts) == 9
        for index, (text, own) in enumerate(zip(texts, faults)):
            for number, other in enumerate({"", *faults} - {own}):
                write_scenario(tmp_path, text.replace(own, other, 1),
                               name=f"{profile}-{index}-{number}.scenario")
    assert [outcome["scenario"] for outcome in outcomes(tmp_path, status=1)
            if outcome["passed"]] == []


@pytest.mark.parametrize("condition, cause", [
    ("Relay3 = off", "this vehicle has no Relay3"),
    ("Fan2Speed < 50", "this vehicle has no Fan2"),
    ("ReasonAfterRun = off", "this vehicle has no such reason to run its fan"),
    ("ReasonHeat = off", "this vehicle has no such reason to run its fan"),
    ("FanDuty < 10 %", "this vehicle has no PWM fan"),
    ("no active P0481", "this vehicle, with these inputs, never sets such a code"),
    ("no stored P0481", "this vehicle, with these inputs, never sets such a code"),
    ("FanLevel <= high", "FanLevel runs from 0 to 2"),
])
def test_an_expectation_that_cannot_fail_is_warned_of_and_the_report_says_so(
        tmp_path, condition, cause):
    path = write_scenario(tmp_path, HEALTHY,
                          f"expect Relay1 = off and {condition} and no active P0480")
    warnings = fanecu("test", path, "--report", tmp_path / "r.html").stderr.splitlines()
    assert warnings == [f'fanecu: {path}:2: "{condition}" cannot fail: {cause}']
    assert cause in (tmp_path / "r.html").read_text()


def test_a_vehicle_that_has_the_relay_and_the_code_gets_no_warning(tmp_path):
    path = write_scenario(tmp_path, HEALTHY, "expect Relay3 = off and no active P0481")
    assert fanecu("test", path, "--profile", "gm-3relay").stderr == ""


def test_each_of_many_scenarios_plays_with_its_own_calibration(tmp_path):
    for seconds in range(1, 41):
        write_scenario(tmp_path, f"calibrate min_on_time = {seconds} s", HEALTHY,
                       "set CoolantTemp = 110", "set CoolantTemp = 90",
                       "expect FanLevel = off within 1 min", name=f"{seconds:02}.scenario")
    assert [each["time"] for each in outcomes(tmp_path, status=0)] == list(range(1, 41))


@pytest.mark.parametrize("expected, actual", [
    ("FanLevel = high", "FanLevel = off"), ("FanLevel >= low", "FanLevel = off"),
    ("Mil = on", "Mil = off"), ("FanLevel = 2", "FanLevel = 0"), ("Relay1 != 0", "Relay1 = 0")])
def test_both_sides_of_a_failure_read_alike(tmp_path, expected, actual):
    [outcome] = outcomes(write_scenario(tmp_path, HEALTHY, f"expect {expected}"), status=1)
    assert (outcome["failure"]["expected"], outcome["failure"]["actual"]) == (expected, actual)
