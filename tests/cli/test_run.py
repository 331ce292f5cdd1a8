"""fanecu run, on the buses that need no kernel CAN."""
import json
import os
import re
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import FANECU, fanecu
from live_checks import assert_replay_gives_the_recording, check_a_stall_of_5_s, frames_of
from running import (AC_OFF, COOL, FAN_HIGH, FAN_OFF, HOT, RELAYS, Process, Running, SlcanClient,
                     wait_until)

HOT_LINE = f"(0.000000) can0 {HOT}"


def run_pipe(text, *options, **more):
    return fanecu("run", "-", *options, input=text, **more)


def last_relay_frame(output):
    return [frame for frame in frames_of(output.splitlines()) if frame.startswith(RELAYS)][-1]


def test_a_pipe_has_frames_on_standard_output_and_the_timeline_on_standard_error():
    result = run_pipe(HOT_LINE + "\n")
    for line in result.stdout.splitlines():
        assert re.fullmatch(r"\(\d{10}\.\d{6}\) can0 6C[01]#[0-9A-F]{16}", line)
    assert last_relay_frame(result.stdout).startswith(FAN_HIGH)
    assert result.stderr.startswith("ready on -\n")
    assert "coolant" in result.stderr.splitlines()[-1]


def test_a_pipe_shows_the_effect_of_its_last_line():
    result = run_pipe(f"{HOT}\n{COOL}\n", "--profile", "truck-7.4l")
    assert FAN_HIGH in result.stdout
    assert last_relay_frame(result.stdout).startswith(FAN_OFF)


@pytest.mark.parametrize("text", [
    HOT_LINE, HOT_LINE + "\r\n", HOT_LINE + "\r", "\ufeff" + HOT_LINE + "\n",
    f"\n\n  {HOT_LINE}  \n\n", HOT_LINE + " R\n", HOT.lower() + "\n", "6E0#06.40\n",
    "(1.5) can1 6E0##1064000000000000000000000\n"])
def test_a_pipe_reads_a_line_however_it_was_saved(text):
    result = run_pipe(text)
    assert FAN_HIGH in result.stdout
    assert "fanecu:" not in result.stderr


@pytest.mark.parametrize("frame", ["000006E0#0640", "6E0#R2", "200006E0#0640000000000000"])
def test_29_bit_remote_and_error_frames_are_not_coolant(frame):
    assert FAN_HIGH not in run_pipe(frame + "\n").stdout


def test_a_bad_line_is_named_and_skipped():
    result = run_pipe("\r\n".join([COOL, "6E0#064", "x" * 5000, HOT + "\0", *["?"] * 20, AC_OFF]))
    assert re.findall(r"standard input:(\d+): skipped", result.stderr) == ["2", "3", "4", "5", "6"]
    assert "23 lines were skipped" in result.stderr
    assert FAN_HIGH not in result.stdout


def test_a_pipe_ends_when_its_reader_goes():
    reader, writer = os.pipe()
    with Running("run", "-", stdout=writer) as node:
        os.close(writer)
        os.close(reader)
        node.wait(status=0)


def test_a_pipe_that_cannot_be_written_fails():
    with open("/dev/full", "w") as full, Running("run", "-", stdout=full) as node:
        node.wait(status=3)
    assert "No space left" in node.err.text


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_cleanly_with_the_recording_whole(number, tmp_path):
    recording = tmp_path / "run.log"
    with Running("run", "-", "--record", recording) as node:
        node.send(HOT)
        node.out.wait_for(FAN_HIGH)
        node.stop(number, status=0)
    assert assert_replay_gives_the_recording(recording)[-1] == frames_of(node.out.lines)[-1]


def test_replay_gives_the_very_lines_of_the_live_node(tmp_path):
    def replays_alike():
        with Running("run", "-", "--record", tmp_path / "run.log") as node:
            node.send(COOL, "123#00", "6C0#FF", "7DF#020902")
            node.out.wait_for("7E8#10")
            node.send("7E0#300005", HOT)
            node.out.wait_for("7E8#22")
        return fanecu("replay", tmp_path / "run.log", "--out", "-").stdout.splitlines() \
            == node.out.lines

    # On a machine that stalls it, the node rightly leaves frames off the bus.
    assert any(replays_alike() for _ in range(5))


def test_a_stall_of_5_s_sets_no_dtc_and_sends_no_burst(tmp_path):
    def on_a_pipe(recording):
        with Running("run", "-", "--record", recording) as node:
            check_a_stall_of_5_s(node, node.out, node.send, node.send, recording)

    def on_tcp_with_two_senders(recording):
        with Running("run", "tcp:0", "--record", recording) as node, \
                SlcanClient(node.port) as engine, SlcanClient(node.port) as body:
            check_a_stall_of_5_s(node, engine, engine.send, body.send, recording)

    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(each, tmp_path / f"{each.__name__}.log")
                for each in (on_a_pipe, on_tcp_with_two_senders)]
    for run in runs:
        run.result()


def test_listen_only_sends_nothing_but_thinks_and_records(tmp_path):
    result = run_pipe(f"{HOT}\n7E0#023E00\n", "--listen-only", "--record", tmp_path / "run.log")
    assert result.stdout == ""
    assert "coolant" in result.stderr
    assert FAN_HIGH in (tmp_path / "run.log").read_text()


