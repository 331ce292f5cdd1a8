"""The fault memory file, through the program itself."""
import random
import resource
import signal
import struct
import subprocess
import time
import zlib

import pytest

from diagnostics import HASTY, SENSOR_OPEN
from harness import FANECU, ROOT, fanecu
from running import COOL, FAN_HIGH, Running, SlcanClient, wait_until

SAMPLE = (ROOT / "tests" / "formats" / "v1" / "faults.nvm").read_bytes()
CLEAR, READ_CODES, ONLY_P0118 = "7DF#0104", "7DF#0103", "7E8#0443010118"


@pytest.fixture
def nvm(tmp_path):
    return tmp_path / "car.nvm"


def log_of(*frames):
    return "".join(f"(0.0) can0 {frame}\n" for frame in frames)


def run_on_pipe(nvm, *frames, **options):
    return fanecu("run", "-", "--nvm", nvm, *HASTY, input=log_of(*frames), **options)


def stored_codes(nvm):
    """Reads the file by the layout in the docs, with none of the program's code."""
    data = nvm.read_bytes()
    assert struct.unpack(">8sHH", data[:12]) == (b"FANECUNV", 1, (len(data) - 16) / 48)
    assert data[-4:] == struct.pack(">I", zlib.crc32(data[:-4]))
    return {code for code, status in struct.iter_unpack(">HxB44x", data[12:-4]) if status & 0x0C}


def test_a_code_and_its_freeze_frame_outlive_the_process_and_so_does_a_clear(nvm):
    run_on_pipe(nvm, "6E2#0000", COOL, SENSOR_OPEN)
    assert stored_codes(nvm) == {0x0118}
    frames = run_on_pipe(nvm, READ_CODES, "7DF#03020500", CLEAR).stdout
    assert ONLY_P0118 in frames and "7E8#0442050000" in frames
    assert stored_codes(nvm) == set()
    assert list(nvm.parent.iterdir()) == [nvm]


def test_each_launch_is_one_cycle_so_the_lamp_is_off_after_three_clean_ones(nvm):
    run_on_pipe(nvm, SENSOR_OPEN)
    lamps = []
    for _ in range(4):
        with Running("run", "-", "--nvm", nvm, *HASTY) as node:
            node.send(log_of(COOL, "7DF#020101"))
            lamps.append(node.out.wait_for("7E8#064101(..)")[1])
            if len(lamps) < 4:
                clean_cycles = bytes([len(lamps)])
                wait_until(lambda: nvm.read_bytes()[12 + 2 * 48 + 5:][:1] == clean_cycles)
    assert lamps == ["81", "81", "81", "01"]


def test_a_run_that_changes_nothing_leaves_the_very_same_file(nvm):
    nvm.write_bytes(SAMPLE)
    before = nvm.stat()
    fanecu("run", "-", "--nvm", nvm, "--set", "monitor_pause_time=1 h", input=log_of(READ_CODES))
    assert (nvm.stat().st_ino, nvm.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_replay_reads_the_file_even_while_it_is_in_use_and_never_writes(nvm):
    nvm.write_bytes(SAMPLE)
    with Running("run", "tcp:0", "--nvm", nvm, "--set", "monitor_pause_time=1 h"):
        frames = fanecu("replay", "-", "--nvm", nvm, "--out", "-",
                        input=log_of(COOL, READ_CODES, CLEAR)).stdout
    assert "7E8#06430201180480" in frames
    assert nvm.read_bytes() == SAMPLE


@pytest.mark.parametrize("content, cause", [
    (b"", "empty"),
    (SAMPLE[:10], "cut short"),
    (SAMPLE[:300], "length is wrong"),
    (SAMPLE + b"\n", "length is wrong"),
    (SAMPLE[:100] + b"\xff" + SAMPLE[101:], "checksum is wrong"),
    (SAMPLE[:9] + b"\x02" + SAMPLE[10:], "version 2, so a newer release wrote it"),
    (b"[calibration]\n", "not a fault memory file"),
], ids=lambda value: value if isinstance(value, str) else "")
@pytest.mark.parametrize("command", ["run", "replay"])
def test_a_damaged_or_newer_file_is_named_and_left_as_it_is(nvm, command, content, cause):
    nvm.write_bytes(content)
    result = fanecu(command, "-", "--nvm", nvm, input=log_of(COOL), status=2)
    assert f"{nvm}: " in result.stderr and cause in result.stderr and result.stdout == ""
    assert nvm.read_bytes() == content
    assert list(nvm.parent.iterdir()) == [nvm]


@pytest.mark.parametrize("name, cause", [(".", "not a plain file"), ("no/car.nvm", "No such file")])
def test_a_path_that_cannot_hold_the_file_is_refused_at_launch(tmp_path, name, cause):
    assert cause in run_on_pipe(tmp_path / name, status=2).stderr


def test_a_second_node_is_refused_until_the_first_is_gone_however_it_went(nvm):
    with Running("run", "-", "--nvm", nvm, *HASTY) as first:
        first.send(log_of(SENSOR_OPEN))
        wait_until(lambda: nvm.exists() and 0x0118 in stored_codes(nvm))
        for _ in range(2):
            assert "in use by another node" in run_on_pipe(nvm, status=2).stderr
        first.stop(signal.SIGKILL, status=None)
    assert ONLY_P0118 in run_on_pipe(nvm, READ_CODES).stdout


def test_a_disk_that_takes_no_more_is_reported_once_and_the_node_keeps_cooling(nvm):
    nvm.write_bytes(SAMPLE)
    with Running("run", "tcp:0", "--nvm", nvm, "--set", "monitor_pause_time=1 h") as node, \
            SlcanClient(node.port) as client:
        limits = resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, (100, limits[1]))
        client.send(CLEAR)
        node.err.wait_for("car.nvm: cannot save the fault memory")
        client.send("6E0#0640")
        client.wait_for(FAN_HIGH)
        assert nvm.read_bytes() == SAMPLE

        resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, limits)
        node.err.wait_for("saved again")
        assert stored_codes(nvm) == set()
    assert len(node.warnings()) == 2


@pytest.mark.parametrize("rounds", [25, pytest.param(500, marks=pytest.mark.heavy)])
def test_kill_9_while_codes_change_never_leaves_a_file_that_fails_to_open(nvm, rounds):
    """Each round's launch opens what the last one left."""
    dice = random.Random(rounds)
    churn = [SENSOR_OPEN, "6E0#07D0", COOL, SENSOR_OPEN, "6E2#0FA0", "6E2#0000", COOL, CLEAR]
    run_on_pipe(nvm, COOL)
    versions = set()
    for _ in range(rounds):
        with subprocess.Popen([FANECU, "run", "-", "--nvm", nvm, *HASTY], bufsize=0,
                              stdin=subprocess.PIPE, stdout=subprocess.DEVNULL,
                              stderr=subprocess.PIPE) as node:
            assert node.stderr.readline() == b"ready on -\n"
            before, end = nvm.read_bytes(), None
            while end is None or time.monotonic() < end:
                node.stdin.write(log_of(dice.choice(churn)).encode())
                time.sleep(0.0001)
                if end is None and nvm.read_bytes() != before:  # the writer is at work
                    end = time.monotonic() + dice.uniform(0, 0.01)
            node.kill()
        versions.add(frozenset(stored_codes(nvm)))
    run_on_pipe(nvm, COOL)
    assert len(versions) > 2
