"""What no frame shows is recorded as steps beside the log, so that every run replays."""
import gzip
import os
import shutil

import pytest

from harness import ROOT, fanecu
from live_checks import assert_replay_gives_the_recording
from panel_client import Panel
from running import Running

FAST = ("--speed", "1000000")


@pytest.fixture
def log(tmp_path):
    return tmp_path / "drive.log"


def steps_of(log):
    return log.with_name(log.name + ".steps")


def replayed(log, *options):
    return fanecu("replay", log, "--out", "-", *options).stdout


def test_a_demo_with_faults_from_the_option_and_the_api_replays_to_the_same_frames(log):
    with Panel("demo", "--speed", "300", "--record", log,
               "--fault", "Coolant sensor=skew 81.125") as demo:
        demo.wait_for(lambda state: state["outputs"]["Fan1Speed"] == 100)
        broken_s = demo.post("/api/faults", {"part": "Fan1", "fault": "failed"})["time"]
        demo.wait_for(lambda state: state["time"] > broken_s + 5)
    assert_replay_gives_the_recording(log)
    assert "drive.log.steps" in fanecu("replay", log).stderr

    whole, lines = replayed(log), steps_of(log).read_text().splitlines(keepends=True)
    for fault in ("skew", "failed"):
        steps_of(log).write_text("".join(line for line in lines if fault not in line))
        assert replayed(log) != whole


def test_a_run_that_starts_with_stored_codes_replays_without_its_nvm_file(log, tmp_path):
    nvm = shutil.copy(ROOT / "tests" / "formats" / "v1" / "faults.nvm", tmp_path)
    with Running("run", "-", "--nvm", nvm, "--record", log) as node:
        node.send("6E0#0578", "7E0#03190208", "7E0#300000", "7E0#0414FFFFFF")
        node.out.wait_for("7E8#0154")
    frames = assert_replay_gives_the_recording(log)
    assert not next(frame for frame in frames if frame.startswith("6C1#")).startswith("6C1#0000")


def test_a_run_with_no_steps_writes_no_file_and_sets_an_older_one_aside(log):
    fanecu("demo", *FAST, "--record", log)
    assert os.listdir(log.parent) == ["drive.log"]
    fanecu("demo", *FAST, "--record", log, "--fault", "Fan1=failed")
    older = steps_of(log).read_text()
    fanecu("demo", *FAST, "--record", log)
    assert not steps_of(log).exists()
    assert log.with_name("drive.log~.steps").read_text() == older


def test_a_gzipped_recording_keeps_its_steps_and_the_option_wins_over_them(log):
    fanecu("demo", *FAST, "--record", log, "--fault", "Fan1=failed")
    packed = log.with_name("drive.log.gz")
    packed.write_bytes(gzip.compress(log.read_bytes(), 1))
    broken, repaired = replayed(packed), replayed(packed, "--fault", "Fan1=ok")
    assert broken == replayed(log) != repaired
    steps_of(log).unlink()
    assert repaired == replayed(log)


@pytest.mark.parametrize("frames_before, fan_starts", [(0, False), (1, True)])
def test_a_step_keeps_its_place_among_frames_of_the_same_time(log, frames_before, fan_starts):
    log.write_text("(5.000000) can0 6E0#0578\n(5.050000) can0 6E0#0640\n(5.200000) can0 6E0#0640\n")
    steps_of(log).write_text(
        f"start 5.000000\nat 5.050000 after {frames_before}\nfault Fan1 = failed\n")
    assert fan_starts == ("6C0#020164" in replayed(log))


@pytest.mark.parametrize("text, cause", [
    ("start 4.000000\n", "starts at another time"),
    ("", "no steps"),
    ("fault Fan1 = failed\n", ':1: "fault" stands where "start"'),
    ("start 5.000000\nfault Fan9 = failed\n", ":2: this vehicle has no part"),
    ("start 5.000000\nat 4.000000 after 0\n", ":2: this time is before"),
    ("start 5.000000\nat 6.5 after 0\n", "six decimals"),
    ("start 5.000000\nat 6.000000 after 0\nwait 1 s\n", ":3: a recording cannot have this step"),
    ('start 5.000000\nmemory "AAAA"\n', ":2: this fault memory is damaged"),
])
def test_steps_that_do_not_fit_the_log_are_refused(log, text, cause):
    log.write_text("(5.000000) can0 6E0#0578\n")
    steps_of(log).write_text(text)
    assert cause in fanecu("replay", log, status=2).stderr
