"""Curves, own inputs and own codes, as users write them and in every command."""
import json

import pytest
from harness import ROOT, fanecu

PATH = ROOT / "examples/project-car.ini"
CAR = PATH.read_text()
GEARBOX_DBC = """BO_ 1000 Gearbox: 1 Tcm
 SG_ Oil : 0|8@1+ (2,-40) [-40|470] "degF" Ecm
"""


def saved(tmp_path, text, name="car.ini"):
    (tmp_path / name).write_text(text)
    return tmp_path / name


def log_of(seconds, *frames):
    """At 98 degC, standing, with the A/C off."""
    return "".join(f"({tenth / 10:.6f}) can0 {frame}\n" for tenth in range(10 * seconds)
                   for frame in ("6E0#05C8", "6E1#00", "6E2#0000", *frames))


def replay(tmp_path, log, *options, profile=PATH):
    """The last FanCommand as duty, two speeds and reasons; and the summary."""
    sent = tmp_path / "sent.log"
    result = fanecu("replay", "-", "--profile", profile, "--json", "--out", sent, *options,
                    input=log)
    data = bytes.fromhex(sent.read_text().rpartition("6C0#")[2][:16])
    return (data[5] >> 1, *data[2:5]), json.loads(result.stdout.splitlines()[-1])["summary"]


COOLANT_AND_HEAT = 0x41
WARM_OIL, TURNING, STALLED = "6F0#0001C138", "6F1#000F4240", "6F1#00000000"  # 115 degC, 1000 rpm


def test_it_is_short():
    assert len(CAR.splitlines()) < 70


SAVES = {
    "clean": lambda text: text,
    "upper case": str.upper,
    "no spaces": lambda text: text.replace(" %", "%").replace(", ", ",").replace(" degC", "degC"),
    "decimal commas": lambda text: text.replace("80 %", "80,0 %").replace("0.8", "0,8")
    .replace("180 degC", "180,0 degC"),
    "semicolons": lambda text: text.replace(", ", "; "),
    "other units": lambda text: text.replace("80 % at 120 degC", "80 percent at 248 °F")
    .replace("0.8 ohm", "0.8 Ω").replace("-40 to 180 degC", "-40 to 356 degF"),
    "tabs": lambda text: text.replace(" ", "\t").replace("\tcommanded\tbut\tnot\t", " "),
}


@pytest.mark.parametrize("save", SAVES.values(), ids=SAVES.keys())
def test_the_oil_curve_and_the_dropping_resistor_work_however_it_was_saved(tmp_path, save):
    profile = saved(tmp_path, save(CAR))
    command, summary = replay(tmp_path, log_of(10, WARM_OIL, TURNING), profile=profile)
    assert command == (70, 70, 60, COOLANT_AND_HEAT)
    assert summary["dtcs"] == {}


@pytest.mark.parametrize("right, wrong, complaint", [
    ("50 % at 98", "50 % at 88", "must rise, but 88 degC comes after 88 degC"),
    ("50 % at 98", "15 % at 98", "must rise, but 15 % comes after 20 %"),
    ("100 % at", "101 % at", "range of a duty, 0 to 100 %"),
    ("100 % at", "100 at", "needs a unit"),
    ("at 98 degC", "at 98 psi", "wrong kind of unit for CoolantTemp"),
    ("50 % at 98 degC", "98 degC at 50 %", "wrong kind of unit for a duty"),
    ("50 % at 98 degC", "98 degC -> 50 %", "is not DUTY at VALUE"),
    ("degC, 100 % at", "degC 100 % at", "not a unit"),
    ("degC when warm", "degC", "say when the curve counts"),
    ("when warm\n", "when fan_on\n", "itself a result"),
    ("30 % at 95 degC, 80 % at", "0 % at", "never asks for the fan"),
    ("30 % at 95 degC,", "".join(f"9 % at {n} degC," for n in range(8)), "limit is 8 points"),
    ("= 40 %", "= 140 %", "low_duty (140 %) must lie in the range"),
    ("= 20 %/s", "= 20 %", "not a unit that fits"),
    ("= 20 %/s", "= -20 %/s", "range of a ramp"),
    ("FanRpm    =", "Spare = 0 to 1, id 700\nFanRpm =", "nothing uses the input Spare"),
    (", id 6F1", "", "nothing feeds FanRpm"),
    ("id 6F1", "id 6E0", "ID 6E0 is that of Coolant"),
    ("id 6F1", "id 6F0", "ID 6F0 is that of TransTempInput"),
    ("id 6F1", "id six", "is no CAN ID"),
    ("id 6F1", "id 6F1, id 6F2", "given twice"),
    ("FanRpm    =", "FanLevel =", "name FanLevel is taken"),
    ("FanRpm    =", "transtemp =", "name transtemp is taken"),
    ("FanRpm    =", "Fan rpm =", "cannot name an input"),
    ("0 to 6000 rpm", "6000 to 0 rpm", "range must rise"),
    ("0 to 6000 rpm", "0..6000 rpm", "start with the valid range"),
    ("0 to 6000 rpm", "0 to 6000", "given a unit"),
    ("0 to 6000 rpm", "0 degC to 6000 rpm", "not a unit that fits"),
    ("seen 3000", "seen 7000", "from 0 to 6000 rpm"),
    ("while stale 3000", "while stael 3000", "did you mean while stale?"),
    ("lost U1001", "lost U0100", "U0100 is taken (coolant signal lost)"),
    ("lost U1001", "lost U0101", "U0101 is taken (TransTemp signal lost)"),
    ("lost U1001", "lost U4001", "is no trouble code"),
    ("P0526 =", "P0527 =", "P0527 is taken"),
    ("P0526 =", "P0000 =", "is no trouble code"),
    ("!turning for 5 s", "!turning", "say how long"),
    ("!turning for 5 s", "!turning for 0 s", "range of a delay"),
    ('not turning"', "not turning", "between quotes"),
    ("95 degC for 5 s", "95 degC for 5", "needs a unit"),
    ("95 degC for 5 s", "95 degC for", "a number is missing"),
    ("until <= 100 degC", "until <= 106 degC", "must be below"),
    ("= CoolantTemp < 90", "= CoolantTemp > 90", "use < or <="),
    ("0.8 ohm", "0.8 V", "wrong kind of unit for a resistance"),
    ("0.8 ohm", "0 ohm", "range of a resistance"),
    ("fan.return module", "fan.return module 2 ohm", 'unexpected "2"'),
])
def test_a_slip_is_refused_with_its_line_and_cause(tmp_path, right, wrong, complaint):
    line = CAR[:CAR.index(right)].count("\n") + 1
    path = saved(tmp_path, CAR.replace(right, wrong, 1))
    stderr = fanecu("check", "--profile", path, status=2).stderr
    assert f"{path}:{line}: " in stderr and complaint in stderr


