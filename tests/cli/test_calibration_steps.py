"""Scenarios that calibrate, that name keys, and that include other files."""
import pytest

from harness import fanecu
from scenario_files import write_scenario

WARM = "set CoolantTemp = 100 and VehicleSpeed = 0 and AcRequest = off"
KEYED = (WARM, "set CoolantTemp = coolant_on", "expect FanLevel = off for 1 s",
         "set CoolantTemp = coolant_on + 1", "expect FanLevel = high",
         "set CoolantTemp = coolant_off - 1.8 degF", "wait min_on_time - 1 s",
         "expect FanLevel = high for 900 ms", "expect FanLevel = off within 110 ms")


def play(tmp_path, *steps, options=(), status=0):
    return fanecu("test", write_scenario(tmp_path, *steps), *options, status=status)


def test_a_switch_is_judged_again_with_no_new_frame(tmp_path):
    play(tmp_path, WARM, "wait 1 s", "stop CoolantTemp",
         "calibrate coolant_on = 95 and coolant_off = 90", "expect ReasonCoolant = on")


def test_a_running_timer_keeps_its_start(tmp_path):
    play(tmp_path, WARM, "wait 1 s", "set CoolantTemp = 108", "wait 10 s", "set CoolantTemp = 90",
         "calibrate min_on_time = 30 s", "expect FanLevel = high for 20 s", "expect FanLevel = off")


def test_a_change_ends_with_its_scenario(tmp_path):
    (tmp_path / "1.scenario").write_text(
        f"{WARM}\ncalibrate coolant_on = 95 and coolant_off = 90\nexpect FanLevel = high\n")
    (tmp_path / "2.scenario").write_text(f"{WARM}\nexpect FanLevel = off for 1 s\n")
    fanecu("test", tmp_path)


@pytest.mark.parametrize("options", [(), ("--set", "coolant_on=115", "--set", "coolant_off=110",
                                          "--set", "min_on_time=7 s")])
def test_a_scenario_of_keys_survives_a_recalibration(tmp_path, options):
    play(tmp_path, *KEYED, options=options)


def test_a_key_has_the_value_of_the_last_calibrate_step(tmp_path):
    play(tmp_path, WARM, "calibrate coolant_on = coolant_on + 5 and min_on_time = 2 s",
         "set CoolantTemp = 112", "expect FanLevel = off for 1 s", *KEYED)


@pytest.mark.parametrize("step, message", [
    ("set CoolantTemp = colant_on + 1", "did you mean coolant_on?"),
    ("set CoolantTemp = coolant_on * 2", "only an offset may follow a key"),
    ("set CoolantTemp = min_on_time", "unit"),
    ("wait min_on_time - 1", "needs a unit"),
    ("wait min_on_time - 51 s", "from 0 s"),
])
def test_a_misused_key_is_refused(tmp_path, step, message):
    error = play(tmp_path, WARM, step, "expect FanLevel = off", status=2).stderr
    assert ".scenario:2: " in error and message in error


def test_a_settings_text_is_not_taken_for_a_key(tmp_path):
    play(tmp_path, "calibrate diag.system_name = A_B",
         "request 22 F1 97 expecting 62 F1 97 41 5F 42")


def test_an_include_is_relative_to_the_file_that_names_it(tmp_path):
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared" / "warm.inc").write_text(WARM + "\n")
    (tmp_path / "shared" / "hot.inc").write_text("include warm.inc\nset CoolantTemp = 108\n")
    play(tmp_path, "include shared/hot.inc", "expect FanLevel = high", "include shared/warm.inc",
         "expect ReasonMinOn = on")


def test_a_mistake_or_a_failure_in_an_include_names_that_file(tmp_path):
    shared = tmp_path / "shared.inc"
    shared.write_text(f"{WARM}\nexpect FanLevel = high\n")
    assert "shared.inc:2" in play(tmp_path, "include shared.inc", status=1).stdout
    shared.write_text(f"{WARM}\nexpekt\n")
    assert "shared.inc:2" in play(tmp_path, "include shared.inc", status=2).stderr
    assert "no file" in play(tmp_path, "include lost.inc", status=2).stderr


def test_a_circle_of_includes_is_an_error(tmp_path):
    (tmp_path / "one.inc").write_text("include two.inc\n")
    (tmp_path / "two.inc").write_text("include ./one.inc\n")
    error = play(tmp_path, "include one.inc", "expect FanLevel = off", status=2).stderr
    assert "two.inc:1" in error and "go in a circle" in error


def test_with_xcp_the_running_node_refuses_the_step(tmp_path):
    result = play(tmp_path, WARM, "calibrate coolant_on = 95", "expect FanLevel = off",
                  options=["--xcp"], status=None)
    assert result.returncode != 0
    assert "(103 degC) must be below coolant_on (95 degC)" in result.stdout + result.stderr
