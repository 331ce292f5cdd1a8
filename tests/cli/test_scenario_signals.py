"""Scenarios on any signal or message of a DBC, and on faults of messages, power and jumpers."""
from pathlib import Path

import pytest

from harness import ROOT, fanecu
from scenario_files import HEALTHY, outcomes, write_scenario

OWN = ("--map", Path(__file__).parent / "own_ecu" / "fan.ini")
STAND_IN = (*OWN, "--output", "FanDrive.Duty=Fan1Speed", "--output", "FanDrive.State=Relay1")


@pytest.fixture
def play(tmp_path):
    """Returns the outcome, which is a failure of the last line if `fails`."""
    def outcome(*lines, options=(), fails=False):
        result, = outcomes(write_scenario(tmp_path, *lines), *options, status=int(fails))
        assert not fails or result["failure"]["line"] == len(lines)
        return result
    return outcome


def test_a_signal_is_set_in_its_unit_and_read_by_its_value_table_with_no_time_passing(play):
    assert play("set EngineData.Coolant = 230 degF", "wait 1 s",
                "expect FanDrive.State = running and FanDrive.Duty = 100 % and Relay1 = on",
                "expect EngineData.Coolant = 110 and Fan1Speed = 98 +- 2",
                options=STAND_IN)["time"] == 1


def test_the_later_of_an_input_and_its_signal_is_the_one_that_is_sent(play):
    play("set CoolantTemp = 70", "set EngineData.Coolant = 80", "expect EngineData.Coolant = 80",
         "set CoolantTemp = 60", "expect EngineData.Coolant = 60", options=OWN)


def test_a_signal_ramps_and_stops_and_its_message_can_misbehave(play):
    play("set EngineData.OilTemp = 0 and Climate.Mode = Vent",
         "ramp EngineData.OilTemp to 100 over 10 s expecting EngineData intact",
         "expect EngineData.OilTemp = 100 and Climate cycle = 50 ms for 1 s",
         "fault Climate = silent", "expect Climate absent", "repair Climate",
         "expect Climate present", "stop Climate.Mode", "expect Climate absent for 1 s",
         options=OWN)


@pytest.mark.parametrize("condition, passes", [
    ("= 97 +- 3", True), ("= 97+-2.5", False), ("= 97 ± 3 %", True), ("= 103 +/- 3", True),
    ("!= 97 +- 3", False), ("!= 97 +- 2", True), ("> 99.9", True), ("< 100", False)])
def test_a_tolerance_includes_its_ends(play, condition, passes):
    play("set CoolantTemp = 110", f"expect FanDrive.Duty {condition}", options=STAND_IN,
         fails=not passes)


@pytest.mark.parametrize("tolerance, passes", [("9", True), ("8", False), ("5 degC", True)])
def test_a_tolerance_with_no_unit_has_the_unit_of_its_value(play, tolerance, passes):
    play("set CoolantTemp = 105", f"expect EngineData.Coolant = 212 degF +- {tolerance}",
         options=OWN, fails=not passes)


@pytest.mark.parametrize("fault, condition, actual", [
    ("FanCommand = bad-checksum", "FanCommand intact", "FanCommand has a wrong checksum"),
    ("FanCommand = stuck-counter", "FanCommand intact", "FanCommand repeats its counter"),
    ("FanCommand = short", "FanCommand intact", "FanCommand is too short"),
    ("FanCommand = silent", "FanCommand intact", "no frame 6C0 of 8 bytes since"),
    ("FanCommand = silent", "FanCommand cycle = 100 ms", "no frame 6C0 of 8 bytes since"),
    ("FanCommand = silent", "FanCommand present for 1 s", "no frame 6C0 of 8 bytes since"),
    ("FanCommand = silent", "FanLevel = off", "no frame 6C0 of 8 bytes since"),
    ("FanCommand = short", "FanLevel = off for 10 ms", "no frame 6C0 of 8 bytes since"),
    ("FanCommand = silent", "FanCommand.FanLevel = 0", "no frame 6C0 of 8 bytes since"),
    ("ECU = unpowered", "FanLevel = off within 1 s", "no frame 6C0 of 8 bytes since"),
])
def test_a_condition_that_holds_fails_under_the_fault_and_holds_after_its_repair(
        play, fault, condition, actual):
    start = (HEALTHY, "wait 1 s", f"expect {condition}", f"fault {fault}")
    assert play(*start, f"expect {condition}", fails=True)["failure"]["actual"].startswith(actual)
    play(*start, "wait 1 s", f"repair {fault.split()[0]}", "wait 1 ms", f"expect {condition}")


