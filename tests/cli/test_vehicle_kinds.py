"""A switch whose two values are equal, an after-run at low speed, and a motor with two windings."""
import pytest

from harness import ROOT, fanecu
from scenario_files import write_scenario

PROFILE = ROOT / "tests" / "profiles" / "two-windings.ini"


def play(tmp_path, *steps):
    fanecu("test", write_scenario(tmp_path, "set CoolantTemp = 90", *steps), "--profile", PROFILE)


def test_a_switch_with_equal_values_is_set_at_that_value_and_never_chatters(tmp_path):
    play(tmp_path, "ramp CoolantTemp to 94.9 over 5 s expecting FanLevel = off",
         "set CoolantTemp = 95", "expect FanLevel = low for 10 s",
         "set CoolantTemp = 94.9", "expect FanLevel = off for 10 s")


def test_the_motor_runs_at_the_speed_of_its_fastest_winding(tmp_path):
    play(tmp_path, "set CoolantTemp = 96", "expect Fan1Speed = 55 and Relay2 = off",
         "calibrate low_speed = 40", "expect Fan1Speed = 40",
         "set CoolantTemp = 106", "expect Fan1Speed = 100 and Relay1 = on and Relay2 = on",
         "fault High wire = open", "expect Fan1Speed = 40",
         "repair High wire", "fault Low wire = open", "expect Fan1Speed = 100",
         "repair Low wire", "fault Fan = failed", "expect Fan1Speed = 0 for 1 s")


def test_the_after_run_is_at_low_speed(tmp_path):
    play(tmp_path, "set CoolantTemp = 106", "expect FanLevel = high for 5 s", "key off",
         "expect FanLevel = low and Fan1Speed = 55 and ReasonAfterRun = on for 60 s",
         "expect FanLevel = off")


@pytest.mark.parametrize("old, new, message", [
    ("warm_off       = 95", "warm_off = 95.1", "warm_off (95.1 degC) must be below warm_on"),
    ("level = low", "level = medium", "low or high"),
    ("level = low", "level = low\nlevel = high", "level is already set on line 24"),
    ("when fan_on as", "when fan_on key_on as", "a low after-run needs a driver"),
    ("Fan.low  ", "Low", "a winding has its motor's name"),
    ("Fan.low  ", "Fen.low", 'no motor "Fen"'),
    ("55 %", "101 %", "must lie in the range of a winding's speed"),
])
def test_a_mistake_is_refused_with_its_line(tmp_path, old, new, message):
    path = tmp_path / "mistaken.ini"
    path.write_text(PROFILE.read_text().replace(old, new))
    error = fanecu("check", "--profile", path, status=2).stderr
    assert message in error and error.partition("mistaken.ini:")[2][0].isdigit()
