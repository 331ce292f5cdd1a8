"""A scenario means what it says, or is refused before anything runs."""
import pytest

from harness import ROOT, fanecu
from scenario_files import HEALTHY, outcomes, write_scenario

CHECK = "expect FanLevel = off"
FORMATS = ROOT / "tests" / "formats" / "v1"

BAD_LINES = {
    "sett CoolantTemp = 90": "did you mean set?",
    "; a comment": "a comment starts with #",
    "Scenario for the hot idle": 'no step starts with "Scenario"',
    "set CoolantTmp = 90": "did you mean CoolantTemp?",
    "set CoolantTemp 90": '"90" stands where "=" should come; write: set INPUT = VALUE',
    "set CoolantTemp =": "the line ends where a value should come",
    "set CoolantTemp = 9O": "not a unit",
    "set CoolantTemp = 9 0": "not a unit",
    "set CoolantTemp = 90 psi": "not a unit that fits here",
    "set CoolantTemp = 90; set AcRequest = 1": "not a unit",
    "set CoolantTemp = 90, AcRequest = 1": "not a unit",
    "set CoolantTemp = 90 for 5 s": '"for" stands where the end of the line should come',
    "set CoolantTemp = 90 and": "the line ends where an input should come",
    "set CoolantTemp = 90 and CoolantTemp = 91": "two values",
    "set CoolantTemp = nan": "not a number",
    "set CoolantTemp = -51": "cannot carry -51; the nearest is -50 degC",
    "set CoolantTemp = 107.04": "the nearest is 107 degC",
    "set AcPressure = 1,323": "could mark thousands or decimals",
    "set AcPressure = 1.323 kPa": "could mark thousands or decimals",
    "set EngineSpeed = 2.000": "could mark thousands or decimals",
    "set AcPressure = 1.5": "the nearest is 2 kPa",
    "set VehicleSpeed = -1": "cannot carry",
    "set AcRequest = 0.5": "write a whole number, or one of: off, on",
    "set AcRequest = 256": "the nearest is 255",
    "set Ignition = on": "off, accessory, run, start",
    "set car speed = 50": 'put a "drive" line above',
    "ramp AcPressure to 900 over 1 s": "AcPressure is not being sent",
    "ramp AcRequest to 1 over 1 s": "cannot ramp",
    "ramp CoolantTemp to 90": '"over" should come',
    "ramp CoolantTemp from 70 to 90 over 1 s": '"from" stands where "to" should come',
    "stop AcPressure": "AcPressure is not being sent",
    "wait 100": "needs a unit",
    "wait 1 m": "not a unit",
    "wait 1 min 30 s": "not a unit",
    "wait 1,000 ms": "could mark thousands",
    "wait -1 s": "from 0 s",
    "key start": "off, on or cycle",
    "drive 10 min": "drive, alone on its line",
    "send 6E0 #0640": "must follow the ID",
    "send 20000040#0000000000000000": "an error frame",
    "expect FanLevl = 2": "did you mean FanLevel?",
    "expect FanLevel 2": "one of = != < <= > >=",
    "expect FanLevel => 1": "one of = != < <= > >=",
    "expect FanLevel != 3": "runs from 0 to 2",
    "expect FanLevel = on": "off, low, high",
    "expect Fan1Speed != 101": "runs from 0 to 100",
    "expect FanLevel = 1 or FanLevel = 2": "does not fit here",
    "expect FanLevel = 0 for 0 s": "longer than zero",
    "expect FanLevel = 0 within 1 s for 2 s": "the end of the line",
    "expect FanLevel = 0 for 1 s and Relay1 = 0": "the end of the line",
    "expect DtcCode != 0118": "P0118",
    "expect P0118": 'write "active P0118" or "stored P0118"',
    "expect no active P0181": 'no trouble code "P0181"',
    "expect no active P0117 P0118": "the end of the line",
    "expect no FanLevel": '"active", "stored" or "continuity"',
    "expect voltage at relay.coyl = 0": "did you mean relay.coil?",
    "expect voltage at relay.coil != 12.55": "steps of 0.1 V",
    "expect continuity between g200": '"and" should come',
    "expect car coolant > 100": 'put a "drive" line above',
    "request 01 05": '"expecting" should come',
    "request 1 5 expecting 41": "two hexadecimal digits",
    "request 01, 05 expecting 41": "two hexadecimal digits",
    "request 01 ?? expecting 41": "two hexadecimal digits",
    "request 01 05 expecting": "a byte should come",
    "request 01 05 expecting 41 ... 05": "the end of the line",
    "request 01 05 to 7E1 expecting 41": "write 7E0, 7DF, 18DA10F1 or 18DB33F1",
    "request 01 01 02 03 04 05 06 07 to 7DF expecting 41": "at most 7 bytes",
    "request " + "00" * 513 + " expecting no reply": "at most 512 bytes",
    'request 09 02 expecting 49 "1G0': "never closed",
    "fault ENG-BAT fuze = blown": "did you mean ENG-BAT fuse?",
    "fault ENG-BAT fuse = welded": "it can be blown",
    "fault ENG-BAT fuse blown": '"=" should come',
    "unplug Relay2": "no part",
    "profile geo": "move it above the first step",
    "calibrate coolant_on = 100": "coolant_off (103 degC) must be below coolant_on (100 degC)",
    "calibrate vin = 1GCEC14W0WZ123456": "cannot change while the node runs",
    "calibrate colant_on = 110": "did you mean coolant_on?",
    "calibrate coolant_on = 150": "must lie in the range of CoolantTemp, -39 to 149 degC",
    "calibrate coolant_on = 5 psi": "not a unit that fits here",
    "calibrate pressure_on = 250": "needs a unit, because the profile has it as 225 psi",
    "calibrate stagger_time = 1 s": "does nothing without drivers and a [low] rule",
    "calibrate heal_time = -1 s": "must be from 0 s to 1000 h",
    "calibrate heal_time = 1 s and HEAL-TIME = 2 s": "calibrated twice in this line",
    "set CoolantTemp = colant_on + 1": "did you mean coolant_on?",
    "set CoolantTemp = coolant_on + 0.01": "cannot carry 107.01 degC",
    "set CoolantTemp = coolant_on + - 1": "an offset is one sign and a number",
    "set CoolantTemp = coolant_on * 2": "only an offset may follow a key",
    "set CoolantTemp = pressure_on": "not a unit that fits here",
    "wait min_on_time - 1": "needs a unit",
    "wait min_on_time - 51 s": "must be from 0 s",
    "expect FanLevel = off for stagger_time": "must be longer than zero",
    "include nothing.inc": "there is no file",
}


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    """One run for all of them, since every bad file is reported."""
    folder = tmp_path_factory.mktemp("bad")
    paths = [write_scenario(folder, HEALTHY, CHECK, line, name=f"{index:03}.scenario")
             for index, line in enumerate(BAD_LINES)]
    write_scenario(folder, HEALTHY, CHECK, name="good.scenario")
    result = fanecu("test", folder, status=2)
    assert result.stdout == ""
    messages = result.stderr.splitlines()
    return {line: [message for message in messages if message.startswith(f"fanecu: {path}:3: ")]
            for line, path in zip(BAD_LINES, paths)}


