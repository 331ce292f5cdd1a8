"""What steps, the car and a log do to the messages that we send; and falling asleep."""
import pytest

from harness import fanecu
from panel_client import Panel
from scenario_files import write_scenario
from whole_node import CAR, by_id, car_options, frames_in, gaps

ECM = "node = Ecm\n[CoolantTemp]\nfrom = Engine.Ect\n[Lamps.Fan]\nfrom = Fan1Speed\n"
KEY = "[Ignition]\nfrom = Body.Key\n"


def play(folder, map_text, *steps, dbc=CAR, more=(), status=0):
    return fanecu("test", write_scenario(folder, *steps), *car_options(folder, map_text, dbc),
                  *more, status=status)


def record(folder, options, *steps):
    with Panel("run", "tcp:0", "--stepped", "--record", folder / "run.log", *options) as node:
        node.play(*steps)
    return (folder / "run.log").read_text()


def assert_replays_alike(log, options, numbers=(0x100, 0x101, 0x102)):
    recorded = by_id(log.read_text())
    replayed = by_id(fanecu("replay", log, "--out", "-", *options).stdout)
    assert all(recorded[number] for number in numbers)
    assert {n: replayed[n] for n in numbers} == {n: recorded[n] for n in numbers}


def test_an_own_sensor_drives_the_fan_and_goes_out_in_the_one_frame(tmp_path):
    play(tmp_path, ECM, "set CoolantTemp = 90", "expect Engine.Ect = 90 and Lamps.Fan = 0 for 5 s",
         "expect Engine cycle = 100 ms", "set CoolantTemp = 110",
         "expect Engine.Ect = 110 and Lamps.Fan = 100", "set Engine.Ect = 80",
         "expect Lamps.Fan = 0 within 1 min", "set CoolantTemp = 170",
         "expect Engine.Ect = 170 and active P0117 within 2 s")


def test_a_sensor_outlives_its_frame_and_a_reset_but_not_a_stop(tmp_path):
    play(tmp_path, ECM, "set CoolantTemp = 90", "fault Engine = silent", "wait 10 s",
         "expect no active U0100", "repair Engine", "fault ECU = unpowered", "wait 3 s",
         "repair ECU", "expect Engine.Ect = 90 and no active U0100 for 5 s", "stop CoolantTemp",
         "expect active U0100 and Lamps.Fan = 100 within 5 s")


def test_any_signal_that_we_send_can_be_set_ramped_and_given_back(tmp_path):
    play(tmp_path, ECM, "set CoolantTemp = 90 and Engine.Tach = 800 rpm and Lamps.Fan = 40",
         "expect Engine.Tach = 800 and Lamps.Fan = 40 and Engine.Ect = 90",
         "ramp Engine.Tach to 6000 over 2 s expecting Engine.Tach >= 800",
         "expect Engine.Tach = 6000", "stop Engine.Tach and Lamps.Fan",
         "expect Engine.Tach = 0 and Lamps.Fan = 0 and Lamps.Oil = 7")


def test_a_sweep_keeps_the_cycle_and_the_counter_and_its_recording_replays(tmp_path):
    options = car_options(tmp_path, ECM + "[Engine]\ncounter = Alive\npayload = 82000000\n")
    frames = by_id(record(tmp_path, options, "wait 5 s", "set CoolantTemp = 90 and Engine.Tach = 0",
                          "ramp Engine.Tach to 1000 and CoolantTemp to 120 over 1 s", "wait 1 s",
                          "stop CoolantTemp", "wait 3 s"))[0x100]
    sweep = [frame for frame in frames if 5_000_000 < frame[0] < 6_000_000]
    speeds = [int(payload[4:6] + payload[2:4], 16) / 4 for _, payload in sweep]
    assert gaps(sweep) == {100_000} and speeds == list(range(0, 900, 100))
    assert [int(payload[7], 16) for _, payload in frames] == [i % 16 for i in range(len(frames))]
    assert_replays_alike(tmp_path / "run.log", options)


