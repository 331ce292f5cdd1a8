"""No way of binding the inputs leaves a hot engine without its fan."""
import itertools
import json

import pytest

from harness import fanecu
from panel_client import Panel
from scenario_files import write_scenario

COOLANT = 'BO_ 256 Eng: 2 Ecm\n SG_ CoolantTemp : 0|8@1+ (1,-40) [0|0] "degC" X\n'
KEY = ("--dbc", "car.dbc", "--input", "CoolantTemp=Eng.CoolantTemp", "--input", "Ignition=Eng.Key")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fan_levels(*options):
    """At 120 degC, with the key's raw value at 0, 1 and 0 for a second each."""
    log = "".join(f"({tenth / 10}) can0 100#A00{int(10 <= tenth < 20)}\n" for tenth in range(30))
    lines = fanecu("replay", "-", "--json", *options, input=log).stdout.splitlines()
    levels = (row["outputs"]["FanLevel"] for row in map(json.loads, lines) if "outputs" in row)
    return [level for level, _ in itertools.groupby(levels)]


@pytest.mark.parametrize("bits, limits, names, one_is_run", [
    (1, "0|0", "", True),
    (8, "0|1", "", True),
    (2, "0|3", '0 "Off" 1 "On"', True),
    (2, "0|3", '2 "Error" 3 "Not available"', True),
    (2, "0|3", '0 "Off" 1 "Run" 2 "Crank"', True),
    (2, "0|3", '0 "Off" 1 "Accessory" 2 "Run"', False),
    (2, "0|3", "", False),
])
def test_1_is_run_in_a_key_signal_that_is_only_off_or_on(tmp_path, bits, limits, names, one_is_run):
    (tmp_path / "car.dbc").write_text(
        f'{COOLANT} SG_ Key : 8|{bits}@1+ (1,0) [{limits}] "" X\nVAL_ 256 Key {names} ;\n')
    assert fan_levels(*KEY) == ([0, 2, 0] if one_is_run else [0])


def test_a_one_bit_key_can_be_turned_by_a_scenario_and_overruled_by_a_map(tmp_path):
    (tmp_path / "car.dbc").write_text(COOLANT + ' SG_ Key : 8|1@1+ (1,0) [0|1] "" X\n')
    fanecu("test", *KEY, write_scenario(
        tmp_path, "set CoolantTemp = 120", "key off", "expect FanLevel = off", "key on",
        "expect FanLevel = high"))
    (tmp_path / "car.ini").write_text("[Ignition]\ntranslate = 0 -> 0\ntranslate = 1 -> 1\n")
    assert fan_levels(*KEY, "--map", "car.ini") == [0]


@pytest.mark.parametrize("name, reply", [("obd2", "7E8"), ("obd2-29bit", "18DAF110")])
def test_on_a_live_bus_polled_coolant_is_lost_after_10_s(name, reply):
    with Panel("run", "tcp:0", "--stepped", "--map", name) as node:
        node.play(f"send {reply}#0341057800000000", "expect FanLevel = off for 9.9 s",
                  "expect active U0100 and FanLevel = high within 0.2 s")


@pytest.mark.parametrize("option", ["--no-timeouts", "--set=CoolantTemp.timeout=none"])
def test_the_user_can_still_hold_polled_coolant(option):
    with Panel("run", "tcp:0", "--stepped", "--map", "obd2", option) as node:
        node.play("send 7E8#0341057800000000", "expect FanLevel = off for 1 min")


def test_a_draft_gives_coolant_a_timeout_though_the_log_is_silent_for_hours(tmp_path):
    (tmp_path / "car.dbc").write_text(COOLANT)
    (tmp_path / "car.log").write_text("(0.0) can0 100#8200\n(9000.0) can0 100#8300\n")
    assert "\ntimeout = 10 s " in fanecu("check", "--dbc", "car.dbc", "car.log").stdout
