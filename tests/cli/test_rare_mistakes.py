"""Mistakes that users seldom make, and the limits that they seldom reach: each gets its message."""
import pytest

from harness import ROOT, fanecu
from scenario_files import write_scenario

MY_CAR = (ROOT / "examples/my-car.ini").read_text()
DBC = """\
BO_ 256 Eng: 8 Ecm
 SG_ Temp : 0|8@1+ (1,-40) [0|0] "degC" X
 SG_ Page M : 8|8@1+ (1,0) [0|0] "" X
 SG_ Valid m1 : 16|1@1+ (1,0) [0|0] "" X
 SG_ Count m1 : 24|4@1+ (1,0) [0|0] "" X
"""
COOLANT = "[CoolantTemp]\nfrom = Eng.Temp\n"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def lines(form, count):
    return "".join(form.format(i, i + 1) + "\n" for i in range(count))


@pytest.mark.parametrize("more, complaint", [
    ("Second = motor fan ground as Fan1", "already has Fan1"),
    ("Second = driver ground pin4 when fan_on as Driver2", "swap the two"),
    (lines("Wire{0} = wire fan feed", 63), "the limit is 63 parts"),
    (lines("Wire{0} = wire a{0} b{0}", 32), "the limit is 64 nets"),
    ("[calibration]\n" + lines("key{0} = 1 s", 300), "calibrations, with names of up to"),
    ("[switches]\n" + lines("warm{0} = CoolantTemp > 80 degC until < 70 degC", 20), "such lines"),
    ("[switches]\nvery hot = CoolantTemp > 80 degC until < 70 degC", "cannot name a flag"),
], ids=lambda text: text[:20])
def test_a_profile_is_refused(tmp_path, more, complaint):
    (tmp_path / "car.ini").write_text(MY_CAR + more)
    assert complaint in fanecu("check", "--profile", "car.ini", status=2).stderr


@pytest.mark.parametrize("text, complaint", [
    ("; nothing", "this map is empty"),
    ("from = Eng.Temp", "needs a heading above it"),
    ("[map]\ndbcs = car.dbc", "did you mean dbc?"),
    (COOLANT + "range = 215", "like -40..215"),
    (COOLANT + "j1939_source = 256", "not a source address"),
    (COOLANT + "validity_signal = Valid\nvalid_values = 1", "must come in the same frames"),
    (COOLANT + "[Eng]\ncounter = Count", "Count is multiplexed"),
])
def test_a_map_is_refused(tmp_path, text, complaint):
    (tmp_path / "car.dbc").write_text(DBC)
    (tmp_path / "car.ini").write_text(text + "\n")
    assert complaint in fanecu("check", "--dbc", "car.dbc", "--map", "car.ini", status=2).stderr


@pytest.mark.parametrize("right, wrong, complaint", [
    ("0|8@1+", "0-8@1+", "cannot read its position"),
    ("0|8@1+", "0|8@1", "needs a + or -"),
    ("0|8@1+", "600|8@1+", "beyond the end of any CAN frame"),
    ("Temp :", "Temp raw :", "only a multiplex mark"),
])
def test_a_misspelt_signal_cannot_feed_an_input(tmp_path, right, wrong, complaint):
    (tmp_path / "car.dbc").write_text(DBC.replace(right, wrong, 1))
    result = fanecu("check", "--dbc", "car.dbc", "--input", "CoolantTemp=Eng.Temp", status=2)
    assert complaint in result.stderr


@pytest.mark.parametrize("option, value, complaint", [
    ("--fault", "ECU=open", "no fault of the ECU"),
    ("--fault", "Coolant sensor=skew 1000", "a skew is at most"),
])
def test_an_option_is_refused(option, value, complaint):
    assert complaint in fanecu("run", "-", option, value, status=2).stderr


@pytest.mark.parametrize("steps, complaint", [
    (["fault " + "x" * 3000 + " = open"], "is too long to be"),
    ([f"calibrate key{i} = 1 s" for i in range(65)], "over 64 calibrations"),
    ([f"jumper {one} to {other}" for one in ("relay.coil", "relay.feed", "vcm.feed")
      for other in ("relay.out", "fan.feed", "battery")], "all 8 jumpers are in use"),
])
def test_a_scenario_is_refused(tmp_path, steps, complaint):
    path = write_scenario(tmp_path, *steps, "expect FanLevel = off")
    assert complaint in fanecu("test", path, status=2).stderr


def test_a_failure_names_the_jumper_that_is_fitted(tmp_path):
    path = write_scenario(tmp_path, "jumper battery to fan.feed", "expect Fan1Speed = 0")
    assert "jumper battery to fan.feed" in fanecu("test", path, status=1).stdout
