"""However often a command runs, what a file held before is still somewhere."""
import os

import pytest

from harness import FANECU, fanecu
from running import Process, wait_until
from scenario_files import write_scenario

LOG = "(0.0) can0 6E0#0640\n"
ARXML = '<?xml version="1.0" encoding="UTF-8"?>\n<AUTOSAR/>\n'


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def record(*options, name="drive.log"):
    fanecu("run", "-", "--record", name, *options, input=LOG)


@pytest.mark.parametrize("command", ["replay - --junit", "replay - --report", "replay - --csv",
                                     "test a.scenario --junit", "test a.scenario --report"])
@pytest.mark.parametrize("name", ["car.arxml", "car.xml", "car.html"])
def test_the_users_own_markup_is_kept(tmp_path, command, name):
    write_scenario(tmp_path, "set CoolantTemp = 110", "expect Relay1 = on")
    (tmp_path / name).write_text(ARXML)
    for _ in range(2):
        fanecu(*command.split(), name, input=LOG)
    assert [path.read_text() for path in tmp_path.glob("*~")] == [ARXML]


def test_a_capture_with_only_the_nodes_ids_is_kept(tmp_path):
    (tmp_path / "ecu.log").write_text("(0.0) can0 6C0#0102030405060708\n")
    fanecu("replay", "-", "--out", "ecu.log", input=LOG)
    assert "0102030405060708" in (tmp_path / "ecu.log~").read_text()


def test_older_backups_are_numbered_as_cp_numbers_them(tmp_path):
    (tmp_path / "drive.log.~9~").write_text("by cp")
    for take in "first", "second", "third":
        (tmp_path / "drive.log").write_text(take)
        record()
    assert {path.name: path.read_text() for path in tmp_path.glob("*~")} == {
        "drive.log.~9~": "by cp", "drive.log.~10~": "first", "drive.log.~11~": "second",
        "drive.log~": "third"}


def steps_in(folder):
    return {path.name: path.read_text().splitlines()[-1].split()[-1]
            for path in folder.glob("*.steps*")}


def test_steps_follow_their_recording_through_the_backups(tmp_path):
    record("--fault", "Fan wire=open")
    record()
    record("--fault", "Fan1=failed")
    record()
    assert steps_in(tmp_path) == {"drive.log.~1~.steps": "open", "drive.log~.steps": "failed"}


def test_steps_whose_recording_is_gone_do_not_join_another(tmp_path):
    record("--fault", "Fan wire=open")
    record("--fault", "Fan1=failed")
    os.remove("drive.log")
    record()
    assert steps_in(tmp_path) == {"drive.log~.steps": "open", "drive.log.steps~": "failed"}


def test_steps_follow_a_recording_that_was_gzipped(tmp_path):
    record("--fault", "Fan1=failed")
    os.rename("drive.log", "drive.log.gz")
    record()
    assert steps_in(tmp_path) == {"drive.log.gz.steps": "failed"}


def test_steps_follow_a_recording_that_is_overwritten_through_a_link(tmp_path):
    record("--fault", "Fan1=failed")
    os.symlink("drive.log", "latest.log")
    record(name="latest.log")
    assert steps_in(tmp_path) == {"drive.log~.steps": "failed"}


def test_the_next_run_clears_what_a_killed_one_left_and_spares_a_running_one(tmp_path):
    (tmp_path / "fanecu-report.part").write_text("the user's")
    with Process(FANECU, "replay", "-", "--out", "slow.log") as slow:
        slow.send(LOG)
        wait_until(lambda: len(os.listdir()) == 2)
        with Process(FANECU, "replay", "-", "--out", "killed.log") as killed:
            killed.send(LOG)
            wait_until(lambda: len(os.listdir()) == 3)
        fanecu("replay", "-", "--out", "next.log", input=LOG)
        slow.process.stdin.close()
        slow.wait()
    assert sorted(os.listdir()) == ["fanecu-report.part", "next.log", "slow.log"]