@pytest.mark.parametrize("line", BAD_LINES, ids=lambda line: line[:50])
def test_a_bad_line_is_refused_with_its_number_and_cause(refusals, line):
    [message] = refusals[line]
    assert BAD_LINES[line] in message


@pytest.mark.parametrize("lines, message", [
    ([], "a.scenario: this scenario expects nothing"),
    ([HEALTHY, "wait 1 s", "# " + CHECK], "a.scenario: this scenario expects nothing"),
    (["profile goe", CHECK], "a.scenario:1: \"goe\" is not a built-in profile"),
    (["profile geo", "profile l29", CHECK], "a.scenario:2: line 1 has chosen"),
    (["calibrate min_on_time = 1 s", "calibrate colant_on = 99", CHECK], "a.scenario:2: "),
    (["calibrate min_on_time = 1 s", "calibrate coolant_on = 99", CHECK], "a.scenario:2: "),
    (["calibrate vin = A", "calibrate VIN = B", CHECK], "a.scenario:2: VIN is calibrated twice"),
    (["set Control1Voltage = 9 and Control2Voltage = 9", "stop Control1Voltage", CHECK],
     "a.scenario:2: Control1Voltage shares its frame with Control2Voltage"),
    (["drive", "set car speed = 900", CHECK], "a.scenario:2: speed runs from 0 to 200"),
])
def test_a_file_that_makes_no_sense_as_a_whole_is_refused(tmp_path, lines, message):
    assert message in fanecu("test", write_scenario(tmp_path, *lines), status=2).stderr