def test_a_message_that_comes_is_not_absent_and_a_wrong_cycle_is_told(play):
    assert "last came" in play(HEALTHY, "expect FanCommand absent", fails=True)["failure"]["actual"]
    assert play(HEALTHY, "expect FanCommand cycle = 80 ms +- 19 ms for 1 s",
                fails=True)["failure"]["actual"] == "FanCommand came after 100 ms"
    play(HEALTHY, "expect FanCommand cycle = 80 ms +- 25 %")
    play(HEALTHY, "expect FanCommand cycle = 80 ms +- 24 %", fails=True)


def test_absent_within_asks_when_the_last_frame_came_and_for_takes_just_its_time(play):
    play(HEALTHY, "wait 1 s", "fault FanCommand = silent", "expect FanCommand absent within 10 ms")
    play(HEALTHY, "expect FanCommand absent within 950 ms", fails=True)
    assert play(HEALTHY, "expect FanCommand intact and Coolant present for 2 s")["time"] == 2


def test_a_signal_not_yet_heard_does_not_buy_time_for_the_other_conditions(play):
    play("set CoolantTemp = 110", "set CoolantTemp = 90", "wait 1 ms",
         "expect ReasonMinOn = on and FanDiagnostics intact within 1 ms", fails=True)


def test_an_unpowered_ecu_lets_go_of_its_relay_and_boots_with_its_codes(play):
    play(HEALTHY, "set CoolantTemp = -45", "expect active P0118 and Relay1 = on within 10 s",
         "set CoolantTemp = 70", "fault ECU = unpowered", "expect FanCommand absent for 5 s",
         "request 3E 00 expecting no reply", "repair ECU",
         "expect Relay1 = off and stored P0118 and no active P0118 within 1 s",
         "clear codes", "expect no stored DTC")


def test_the_option_breaks_a_message_from_the_start(play):
    play("expect FanCommand absent", options=("--fault", "FanCommand=silent"))
    play("set CoolantTemp = 70", "expect active P0115 within 10 s",
         options=(*OWN, "--fault", "EngineData=bad-checksum"))


def test_a_profiles_own_inputs_codes_and_duty_work_as_the_built_in_ones_do(play):
    """Half way up the example's curve from 30 % at 95 degC to 80 % at 120 is 55 %."""
    play(f"profile {ROOT / 'examples' / 'project-car.ini'}", HEALTHY,
         "set TransTemp = 194 degF and FanRpm = 1500 rpm",
         "ramp TransTemp to 107.5 over 30 s", "expect FanDuty = 55 % and ReasonHeat = on",
         "expect Fan1Speed = 55 +- 2", "stop TransTemp",
         "expect active U0101 and DtcCode = U0101 and FanDuty = 100 within 10 s",
         "drive", "set FanRpm = 0", "expect active P0526 within 10 s")


def test_a_jumper_runs_the_fan_past_a_dead_relay_until_it_is_removed(play):
    play("profile truck-7.4l", "set CoolantTemp = 110", "fault Cooling fan relay = open",
         "expect Fan1Speed = 0", "jumper relay.red to relay.black_red", "expect Fan1Speed = 100",
         "remove jumper relay.black_red to relay.red", "expect Fan1Speed = 0")


def faults_line(text):
    return next(line for line in text.splitlines() if line.startswith("  faults"))[12:]


