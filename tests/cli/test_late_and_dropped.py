"""The faults "late TIME" and "drop N" of a message. FanCommand and Coolant come every 100 ms."""
import re

import pytest

from harness import fanecu
from scenario_files import HEALTHY, outcomes, write_scenario


def test_a_late_input_reaches_the_node_after_its_delay(tmp_path):
    outcomes(write_scenario(
        tmp_path, HEALTHY, "wait 1 s", "fault Coolant = late 350 ms", "set CoolantTemp = 110",
        "expect FanLevel = off for 350 ms", "expect FanLevel = high within 1 ms",
        "wait 1 s", "expect Coolant cycle = 100 ms for 1 s"), status=0)


def test_a_late_output_is_old_but_intact_and_a_repair_keeps_its_order(tmp_path):
    outcomes(write_scenario(
        tmp_path, HEALTHY, "fault FanCommand = Late 0.25s", "wait 1 s", "set CoolantTemp = 110",
        "expect FanLevel = off and FanCommand intact for 250 ms",
        "expect FanLevel = high within 1 ms", "repair FanCommand",
        "expect FanCommand intact for 1 s"), status=0)


def test_dropped_frames_leave_one_gap_and_a_jump_in_the_counter(tmp_path):
    start = (HEALTHY, "wait 1.05 s", "fault FanCommand = drop 3")
    outcomes(write_scenario(tmp_path, *start, "expect FanCommand cycle = 400 ms within 350 ms",
                            "wait 100 ms", "expect FanCommand cycle = 100 ms for 1 s"), status=0)
    [outcome] = outcomes(write_scenario(tmp_path, *start, "expect FanCommand intact for 1 s"),
                         status=1)
    assert outcome["time"] == 1.4
    assert outcome["failure"]["actual"] == "FanCommand has a counter that jumps"


def test_a_replay_takes_both_from_launch():
    def commands(fault):
        sent = fanecu("replay", "-", "--out", "-", "--fault", f"FanCommand={fault}",
                      input="(0.0) can0 6E0#0640\n(1.05) can0 6E0#0640\n").stdout
        return [(round(float(time) * 1000), data)
                for time, data in re.findall(r"\((.*)\) can0 6C0#(\w+)", sent)]

    healthy = commands("ok")
    assert len(healthy) > 10
    assert commands("drop 2") == healthy[2:]
    assert commands("late 30 ms") == [(ms + 30, data) for ms, data in healthy]


def test_a_failure_lists_them_as_they_stand(tmp_path):
    path = write_scenario(tmp_path, HEALTHY, "wait 1.05 s", "fault Coolant = late 1.5 ms",
                          "fault AcSwitch = drop 500", "expect FanLevel = high")
    assert ("  faults    Coolant = late 1.5 ms, AcSwitch = drop 500\n"
            in fanecu("test", path, status=1).stdout)


def test_frames_that_find_no_room_are_not_lost_in_silence(tmp_path):
    late = [f"fault {name} = late 10 s" for name in ("Coolant", "AcSwitch", "Speed")]
    path = write_scenario(tmp_path, HEALTHY, *late, "wait 20 s", "expect Relay2 = off")
    assert "over 256 frames were late at once" in fanecu("test", path).stderr


@pytest.mark.parametrize("fault, advice", [
    ("late", "with a unit"), ("late 30", "with a unit"), ("late 0 ms", "more than 0"),
    ("late 10.1 s", "up to 10 s"), ("late 5 kPa", "kPa"), ("drop", "how many"),
    ("drop 0", "how many"), ("drop 1.5", "how many"), ("drop -1", "how many"),
    ("dropped", "late TIME or drop N")])
def test_a_bad_amount_is_refused(tmp_path, fault, advice):
    path = write_scenario(tmp_path, f"fault FanCommand = {fault}", "expect FanLevel = off")
    assert advice in fanecu("test", path, status=2).stderr