SAMPLE = """\
# 107.5 °C is hot
profile l29
set CoolantTemp = 107.5 °C and VehicleSpeed = 0 and AcRequest = off
wait 1.5 s
request 09 04 expecting 49 04 01 "l29" ...
set IntakeAirTemp = -10
request 01 0F expecting 41 0F 1E
expect Fan1Speed <= 99
"""
VARIANTS = {
    "as it is": SAMPLE.encode(),
    "Notepad": b"\xef\xbb\xbf" + SAMPLE.replace("\n", "\r\n").encode(),
    "old Mac": SAMPLE.replace("\n", "\r").encode(),
    "PowerShell": SAMPLE.replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": SAMPLE.encode("cp1252"),
    "no last line end": SAMPLE.rstrip().encode(),
    "upper case": SAMPLE.upper().replace('"L29"', '"l29"').encode(),
    "lower case": SAMPLE.lower().encode(),
    "tabs and indents": SAMPLE.replace(" ", " \t").replace("\n", " \n\t").encode(),
    "no spaces": SAMPLE.replace(" = ", "=").replace(" <= ", "<=").replace(" °C", "°C").encode(),
    "comments after": SAMPLE.replace("\n", '  # it\'s "so\n').encode(),
    "decimal commas": SAMPLE.replace(".5", ",5").encode(),
    "other units": SAMPLE.replace("107.5 °C", "225.5 degF").replace("1.5 s", "1500ms").encode(),
    "word processor": SAMPLE.replace('"l29"', "“l29”").replace("...", "…").replace("-", "–")
                            .replace(" ", "\u00a0").encode(),
    "packed bytes": SAMPLE.replace("41 0F 1E", "0x410f1e").encode(),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_file_reads_the_same_however_it_was_typed_and_saved(tmp_path, variant):
    path = tmp_path / "a.scenario"
    path.write_bytes(VARIANTS[variant])
    [outcome] = outcomes(path, status=1)
    assert (outcome["time"], outcome["failure"]["line"]) == (1.5, 8)
    assert outcome["failure"]["actual"] == "Fan1Speed = 100"


def test_the_first_version_of_the_language_still_runs():
    assert len(outcomes(FORMATS / "every-step.scenario", status=0)) == 1


HOT_AT_95 = [HEALTHY, "set CoolantTemp = 95", "expect FanLevel = high"]


def test_the_profile_is_the_options_else_the_files_else_l29(tmp_path):
    chosen = write_scenario(tmp_path, "profile geo", *HOT_AT_95)
    unchosen = write_scenario(tmp_path, *HOT_AT_95, name="b.scenario")

    def verdicts(*options, status):
        return [(outcome["profile"], outcome["passed"])
                for outcome in outcomes(chosen, unchosen, *options, status=status)]

    assert verdicts(status=1) == [("geo", True), ("l29", False)]
    assert verdicts("--profile", "l65", status=1) == [("l65", False)] * 2


def test_set_wins_over_a_calibration_in_the_file(tmp_path):
    path = write_scenario(tmp_path, "calibrate coolant_on = 94", "calibrate coolant_off = 90",
                          *HOT_AT_95)
    fanecu("test", path)
    fanecu("test", path, "--set", "coolant_on=96", status=1)


def test_a_profile_file_is_found_beside_the_scenario_and_nowhere_else(tmp_path):
    path = write_scenario(tmp_path / "suite", "profile my car.ini", *HOT_AT_95)
    (tmp_path / "my car.ini").write_text(fanecu("show", "geo").stdout)
    assert "there is no file" in fanecu("test", path, cwd=tmp_path, status=2).stderr
    (tmp_path / "my car.ini").rename(path.parent / "my car.ini")
    fanecu("test", path, cwd=tmp_path)
    fanecu("test", path.name, cwd=path.parent)


def test_a_name_that_holds_a_keyword_goes_in_quotes(tmp_path):
    (tmp_path / "mine.ini").write_text(
        fanecu("show", "l29").stdout.replace("Fan fuse ", "Fuse for fan and horn "))
    fanecu("test", write_scenario(
        tmp_path, "profile mine.ini", "fault Fuse for fan and horn = blown",
        'expect no continuity across "Fuse for fan and horn" for 1 s'))


def test_a_scenario_drives_the_signals_of_a_users_dbc(tmp_path):
    options = ["--map", FORMATS / "map.ini", "--profile", "gm-3relay"]
    fanecu("test", *options, write_scenario(
        tmp_path, HEALTHY, "expect FanLevel = off for 9 s", "set AcRequest = on",
        "expect FanLevel = low", "set VehicleSpeed = 60 mph", "expect FanLevel = off",
        "set CoolantTemp = 230 degF", "expect FanLevel = low and no stored DTC for 9 s"))
    refusal = fanecu("test", *options, write_scenario(tmp_path, "key off", CHECK), status=2)
    assert "a.scenario:1: no signal feeds Ignition" in refusal.stderr


def test_a_folder_stands_for_the_scenarios_below_it_in_order(tmp_path):
    names = ["a.scenario", "b.SCENARIO", "c.scenario.txt", "d/e.scenario"]
    for name in reversed(names):
        write_scenario(tmp_path, CHECK, name=name)
    for name in ["notes.txt", "a.scenario~", ".#a.scenario", ".git/f.scenario"]:
        write_scenario(tmp_path, "no scenario", name=name)
    assert [outcome["scenario"] for outcome in outcomes(tmp_path, status=0)] == [
        str(tmp_path / name) for name in names]


def test_nothing_to_run_is_an_error(tmp_path):
    assert "no file in this folder" in fanecu("test", tmp_path, status=2).stderr
    assert "cannot open it" in fanecu("test", tmp_path / "missing.scenario", status=2).stderr


@pytest.mark.parametrize("line", [
    "calibrate coolant_on = 108", "fault G200 = lifted", "repair G200", "unplug Relay1",
    "plug Relay1", "expect voltage at g200 = 0", "expect continuity across G200"])
def test_what_needs_our_own_node_is_refused_before_the_bus_is_opened(tmp_path, line):
    result = fanecu("test", write_scenario(tmp_path, line, CHECK), "--on", "-", status=2)
    assert "a.scenario:1: " in result.stderr and "without --on" in result.stderr
    assert result.stdout == ""