def test_a_failure_lists_the_faults_in_force_however_old_they_are(tmp_path):
    path = write_scenario(
        tmp_path, HEALTHY, "fault Fan1 = failed", "fault Coolant sensor = skew 0.1",
        "fault Relay1 = open", "fault FanDiagnostics = silent", "repair Relay1", "unplug Relay1",
        *["set CoolantTemp = 111", "set CoolantTemp = 112"] * 5, "expect Fan1Speed = 100")
    text = fanecu("test", path, "--report", tmp_path / "r.html", status=1).stdout
    faults = faults_line(text)
    assert set(faults.split(", ")) == {
        "Auxiliary fan motor = failed", "Coolant sensor = skew 0.1", "FanDiagnostics = silent",
        "Auxiliary fan relay unplugged"}
    assert "fault Fan1" not in text and faults in (tmp_path / "r.html").read_text()


def test_a_failure_lists_a_fuse_that_a_short_blew_a_restbus_fault_and_the_ecu(tmp_path):
    path = write_scenario(
        tmp_path, "profile truck-7.4l", HEALTHY, "fault Pink/Black wire = short-to-ground",
        "fault Speed = silent", "fault ECU = unpowered", "expect continuity across GAGES fuse")
    assert set(faults_line(fanecu("test", path, status=1).stdout).split(", ")) == {
        "Pink/Black wire = short-to-ground", "GAGES fuse blown by a short", "Speed = silent",
        "ECU = unpowered"}


@pytest.mark.parametrize("line, cause", [
    ("set EngineData.Colant = 1", "did you mean"),
    ("set Climate.Mode = Vemt", "did you mean Vent"),
    ("set Climate.Mode = 4", "cannot carry 4"),
    ("set Climate.Mode = 1.5", "cannot carry 1.5"),
    ("set EngineData.OilTemp = 80,5 degC", "cannot carry 80.5"),
    ("set EngineData.Sum = 1", "bad-checksum"),
    ("set EngineData.OilTemp = 30 psi", "psi"),
    ("stop Climate.Mode", "Climate.Mode is not being sent"),
    ("expect FanDrive.Duty = 37.3", "the nearest is 37.5, or give a tolerance"),
    ("expect FanDrive.Duty > 30 +- 2", "only = and != take a tolerance"),
    ("expect FanDrive.Duty = 30 +- -2", "no sign"),
    ("expect FanDrive.Duty = 30 +-", "no sign"),
    ("expect FanAlarm.Raised = 0", "our node does not send FanAlarm"),
    ("expect FanDrive cycle = 50", "needs a unit"),
    ("expect FanDriev intact", "did you mean FanDrive"),
    ("fault FanDrive = broken", "silent"),
    ("jumper battery to battery", "two different points"),
    ("remove jumper battery to ground", "no jumper between"),
    ("set OilTemp = 1", "write EngineData.OilTemp"),
    ("expect FanDrive every 50 ms", "FanDrive is a message"),
    ("clear", '"codes"'),
])
def test_a_bad_line_is_refused_with_its_cause(tmp_path, line, cause):
    path = write_scenario(tmp_path, "set CoolantTemp = 70", line, "expect Relay1 = off")
    error = fanecu("test", path, *STAND_IN, status=2).stderr
    assert f"{path}:2: " in error and cause in error


@pytest.mark.parametrize("line, options, cause", [
    ("fault FanCommand = silent", (), "run this scenario without --on"),
    ("jumper battery to ground", (), "run this scenario without --on"),
    ("wait 1 s", ("--fault", "ECU=unpowered"), "--fault"),
    ("clear codes", ("--no-diag",), "cleared by UDS"),
    ("expect FanCommand cycle = 100 ms", (), "add a tolerance"),
    ("expect Coolant intact", (), "no counter or checksum"),
])
def test_what_a_bus_cannot_do_is_refused(tmp_path, line, options, cause):
    path = write_scenario(tmp_path, line, "expect Relay1 = off")
    assert cause in fanecu("test", path, "--on", "-", *options, status=2).stderr