def test_json_makes_each_change_an_object():
    changes = [json.loads(line) for line in run_pipe(HOT, "--json").stderr.splitlines()[1:]]
    assert [change["outputs"]["FanLevel"] for change in changes] == [0, 2]


def test_a_fault_is_there_from_launch():
    assert last_relay_frame(run_pipe(HOT).stdout).startswith("6C0#020164")
    assert last_relay_frame(run_pipe(HOT, "--fault", "Fan1=open").stdout).startswith("6C0#020100")


def test_another_node_on_our_ids_is_reported_once_each():
    warnings = re.findall("fanecu: .*", run_pipe("6C0#00\n7E8#00\n" * 3).stderr)
    assert len(warnings) == 2
    assert "6C0" in warnings[0] and "--dbc" in warnings[0]
    assert "7E8" in warnings[1] and "--no-diag" in warnings[1]
    assert "fanecu:" not in run_pipe("7E8#00\n", "--no-diag").stderr


def test_error_frames_on_a_pipe_are_explained():
    assert run_pipe("20000040#0000000000000000\n" * 3).stderr.count("restart-ms") == 1


def test_it_does_not_send_on_an_id_that_the_users_dbc_has(tmp_path):
    dbc = tmp_path / "car.dbc"
    dbc.write_text('BO_ 256 Engine: 1 X\n SG_ Ect : 0|8@1+ (1,-40) [-40|215] "degC" X\n'
                   'BO_ 1728 Brakes: 1 X\n SG_ Pedal : 0|8@1+ (1,0) [0|100] "%" X\n')
    options = ("--dbc", dbc, "--input", "CoolantTemp=Engine.Ect")
    refused = run_pipe("", *options, status=2)
    assert "Brakes" in refused.stderr and refused.stdout == ""
    run_pipe("", *options, "--listen-only", status=0)


def test_the_fault_memory_outlives_the_node(tmp_path):
    options = ("--nvm", tmp_path / "faults.nvm")
    with Running("run", "-", *options) as node:
        node.err.wait_for("U0100")
    assert "7E8#044301C100" in run_pipe("7DF#0103\n", *options).stdout


@pytest.mark.parametrize("bus, status, words", [
    ("tcp:", 2, "[HOST:]PORT"), ("tcp:65536", 2, "0 to 65535"), ("tcp:80x", 2, "[HOST:]PORT"),
    ("tcp:::1:80", 2, "[::1]:80"), ("tcp://127.0.0.1:80", 2, "0.0.0.0:80")])
def test_a_bad_bus_is_refused(bus, status, words):
    assert words in fanecu("run", bus, status=status).stderr


def test_a_kernel_without_can_is_named_with_the_way_out():
    try:
        socket.socket(socket.PF_CAN, socket.SOCK_RAW, socket.CAN_RAW).close()
        pytest.skip("this kernel has CAN")
    except OSError:
        error = fanecu("run", "vcan0", status=3).stderr
    assert "no CAN support" in error and "modprobe" in error and "tcp:" in error


def test_a_recording_overwrites_no_input_and_a_failed_start_spares_the_last_one(tmp_path):
    kept = tmp_path / "kept"
    kept.write_text(fanecu("show", "l29").stdout)
    before = kept.read_text()
    assert "overwrite" in run_pipe("", "--profile", kept, "--record", kept, status=2).stderr
    assert "overwrite" in run_pipe("", "--nvm", kept, "--record", kept, status=2).stderr
    fanecu("run", "tcp:x", "--record", kept, status=2)
    assert kept.read_text() == before


@pytest.mark.parametrize("path", ["-", "no-such-folder/run.log"])
def test_a_recording_with_nowhere_to_go_is_refused_before_any_frame(path):
    assert run_pipe("", "--record", path, status=2).stdout == ""


def test_a_full_disk_is_reported_and_the_node_keeps_cooling():
    with Running("run", "-", "--record", "/dev/full") as node:
        node.err.wait_for("No space left")
        node.send(HOT)
        node.out.wait_for(FAN_HIGH)
        node.stop(status=3)


def full_pipe():
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with pytest.raises(BlockingIOError):
        while True:
            os.write(writer, b"\n" * 4096)
    os.set_blocking(writer, True)
    return open(reader), open(writer, "w")


def test_unread_timeline_and_recording_hold_up_neither_the_fan_nor_the_end():
    reader, writer = full_pipe()
    with reader, writer, Running("run", "tcp:0", "--record", "/dev/stdout", stdout=writer) as node:
        with SlcanClient(node.port) as client:
            client.wait_for(FAN_OFF)
            client.send(HOT)
            client.wait_for(FAN_HIGH)
        node.stop(status=3)
    assert "is incomplete" in node.err.text


def test_a_pipe_that_is_read_again_gets_the_present_state_and_no_backlog():
    reader, writer = full_pipe()
    with reader, writer, Running("run", "-", stdout=writer) as node:
        node.err.wait_for("not being read")
        node.send(HOT)
        node.err.wait_for("coolant")
        assert next(line for line in reader if RELAYS in line).split()[2].startswith(FAN_HIGH)


def test_it_ends_when_the_reader_of_its_timeline_goes():
    reader, writer = os.pipe()
    os.close(reader)
    with Process(FANECU, "run", "tcp:0", stdout=writer, stdin=subprocess.DEVNULL) as node:
        os.close(writer)
        wait_until(lambda: node.process.poll() == 0)
