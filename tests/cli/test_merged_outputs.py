"""Where a map sends several values of an output alike, no condition may pretend to tell them."""
import pytest

from harness import fanecu
from scenario_files import HEALTHY, write_scenario

DBC = 'BO_ 512 Fan: 1 Ecm\n SG_ State : 0|8@1+ (1,0) [0|0] "" X\n'
LEVEL = "from = FanLevel\ntranslate = 0 -> 0\ntranslate = 1, 2 -> 1"
SPEED = "from = Fan1Speed\ntranslate = 0 -> 0\ntranslate = 1..100 -> 1"


def run(folder, section, condition, status):
    (folder / "car.dbc").write_text(DBC)
    (folder / "car.ini").write_text(f"[Fan.State]\n{section}\n")
    scenario = write_scenario(folder, HEALTHY, "set CoolantTemp = 120", f"expect {condition}")
    own_dbc = folder / "fanecu.dbc"
    own_dbc.write_text(fanecu("show", "fanecu.dbc").stdout)
    return fanecu("test", scenario, "--dbc", own_dbc, "--dbc", folder / "car.dbc",
                  "--map", folder / "car.ini", status=status)


@pytest.mark.parametrize("section, condition", [
    (LEVEL, "FanLevel = low"), (LEVEL, "FanLevel = high"), (LEVEL, "FanLevel != low"),
    (LEVEL, "FanLevel < high"), (LEVEL, "FanLevel = 0 +- 1"), (SPEED, "Fan1Speed < 50"),
    ("from = FanLevel\nscale = 0.5", "FanLevel = high"),
    ("from = Fan1Speed\nscale = 0.01", "Fan1Speed = 100"),
])
def test_a_condition_that_the_frame_cannot_settle_is_refused(tmp_path, section, condition):
    result = run(tmp_path, section, condition, status=2)
    assert "a.scenario:3: the map sends " in result.stderr


@pytest.mark.parametrize("section, condition, status", [
    (LEVEL, "FanLevel != off", 0), (LEVEL, "FanLevel >= low", 0), (LEVEL, "FanLevel = off", 1),
    (SPEED, "Fan1Speed > 0", 0), ("from = Fan1Speed\nscale = 0.5", "Fan1Speed = 100", 0),
])
def test_one_that_it_can_settle_is_judged(tmp_path, section, condition, status):
    run(tmp_path, section, condition, status)
