"""Stamps that need a guess, lines that can mean only one thing, and what a log must not print."""
import os
import select
import subprocess

import pytest

from harness import FANECU, fanecu
from logs import Replay, heading_of, healthy

CSV = "Time Stamp,ID,Extended,Dir,Bus,LEN,D1,D2,D3,D4,D5,D6,D7,D8\n"
ASC = "base hex  timestamps absolute\n"
CANHACKER = "Time   ID     DLC Data                    Comment\n"
BUSMASTER = "***BUSMASTER Ver 3.2.2***\n"
CANKING = heading_of("canking.txt")


def read(log, *options, status=0):
    """The times, the frames and the warnings."""
    result = fanecu("decode", "-", "--raw", "--strict", *options, input=log, status=status)
    rows = [text.split() for text in result.stdout.splitlines()]
    return [float(row[0][1:-1]) for row in rows], [row[2] for row in rows], result.stderr


def csv_at(stamps):
    return CSV + "".join(f"{stamp},000006E0,false,Rx,0,2,05,78\n" for stamp in stamps)


@pytest.mark.parametrize("log, frames", [
    ("(10.00) RX0 B8 [1] 82\n", ["0B8#82"]),
    ("(10.00) can0 CF00400 [1] 82\n", ["0CF00400#82"]),
    (CSV + "1,18FEEE00,false,Rx,0,1,82\n", ["18FEEE00#82"]),
    (ASC + "1.0 1 18FEEE00 Rx d 1 82\n", ["18FEEE00#82"]),
    (ASC + "0.000000 CANFD   Start of measurement\n1.0 1 100 Rx d 0\n", ["100#"]),
    (" (1.0)  can0  20000002   [8]  05 00 00 00 00 00 00 00   ERRORFRAME\n"
     "\tlost-arbitration{at bit 5}\n", ["20000002#0500000000000000"]),
    ("(1.0) can0 123##3AA\n (2.0)  can0  RX B -  123  [01]  AA\n", ["123##3AA", "123##1AA"]),
    (ASC + "1.0 CANFD 1 Rx 123 1 0 1 1 AA 1 2 3000\n", ["123##1AA"]),
    (BUSMASTER + "***DEC***\n1:2:3:0004 Rx 1 256 x 2 130 007\n", ["00000100#8207"]),
    (CANHACKER + "10,100 6E0 2 05 78 AC on\n", ["6E0#0578"]),
])
def test_a_line_that_can_mean_only_one_thing_is_read(log, frames):
    assert read(log)[1:] == (frames, "")


def test_a_csv_length_over_its_eight_columns_gives_the_eight_bytes_and_one_notice():
    _, frames, warnings = read(CSV + "1,100,false,Rx,0,16,1,2,3,4,5,6,7,8,\n" * 3)
    assert frames == ["100#0102030405060708"] * 3 and warnings.count("LEN over 8") == 1


def test_canking_in_decimal_is_refused_and_not_read_as_hex():
    log = CANKING + " 0        1760         2    5 120       1.000000 R\n"
    assert "not decimal" in read(log, status=2)[2]


@pytest.mark.parametrize("stamps_ms", [
    [100 * tenth + gap for tenth in range(50) for gap in (0, 3, 6)], range(0, 5000, 100),
    range(1700000000000, 1700000005000, 1000)], ids=["rounds", "one ID", "Unix time"])
def test_csv_stamps_in_milliseconds_are_doubted_and_the_option_settles_it(stamps_ms):
    assert "--time-unit ms" in Replay(csv_at(stamps_ms)).warnings
    replay = Replay(csv_at(stamps_ms), "--time-unit", "ms")
    assert replay.summary["duration_s"] == (stamps_ms[-1] - stamps_ms[0]) / 1000
    assert replay.warnings == ""


def test_a_message_of_one_millisecond_raises_no_doubt():
    assert read(csv_at(range(0, 100_000, 1000)))[2] == ""