@pytest.mark.parametrize("text, complaint", [
    (CAR.replace("ground pwm", "ground when fan_on"), "nothing follows this curve's duty"),
    ((ROOT / "examples/my-car.ini").read_text().replace("when fan_on", "pwm"), "add [curves]"),
    (CAR.replace("fan_on !turning", "fan_on"), "nothing uses the input FanRpm"),
], ids=["no driver", "no curve", "an unread switch"])
def test_half_a_feature_is_refused(tmp_path, text, complaint):
    assert complaint in fanecu("check", "--profile", saved(tmp_path, text), status=2).stderr


@pytest.mark.parametrize("by_map", [False, True])
def test_an_own_input_is_bound_like_any_other(tmp_path, by_map):
    binding = (["--map", saved(tmp_path, "[TransTemp]\nfrom = Gearbox.Oil\n", "map.ini")] if by_map
               else ["--input", "TransTemp=Gearbox.Oil"])
    command, summary = replay(tmp_path, log_of(10, "3E8#87"), *binding, "--input", "FanRpm=900",
                              "--dbc", "fanecu.dbc", "--dbc", saved(tmp_path, GEARBOX_DBC, "g.dbc"))
    assert summary["inputs"]["TransTemp"]["max"] == 110  # 230 degF
    assert command == (60, 60, 60, COOLANT_AND_HEAT)


def test_the_report_shows_own_inputs_and_codes(tmp_path):
    replay(tmp_path, log_of(10, WARM_OIL, STALLED), "--report", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "TransTemp" in page and "P0526" in page and "fan commanded but not turning" in page


def ask(profile, nvm, *frames):
    log = "".join(f"(0) can0 {frame}\n" for frame in frames)
    hasty = ["--set", "monitor_pause_time=0 s", "--set", "invalid_time=0 s", "--no-timeouts"]
    return fanecu("run", "-", "--profile", profile, "--nvm", nvm, *hasty, input=log).stdout


def test_an_own_code_outlives_a_change_of_profile_until_it_is_cleared(tmp_path):
    nvm = tmp_path / "faults.nvm"
    nvm.write_bytes((ROOT / "tests/formats/v1/faults.nvm").read_bytes())
    reordered = saved(tmp_path, CAR.replace("lost U0101, ", "").replace(" U0101", ""))
    stored_p0711, stored_p0500 = "7E0#06190607110001", "7E0#06190605000001"

    ask(PATH, nvm, "6F0#7FFFFFFF")
    for profile in "geo", reordered, PATH:
        replies = ask(profile, nvm, "6E0#0064", stored_p0711, "7E0#300000", stored_p0500)
        assert "7E8#10085906071100" in replies and "7E8#10085906050000" in replies
    ask("geo", nvm, "7DF#0104")
    assert "7E8#024300" in ask(PATH, nvm, "7DF#0103")
