"""verify catches each bug that is planted in the example firmware, and fails no correct variant."""
import json
import os
import random

import pytest
from firmware_bugs import BUGS, build_variant
from harness import fanecu

pytestmark = pytest.mark.heavy

# The check that points at each bug, and a part of what it must say.
FINDINGS = {
    "on-at-the-threshold": ("coolant_on", "off at 106.5, on at 107"),
    "off-below-the-threshold": ("coolant_off", "on at 103, off at 102.5"),
    "no-coolant-hysteresis": ("coolant_off", "off at 107"),
    "drop-in-fahrenheit": ("coolant_off", "100 degC"),
    "threshold-in-fahrenheit": ("coolant_on", "no change up to"),
    "obd-offset": ("coolant_on", "97 degC"),
    "whole-degrees": ("coolant_on", "off at 107.5, on at 108"),
    "coolant-in-a-signed-byte": ("range_CoolantTemp", "off, not on"),
    "coolant-unsigned": ("range_CoolantTemp", "after CoolantTemp = -"),
    "pressure-in-kpa": ("pressure_on", "225 kPa"),
    "psi-rounded": ("pressure_on", "1575 kPa"),
    "no-pressure-hysteresis": ("pressure_off", "off at 1550"),
    "pressure-in-one-byte": ("pressure_on", "no change up to 4000 kPa"),
    "one-latch-for-both": ("high_ac_despite_CoolantTemp", "with CoolantTemp = 105 degC"),
    "speed-cancels-heat": ("high_coolant_despite_VehicleSpeed", "off, not on"),
    "speed-cancels-failsafe": ("failsafe_CoolantTemp_despite_VehicleSpeed", "off, not on"),
    "speed-ignored": ("high_ac_needs_not_ram_air", "on, not off"),
    "speed-in-a-signed-byte": ("range_VehicleSpeed", "after VehicleSpeed = 13"),
    "either-for-any": ("high_coolant_despite_AcPressure", "off, not on"),
    "no-minimum-on-time": ("min_on_time", "none"),
    "minimum-on-time-too-short": ("min_on_time", "5.0 s"),
    "on-timer-of-16-bits": ("min_on_time_long_run", "held for 70"),
    "off-delay": ("min_on_time_long_run", "on, not off"),
    "on-timer-never-reset": ("min_on_time_again", "off, not on"),
    "minimum-on-time-for-heat-only": ("min_on_time_for_high_ac", "off, not on"),
    "timer-outlasts-the-key": ("key_off", "after Ignition = off"),
    "accessory-is-on": ("key_accessory", "after Ignition = accessory"),
    "lost-coolant-unnoticed": ("failsafe_CoolantTemp_lost", "after EngineStatus = silent"),
    "any-frame-feeds-the-timeout": ("failsafe_CoolantTemp_lost", "after EngineStatus = silent"),
    "never-heard-is-not-lost": ("failsafe_CoolantTemp_never_heard", "after launch"),
    "open-sensor-is-cold": ("failsafe_CoolantTemp_too_low", "off, not on"),
    "invalid-coolant-only-dropped": ("failsafe_CoolantTemp_too_high", "off, not on"),
    "checksum-unchecked": ("failsafe_CoolantTemp_bad_checksum", "off, not on"),
    "counter-unchecked": ("failsafe_CoolantTemp_stuck_counter", "off, not on"),
    "failsafe-never-ends": ("failsafe_CoolantTemp_lost", "after the repair of EngineStatus"),
    "failsafe-ignores-the-key": ("key_off_in_failsafe", "on, not off"),
    "counter-sticks-with-the-fan-on": ("FanStatus_counter", "after CoolantTemp = 111 degC"),
    "counter-sticks-in-failsafe": ("FanStatus_counter", "EngineStatus = silent"),
    "counter-skips-15": ("FanStatus_counter", "0 after 14"),
    "checksum-before-the-fan-bit": ("FanStatus_checksum", "after CoolantTemp = 111 degC"),
    "status-waits-for-coolant": ("FanStatus_cycle", "EngineStatus = silent"),
    "status-at-half-the-rate": ("FanStatus_cycle", "every 200 ms"),
}


def checks_of(program, map_file, *arguments, status):
    result = fanecu("verify", "--json", "--map", map_file, "--ecu", program, *arguments,
                    status=None, timeout=900)
    checks = [json.loads(line) for line in result.stdout.splitlines()[:-1]]
    failed = [(each["check"], each["measured"]) for each in checks if each["verdict"] == "fail"]
    assert result.returncode == status, (failed, result.stderr)
    return checks


def test_the_example_meets_the_manual_and_our_assumptions(tmp_path):
    checks = checks_of(*build_variant(tmp_path), status=0)
    assert {check["verdict"] for check in checks} == {"pass", "skipped"}


@pytest.mark.parametrize("bug", BUGS, ids=lambda bug: bug.name)
def test_a_planted_bug_is_pointed_at(bug, tmp_path):
    name, words = FINDINGS[bug.name]
    program, map_file = build_variant(tmp_path, bug.replacements)
    [check] = checks_of(program, map_file, "--only", name, "--save", tmp_path, status=1)
    assert words in check["measured"]
    fanecu("test", tmp_path / f"{name}.scenario", "--map", map_file, "--ecu", program, status=1)


def correct_constants(seed):
    """Only what the manual leaves open."""
    pick = random.Random(seed)
    period_ms = pick.choice([1, 2, 5, 100, *range(10, 100, 7)])
    ram_air_kmh = pick.randrange(30, 100)
    overheat_degc = pick.randrange(114, 140)
    return {
        "TASK_PERIOD_MS": period_ms,
        "STATUS_CYCLE_MS": pick.choice([ms for ms in (20, 50, 100, 250, 500) if ms >= period_ms]),
        "COOLANT_STEP": pick.choice([10, 100, 250, 500, 750, 1000]),
        "PRESSURE_STEP": pick.choice([200, 1000, 5000, 14000]),
        "SPEED_STEP": pick.choice([10, 100, 500, 1000]),
        "RAM_AIR_ON": f"({ram_air_kmh} * KMH)",
        "RAM_AIR_OFF": f"({ram_air_kmh - pick.randrange(2, 20)} * KMH)",
        "OVERHEAT_ON": f"({overheat_degc} * DEGC)",
        "OVERHEAT_OFF": f"({overheat_degc - pick.randrange(1, 6)} * DEGC)",
        "OVERHEAT_MS": pick.randrange(0, 20000),
        "TIMEOUT_MS": pick.randrange(500, 5000),
        "INVALID_MS": pick.randrange(200, 10000),
        "HEAL_MS": pick.randrange(0, 60000),
        "KEY_ON_PAUSE_MS": pick.randrange(500, 10000),
    }


@pytest.mark.parametrize("seed", range(int(os.environ.get("FANECU_SEEDS", 4))))
def test_a_correct_variant_never_fails(seed, tmp_path):
    program, map_file = build_variant(tmp_path, **correct_constants(seed))
    checks = checks_of(program, map_file, "--drives", 3, "--seed", seed, "--save", tmp_path,
                       status=0)
    played = fanecu("test", tmp_path, "--map", map_file, "--ecu", program, status=None)
    assert played.returncode == 0, played.stdout[played.stdout.find("FAIL"):][:2000]
    assert sum(check["verdict"] == "pass" for check in checks) > 35