def test_the_demos_car_shows_in_our_own_frame_and_the_recording_replays(tmp_path):
    options = car_options(tmp_path, ECM)
    fanecu("demo", "--speed", 1e6, "--record", tmp_path / "demo.log", *options)
    engine = by_id((tmp_path / "demo.log").read_text())[0x100]
    degrees = [int(payload[:2], 16) - 40 for _, payload in engine]
    assert degrees[0] > 0 and max(degrees) > 107 and gaps(engine) == {100_000}
    assert_replays_alike(tmp_path / "demo.log", options)


def test_a_log_feeds_an_own_sensor_and_so_does_a_recording_of_that(tmp_path):
    options = car_options(tmp_path, ECM)
    log = "(0.0) can0 100#96FFFFFF\n(0.5) can0 100#96FFFFFF\n"
    replayed = by_id(fanecu("replay", "-", "--out", "-", *options, input=log).stdout)
    assert (replayed[0x100][-1][1], replayed[0x101][-1][1]) == ("96000000", "0764")
    fanecu("run", "-", "--record", tmp_path / "run.log", *options, input=log)
    assert "101#0764" in fanecu("replay", tmp_path / "run.log", "--out", "-", *options).stdout


@pytest.mark.parametrize("step, message", [
    ("set CoolantTemp = 90", "the ECU sends CoolantTemp itself, in Engine"),
    ("drive", "the ECU sends CoolantTemp itself"), ("set Lamps.Oil = 1", "the ECU sends Lamps")])
def test_a_real_ecus_messages_get_no_second_sender(tmp_path, step, message):
    result = play(tmp_path, ECM, step, "expect Lamps present", more=["--on", "tcp:0"], status=2)
    assert message in result.stderr


def test_we_fall_silent_once_key_and_fan_are_off_and_wake_at_key_on(tmp_path):
    options = [*car_options(tmp_path, "sleep_after = 2 s\n" + ECM + KEY), "--profile", "lumina-apv"]
    text = record(tmp_path, options, "set CoolantTemp = 90", "key on", "wait 1 s", "key off",
                  "wait 5 s", "request 01 00 expecting no reply", "key on", "wait 1 s")
    woken_us = [time for time, payload in by_id(text)[0x200] if payload[:2] == "02"][-6]
    times = [time for time, number, _ in frames_in(text) if number not in (0x200, 0x7DF, 0x7E0)]
    assert max(time for time in times if time < woken_us) == 2_900_000
    assert [number for time, number, _ in frames_in(text) if time == woken_us] == [
        0x200, 0x100, 0x101, 0x102]
    assert_replays_alike(tmp_path / "run.log", options)


def test_an_after_run_keeps_us_awake(tmp_path):
    play(tmp_path, "sleep_after = 2 s\n" + ECM + KEY, "set CoolantTemp = 115", "key on",
         "wait 1 min",
         "key off", "expect Lamps.Fan > 0 and Engine present for 30 s", "set CoolantTemp = 70",
         "expect Lamps.Fan = 0 within 10 min", "expect Engine present for 1.9 s",
         "expect Engine absent within 1 s", more=["--profile", "gm-pwm"])


def test_sleep_needs_a_key(tmp_path):
    result = fanecu("check", *car_options(tmp_path, "sleep_after = 2 s\n" + ECM), status=2)
    assert "car.ini:3: nothing feeds Ignition" in result.stderr


def test_an_expectation_tells_long_values_apart(tmp_path):
    dbc = CAR + 'BO_ 5 Big: 8 Bcm\n SG_ Key : 0|64@1- (1,0) [0|0] "" Ecm\n'
    key = -2 ** 53 - 1
    result = play(tmp_path, ECM, f"set Big.Key = {key}", f"expect Big.Key = {key}",
                  f"expect Big.Key < {key + 1}", f"expect Big.Key = {key + 1}", dbc=dbc, status=1)
    assert "a.scenario:4" in result.stdout and f"Big.Key = {key}" in result.stdout
