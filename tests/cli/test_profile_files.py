"""Profiles as users write and save them."""
import json

import pytest
from harness import ROOT, fanecu

MY_CAR = (ROOT / "examples/my-car.ini").read_text()


def saved(tmp_path, content):
    path = tmp_path / "my-car.ini"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def fan_changes(profile):
    """Coolant goes 94.9, 95, 90.1, 90 and again, ten seconds each; A/C comes on at 60 s."""
    lines = []
    for tenth in range(700):
        coolant = [94.9, 95, 90.1, 90.1, 90, 90, 90][tenth // 100]
        for frame in (f"6E0#{round((coolant + 50) * 10):04X}", f"6E1#0{tenth // 600}", "6E2#0000"):
            lines.append(f"({tenth / 10:.6f}) can0 {frame}\n")
    result = fanecu("replay", "-", "--profile", profile, "--json", input="".join(lines))
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    return [(row["time"], row["outputs"]["Fan1Speed"]) for row in rows if "outputs" in row]


def spaced(text):
    return "".join(f" \t{line.replace(' = ', '=')}  \n\n" for line in text.splitlines())


def sections_reversed(text):
    return "\n[".join([""] + text.split("\n[")[:0:-1])


SAVES = {
    "clean": lambda text: text,
    "bom and crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac line ends": lambda text: text.replace("\n", "\r"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 with no mark": lambda text: text.encode("utf-16-be"),
    "windows-1252": lambda text: text.replace("degF", "°F").encode("cp1252"),
    "upper case": str.upper,
    "stray spaces and blank lines": spaced,
    "no-break spaces": lambda text: text.replace(" deg", "\u00a0deg"),
    "decimal commas": lambda text: text.replace("203 degF", "95,0 degC"),
    "semicolons": lambda text: text.replace("degF\n", "degF;\n")
    .replace(" P0", "; P0")
    .replace("=;", "="),
    "comments": lambda text: text.replace("degF\n", "degF  # " + "note " * 60 + "\n"),
    "quotes": lambda text: text.replace("203 degF", '"203 degF"'),
    "no spaces": lambda text: text.replace(" >= ", ">=").replace("203 degF", "203degF"),
    "sections in any order": sections_reversed,
    "no last line end": str.rstrip,
}


@pytest.mark.parametrize("save", SAVES.values(), ids=SAVES.keys())
def test_a_tenth_vehicle_runs_however_it_was_saved(tmp_path, save):
    # 203 degF is 95 degC, and 194 degF is 90.
    assert fan_changes(saved(tmp_path, save(MY_CAR))) == [(0, 0), (10, 100), (40, 0), (60, 100)]


@pytest.mark.parametrize(
    "right, wrong, line, complaint",
    [
        ("; My project car:", "My project car", 1, 'put ";" before it'),
        ("; My project car:", "My project car:", 1, "above the first [section]"),
        ("194 degF", "210 degF", 5, "coolant_off (210 degF) must be below coolant_on (203 degF)"),
        ("203 degF", "203 degC", 4, "range of CoolantTemp, -39 to 149 degC"),
        ("203 degF", "203 psi", 4, "wrong kind of unit for CoolantTemp"),
        ("203 degF", "203", 4, "needs a unit"),
        ("203 degF", "203 degFF", 4, "did you mean degF?"),
        ("203 degF", "1,203 degF", 4, "thousands or decimals"),
        ("203 degF", "hot", 4, '"hot" is not a number'),
        ("20 s", "-20 s", 8, "from 0 s"),
        ("20 s", "20 psi", 8, "not a unit that fits"),
        ("min_on_time", "min_on_tim", 8, "did you mean min_on_time?"),
        ("min_on_time", "stagger_time", 8, "does nothing without"),
        ("min_on_time", "after_run_time", 8, "does nothing without"),
        ("cruise_off  =", "cruise_on =", 7, "already set on line 6"),
        ("[switches]", "[switchs]", 11, "did you mean switches?"),
        ("[switches]\n", "[switches] ", 10, "alone on its line"),
        ("CoolantTemp", "CoolantTmp", 11, "did you mean CoolantTemp?"),
        ("CoolantTemp", "Control1Voltage", 11, "has no threshold"),
        (">= coolant_on", "=> coolant_on", 11, 'not "=>"'),
        (">= coolant_on", ">= coolant_onn", 11, "did you mean coolant_on?"),
        ("<= coolant_off", ">= coolant_off", 11, "opposite ways"),
        ("<= coolant_off", "<= coolant_off or so", 11, 'unexpected "or"'),
        ("cruising =", "hot =", 12, "already a flag hot"),
        ("coolant = hot", "coolent = hot", 15, "did you mean coolant?"),
        ("coolant = hot", "coolant = hott", 15, "did you mean hot?"),
        ("coolant = hot", "coolant = hot !hot", 15, "both set and not set"),
        ("coolant = hot", "coolant = fan_on", 15, "itself a result"),
        ("coolant = hot", "coolant =", 15, "condition is missing"),
        ("coolant = hot", "coolant = " + "hot " * 60, 15, "characters long"),
        ("P0480", "P0481", 19, "nothing that could set P0481"),
        ("P0480", "PO480", 19, "did you mean P0480?"),
        ("wire control pin4", "wire contrl pin4", 24, "did you mean control?"),
        ("wire control pin4", "wir control pin4", 24, "did you mean wire?"),
        ("wire control pin4", "wire control", 24, "a net is missing"),
        ("wire control pin4", "wire control control", 24, "same net"),
        ("wire control pin4", "wire control pin4 pin5", 24, 'unexpected "pin5"'),
        ("Green wire ", "Fan fuse", 24, "already a part"),
        ("coil feed", "coil battery", 23, "put a fuse before it"),
        ("as Relay1", "as Relay9", 23, "did you mean Relay1?"),
        (" when fan_on", "", 25, "say when it conducts"),
        ("when fan_on", "when hot", 19, "cannot turn any fan"),
        ("Fan relay.no", "Fan rely.no", 26, "did you mean Fan relay?"),
        ("Fan relay.no", "Fan contact", 26, ".nc (normally closed)"),
        (" as Fan1", "", 27, 'add "as Fan1"'),
        (" as Fan1", " as Fan1\nStrap = ground fan", 22, "blows with no fault"),
        ("[wiring]", "[after_run]\nwhen = hot\n[wiring]", 22, "add after_run_time"),
        ("[wiring]", "[flash_codes]\n10 = P0117\n[wiring]", 22, "no flash code"),
    ],
)
def test_a_wrong_profile_is_refused_with_its_line_and_cause(
    tmp_path, right, wrong, line, complaint
):
    assert right in MY_CAR
    path = saved(tmp_path, MY_CAR.replace(right, wrong, 1))
    result = fanecu("run", "-", "--profile", path, status=2)
    assert result.stdout == ""
    assert f"{path}:{line}: " in result.stderr
    assert complaint in result.stderr


@pytest.mark.parametrize(
    "content, complaint",
    [
        (b"", "a profile needs [failsafe]"),
        (b"PK\x03\x04\0\0\0\0data", "not a text file"),
        (b"; note\n" * 200_000, "over the limit"),
    ],
    ids=["empty", "binary", "huge"],
)
def test_what_is_no_profile_is_refused(tmp_path, content, complaint):
    assert complaint in fanecu("check", "--profile", saved(tmp_path, content), status=2).stderr


def test_a_message_passes_no_escape_sequence_to_the_terminal(tmp_path):
    path = saved(tmp_path, MY_CAR.replace("coolant = hot", "coolant = \x1b[2Jhot"))
    assert 'no flag "?[2Jhot"' in fanecu("check", "--profile", path, status=2).stderr


@pytest.mark.parametrize(
    "path", sorted((ROOT / "ecu/profiles").glob("*.ini")), ids=lambda p: p.stem
)
def test_show_prints_each_profile_as_it_is(path):
    assert fanecu("show", path.stem).stdout == path.read_text()
    assert path.stem in fanecu("show").stdout


def test_a_version_1_profile_keeps_its_meaning(tmp_path):
    scenario = tmp_path / "v1.scenario"
    scenario.write_text(
        """
        set CoolantTemp = 99.9 and VehicleSpeed = 0 and AcRequest = off
        expect FanLevel = off for 30 s
        set AcRequest = on
        expect Fan1Speed = 50 and Fan2Speed = 50 and ReasonAc = 1 within 1010 ms
        set BlowerOn = off
        expect ReasonMinOn = 1 within 10 ms
        expect FanLevel = off within 10 s
        set CoolantTemp = 110.1
        expect FanLevel = high and Fan1Speed = 100 and Fan2Speed = 0 within 510 ms
        set CoolantTemp = 130.1
        expect active P0217 and Relay3 = on within 3010 ms
        set Ignition = off
        expect ReasonAfterRun = 1 within 10 ms
        expect FanLevel = high for 59 s
        expect FanLevel = off within 1010 ms
        """
    )
    fanecu("test", scenario, "--profile", ROOT / "tests/formats/v1/profile.ini")


@pytest.mark.parametrize("comment, noticed", [("; P0480", True), ("; 1 code is left out", False)])
def test_a_comment_that_looks_like_the_rest_of_a_list_gets_a_notice(tmp_path, comment, noticed):
    path = saved(tmp_path, MY_CAR.replace("P0480", comment))
    notice = f'{path}:19: notice: "{comment}" is read as a comment'
    assert (notice in fanecu("check", "--profile", path).stderr) == noticed