@pytest.mark.parametrize("log, unit, seconds", [
    (csv_at(["1.25"]), "s", 1.25), (csv_at([1700000000250000000]), "ns", 1700000000.25),
    ("(1250.0) can0 123#\n(1250.000000) can0 123#\n", "ms", 1.25),
    (";$FILEVERSION=1.1\n1) 1.25 Rx 0100 0\n", "s", 1.25)])
def test_the_unit_of_any_text_log_can_be_named(log, unit, seconds):
    assert set(read(log, "--time-unit", unit)[0]) == {seconds}


def test_a_stamp_that_is_no_microseconds_names_the_option():
    assert "--time-unit" in read(csv_at(["1.25"]), status=2)[2]
    assert "--time-unit cannot be" in read(csv_at([1]), "--time-unit", "hours", status=2)[2]


def test_relative_asc_times_that_keep_rising_are_doubted_and_the_option_settles_it():
    log = "base hex  timestamps relative\n" + "".join(
        f"{tenth / 10} 1 6E0 Rx d 2 05 78\n" for tenth in range(101))
    assert "--stamps absolute" in Replay(log).warnings
    replay = Replay(log, "--stamps", "absolute")
    assert (replay.summary["duration_s"], replay.warnings) == (10, "")


def test_the_option_wins_over_the_guess_at_candump_stamps():
    log = "".join(f" ({seconds:010.6f})  can0  123  [0]\n" for seconds in (0, 1, 2, 3))
    assert read(log, "--stamps", "relative")[::2] == ([0, 1, 3, 6], "")


@pytest.mark.parametrize("log", [
    csv_at([-1700000000900000, -1700000000400000]), "(-0.25) can0 123#\n(0.250000) can0 123#\n",
    ASC + "-0.25 1 100 Rx d 0\n0.25 1 100 Rx d 0\n"])
def test_negative_stamps_count_from_the_first(log):
    times, _, warnings = read(log)
    assert times == [0, 0.5] and "negative" in warnings


def test_a_clock_that_starts_again_is_carried_on():
    log = CANHACKER + "".join(f"{stamp} 100 0\n" for stamp in (59.9, 0.1, 59.95, 30, 0.0))
    times, _, warnings = read(log)
    assert times == [59.9, 60.1, 59.95, 90, 120] and warnings.count("--stamps absolute") == 1
    assert read(log, "--stamps", "absolute")[0] == [59.9, 0.1, 59.95, 30, 0]
    assert read(BUSMASTER + "23:59:59:5000 Rx 1 0x1 s 0\n0:0:0:5000 Rx 1 0x1 s 0\n")[0] == [
        86399.5, 86400.5]


def test_busmaster_may_give_gaps():
    log = BUSMASTER + "***RELATIVE MODE***\n" + "00:00:00:2500 Rx 1 0x1 s 0\n" * 3
    assert read(log)[0] == [0.25, 0.5, 0.75]


@pytest.mark.parametrize("name", [b"a\x1b]0;x\x07", b"a\xc2\x9b2J", b"a\x7f", b"a\x9d"])
@pytest.mark.parametrize("command", [["replay", "--out", "-"], ["decode", "--raw"]])
def test_an_interface_name_holds_nothing_that_a_terminal_obeys(name, command):
    log = healthy(0, 1).encode().replace(b"can0", name)
    output = fanecu(*command, "-", input=log, text=False).stdout.decode()
    assert output.replace("\n", "").isprintable() and output.count(" a?") > 10


def test_an_interface_name_is_read_in_the_named_encoding():
    log = "(1.0) 车 123#\n".encode("gbk")
    assert "车" in fanecu("decode", "-", "--raw", "--encoding", "GBK", input=log,
                         text=False).stdout.decode()


@pytest.mark.parametrize("command", [["decode"], ["decode", "--raw"], ["replay"],
                                     ["replay", "--out", "-"]], ids=" ".join)
def test_output_comes_while_the_pipe_is_still_open(command):
    with subprocess.Popen([FANECU, *command, "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          bufsize=0) as process:
        process.stdin.write(healthy(0, 1, degc=115).encode())
        ready = select.select([process.stdout], [], [], 30)[0]
        came = ready and os.read(process.stdout.fileno(), 1)
        process.communicate()
    assert came
