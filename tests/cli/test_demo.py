"""fanecu demo: the drive, for every vehicle, and its options."""
import functools
import json
import signal
import subprocess
import time

import pytest

from harness import FANECU, ROOT, fanecu
from running import Running, SlcanClient

FAST = ("--speed", "1000000")
PHASES = ["warm-up", "hot-idle", "ac", "highway", "sensor-failure", "recovery", "over"]
COOLED_BY_FAN = ["geo", "geo-no-ac", "gm-3relay", "lumina-apv", "truck-7.4l", "l29", "l65"]
WITH_AC_FAN = ["geo", "gm-3relay", "lumina-apv", "l29", "diesel", "l65"]
PROFILES = [*COOLED_BY_FAN, "diesel", "l31-l35"]
DEFAULT_SPEED = 75


@functools.cache
def drive(*options):
    """Each phase's lines: its announcement, then the changes."""
    phases = {}
    lines = []
    for text in fanecu("demo", "--json", *FAST, *options).stdout.splitlines():
        line = json.loads(text)
        if "phase" in line:
            lines = phases[line["phase"]] = []
        lines.append(line)
    return phases


def outputs(lines, name):
    return [line["outputs"][name] for line in lines if "outputs" in line]


@pytest.mark.parametrize("profile", PROFILES)
def test_the_drive_has_every_phase_and_ends_within_20_s(profile):
    phases = drive("--profile", profile)
    assert list(phases) == PHASES
    assert phases["over"][0]["time"] / DEFAULT_SPEED < 20
    assert not any(outputs(phases["warm-up"], "Fan1Speed"))


@pytest.mark.parametrize("profile", COOLED_BY_FAN)
def test_the_fan_cycles_at_hot_idle(profile):
    levels = outputs(drive("--profile", profile)["hot-idle"], "FanLevel")
    assert sum(before > 0 and after == 0 for before, after in zip(levels, levels[1:])) == 2


@pytest.mark.parametrize("profile", PROFILES)
def test_the_air_conditioning_asks_for_the_fan_where_the_manual_says_so(profile):
    assert any(outputs(drive("--profile", profile)["ac"], "ReasonAc")) == (profile in WITH_AC_FAN)


@pytest.mark.parametrize("profile", PROFILES)
def test_the_fan_comes_to_rest_on_the_highway(profile):
    phases = drive("--profile", profile)
    so_far = [line for name in PHASES[:4] for line in phases[name]]
    assert outputs(so_far, "FanLevel")[-1] == 0
    assert not any(outputs(so_far, "DtcCount"))


@pytest.mark.parametrize("profile", PROFILES)
def test_the_failed_sensor_sets_p0118_and_the_node_recovers(profile):
    phases = drive("--profile", profile)
    failed, recovered = phases["sensor-failure"][-1], phases["recovery"][-1]
    assert failed["active_dtcs"] == ["P0118"]
    assert failed["outputs"]["Failsafe"] == (profile in COOLED_BY_FAN)
    assert failed["outputs"]["Fan1Speed"] == (100 if profile in COOLED_BY_FAN else 0)
    assert (recovered["active_dtcs"], recovered["stored_dtcs"]) == ([], ["P0118"])
    assert recovered["outputs"]["FanLevel"] == 0


def test_a_dead_fan_overheats_the_car_and_the_drive_still_ends_within_20_s():
    phases = drive("--fault", "Fan1=failed")
    assert "P0217" in phases["hot-idle"][-1]["active_dtcs"]
    assert not any(outputs(sum(phases.values(), []), "Fan1Speed"))
    assert phases["over"][0]["time"] / DEFAULT_SPEED < 20


def test_the_text_is_the_same_at_any_speed():
    fast = fanecu("demo", *FAST)
    assert fast.stdout == fanecu("demo", "--speed", "1500").stdout
    assert "== Hot idle" in fast.stdout and "P0118" in fast.stdout
    assert fast.stderr == ""


def test_a_recording_replays_to_the_frames_that_the_node_sent(tmp_path):
    log = tmp_path / "drive.log"
    fanecu("demo", *FAST, "--profile", "gm-3relay", "--record", log)
    sent = [line for line in log.read_text().splitlines() if " 6C0#" in line or " 6C1#" in line]
    assert len(sent) > 5000
    assert fanecu("replay", log, "--profile", "gm-3relay", "--out", "-").stdout.splitlines() == sent


def test_the_example_log_replays_to_the_timeline_of_the_default_drive():
    lines = fanecu("replay", ROOT / "examples" / "drive.log", "--json").stdout.splitlines()
    changes = [line for line in map(json.loads, lines) if "outputs" in line]
    assert any(outputs(changes, "Failsafe"))
    live = [line for line in sum(drive().values(), []) if "outputs" in line]
    for change in changes + live:
        del change["inputs"]  # the log keeps only some of them, and not every frame
    assert changes == live, (
        "if the car has changed, make the log anew as docs/reference/demo.md says")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_loop_goes_round_until_a_signal_ends_it_cleanly(stop):
    phases = []
    with subprocess.Popen([FANECU, "demo", "--loop", "--json", *FAST], text=True,
                          stdout=subprocess.PIPE) as demo:
        for line in map(json.loads, demo.stdout):
            phases += [line["phase"]] if "phase" in line else []
            if len(phases) == 11:
                break
        demo.send_signal(stop)
        demo.stdout.read()
    assert phases == PHASES[:6] + PHASES[1:6]
    assert demo.returncode == 0


def test_on_a_bus_both_the_car_and_the_node_send():
    wanted = {"6C0", "6C1", "6E0", "6E1", "6E2", "6E3", "6E4", "6E8", "6E9"}
    seen = set()
    with subprocess.Popen([FANECU, "demo", "--on", "-"], text=True, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as demo:
        while not seen >= wanted:
            seen.add(demo.stdout.readline().split()[2].split("#")[0])
        _, timeline = demo.communicate(timeout=60)
    assert seen == wanted
    assert "== Warm-up" in timeline
    assert demo.returncode == 0


def test_a_scan_tool_on_the_bus_reads_a_car_that_lives_in_real_time():
    began = time.monotonic()
    with Running("demo", "--on", "tcp:0", "--loop") as demo, SlcanClient(demo.port) as tool:
        tool.wait_for("^6E2#0(0[2-9A-F]|1)")
        tool.send("7DF#02010D0000000000")
        speed_kmh = int(tool.wait_for("^7E8#03410D(..)")[1], 16)
    # It gains 10 km/h a second.
    assert 3 <= speed_kmh <= 10 * (time.monotonic() - began)


@pytest.mark.parametrize("options, cause", [
    (["--speed", "0"], "--speed must be from"),
    (["--speed", "-3"], "--speed must be from"),
    (["--speed", "1e9"], "--speed must be from"),
    (["--speed", "fast"], "--speed"),
    (["--on", "-", "--speed", "5"], "real time"),
    (["--fault", "Fan11=failed"], "did you mean"),
    (["--http", "70000"], "--http"),
])
def test_a_bad_option_is_refused_before_the_drive(options, cause):
    result = fanecu("demo", *options, status=2)
    assert cause in result.stderr
    assert result.stdout == ""
