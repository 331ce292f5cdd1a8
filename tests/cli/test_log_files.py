"""Log files as people have them: packed, re-encoded, damaged, or of another kind."""
import gzip
import os
import pty
import re
import select
import subprocess
import time

import can
import pytest

from harness import FANECU, fanecu
from logs import SAMPLES, Replay, coolant, healthy, line

DECODED = [("CoolantTemp", "90"), ("AcRequest", "0"), ("VehicleSpeed", "50"),
           ("CoolantTemp", "110")]
TIMES_S = [0, 0.1, 0.2, 0.7]

SAVED_AS = {
    "it is": lambda text: text.encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16BE with no mark": lambda text: text.encode("utf-16-be"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip in two parts": lambda text: b"".join(
        gzip.compress(part.encode()) for part in (text[:99], text[99:])) + bytes(9),
    "gzip of UTF-16": lambda text: gzip.compress(text.encode("utf-16")),
    "a title": lambda text: ("Fahrt über den Paß, 2. Versuch\n\n" + text).encode("cp1252"),
    "blank lines and spaces": lambda text: text.replace("\n", " \t\n\n  ").encode(),
    "no-break spaces": lambda text: text.replace("  ", "\u00a0 ").encode(),
    "semicolons and decimal commas": lambda text: re.sub(
        r"(\d)\.(\d)", r"\1,\2", text.replace(",", ";")).encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "padding": lambda text: text.encode() + b"\x1a" + bytes(100),
}


def decode(data, *options, status=0):
    result = fanecu("decode", "-", *options, input=data, text=False, status=status)
    return result.stdout.decode(), result.stderr.decode()


def refusal(data):
    return fanecu("replay", "-", input=data, text=False, status=2).stderr.decode()


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize("name", sorted(os.listdir(SAMPLES)))
def test_each_format_reads_the_same_however_it_was_saved(name, form):
    decoded, warnings = decode(SAVED_AS[form]((SAMPLES / name).read_text()))
    times = [float(text.split()[0]) for text in decoded.splitlines()]
    assert re.findall(r"(\w+)=(\d+)", decoded) == DECODED
    assert [round(seconds - times[0], 3) for seconds in times] == TIMES_S
    assert ("skipped" in warnings) == (form == "a title")


@pytest.mark.parametrize("converter", [["log2long"], ["log2asc", "can0"], ["log2asc", "-f", "can0"],
                                       ["log2asc", "-4", "-n", "can0"]], ids=" ".join)
def test_what_can_utils_converts_replays_as_the_original(converter):
    log = healthy(1000, 1005, degc=108) + line(1005, "18FEEE00#R")
    log += line(1005, "300##1" + "AB" * 12)
    converted = subprocess.run(converter, input=log, text=True, capture_output=True, check=True)
    assert Replay(converted.stdout, "--strict").summary == Replay(log).summary


@pytest.mark.parametrize("ending", [".log", ".asc", ".trc", ".asc.gz", ".csv", ".blf"])
def test_what_python_can_writes_is_read(tmp_path, ending):
    path = tmp_path / f"drive{ending}"
    with can.Logger(str(path)) as logger:
        for second, data in enumerate([b"\x05\x78", b"\x06\x40"]):
            logger(can.Message(1700000000.25 + second, 0x6E0, False, data=data, channel=0))
    assert re.findall(r"=(\d+) degC", decode(path.read_bytes())[0]) == ["90", "110"]


def test_a_pipe_may_deliver_a_byte_at_a_time():
    data = gzip.compress((SAMPLES / "screen.log").read_text().encode("utf-16"), compresslevel=0)
    with subprocess.Popen([FANECU, "decode", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL, bufsize=0) as process:
        for byte in data:
            process.stdin.write(bytes([byte]))
            time.sleep(0)
        assert process.communicate()[0].decode() == decode(data)[0] != ""


@pytest.mark.parametrize("form", ["it is", "CR", "UTF-16", "gzip", "gzip of UTF-16"])
def test_no_line_is_lost_where_one_buffer_ends(form):
    result = fanecu("replay", "-", "--strict", input=SAVED_AS[form](healthy(0, 999.9)), text=False)
    assert b"30000 frames" in result.stdout


def test_delta_stamps_are_added_up_and_the_user_is_told():
    gaps_s = [0] + [0.09, 0.11, 0.1] * 100
    replay = Replay("".join(f" ({gap:010.6f})  can0  6E0   [2]  05 78\n" for gap in gaps_s))
    assert replay.summary["duration_s"] == 30 and "candump -td" in replay.warnings


@pytest.mark.parametrize("frames, in_doubt", [(4, True), (30, False)])
def test_rising_stamps_count_from_the_start_and_a_doubt_is_told(frames, in_doubt):
    replay = Replay("".join(f" ({tenth / 10:010.6f})  can0  6E0   [2]  05 78\n"
                            for tenth in range(frames)))
    assert replay.summary["duration_s"] == (frames - 1) / 10
    assert ("-td" in replay.warnings) == in_doubt


def test_asc_with_no_header_says_what_it_assumes():
    assert "base hex" in Replay("0.25 1 6E0 Rx d 2 05 78\n").warnings


@pytest.mark.parametrize("bad, cause", [
    ("(1.000000) can0 123#0G", "two hex digits"),
    ("(1.000000) can0 6E0#06\0\0\0" + "40", "zero bytes"),
    ("(1.000000) can0 6E0#" + "0" * 100_000, "limit of 16384 bytes"),
    ("\033]0;title\a", '"?]0;title?"'),
], ids=["hex", "zeroes", "long", "escape"])
def test_a_bad_line_is_counted_and_told_with_its_number(bad, cause):
    log = healthy(0, 1) + bad + "\n" + healthy(1.1, 2)
    replay = Replay(log)
    assert (replay.summary["frames"], replay.summary["bad_lines"]) == (63, 1)
    assert "standard input:34: " in replay.warnings and cause in replay.warnings
    strict = fanecu("replay", "-", "--strict", input=log, status=2).stderr
    assert "standard input:34: " in strict and cause in strict


def test_a_flood_of_bad_lines_is_summed_up():
    replay = Replay("".join(line(second, coolant(90)) + "nonsense\n" for second in range(500)))
    assert replay.summary["bad_lines"] == 500
    assert len(replay.warnings.splitlines()) == 11 and "500 lines" in replay.warnings


def test_a_cut_off_gzip_file_gives_its_whole_lines():
    packed = gzip.compress(healthy(0, 1).encode(), compresslevel=0)
    cut = packed[:packed.rindex(b"6E0#05") + len("6E0#05")]
    decoded, warnings = decode(cut)
    assert len(decoded.splitlines()) == 30
    assert "standard input:31: line skipped: the gzip file is cut off" in warnings
    fanecu("replay", "-", "--strict", input=cut, text=False, status=2)


def test_a_damaged_gzip_file_is_an_error():
    packed = gzip.compress(healthy(0, 1).encode(), compresslevel=0)
    assert "damaged" in refusal(packed.replace(b"0578", b"0678", 1))


@pytest.mark.parametrize("data, advice", [
    (b"", "it is empty"),
    (b"base hex  timestamps absolute\n", "only headers"),
    (b"Dear diary\n", 'it starts: "Dear diary"'),
    (b"(1.0) can0 123#0\n", ":1: each data byte must have two hex digits"),
    (b"PK\3\4\x14\0", "unzip"),
    (b"\xfd7zXZ\0\0", "xz -dc"),
    (gzip.compress(gzip.compress(b"x")), "gzip twice"),
    (b"time,bus,id,data\n1,0,100,00\n", "Time Stamp,ID,Extended"),
    (b'VERSION ""\n\nBO_ 256 Engine: 1 X\n', "--dbc"),
])
def test_a_file_that_is_no_log_of_ours_gets_one_message_with_advice(data, advice):
    message = refusal(data)
    assert advice in message and message.count("fanecu: ") == 1


def test_a_title_is_not_taken_for_a_binary_format():
    assert Replay("LOGGED ON MONDAY\n" + healthy(0, 1)).summary["frames"] == 33


@pytest.mark.parametrize("data", [
    b"  can0  6E0   [2]  05 78\n", b"can0 6E0#0578\n", b"6E0#0578\n",
    b"interface = can0, family = 29, type = 3, proto = 1\n<0x6e0> [2] 05 78 \n",
])
def test_the_conversion_that_a_refusal_gives_works(tmp_path, data):
    (tmp_path / "FILE").write_bytes(data)
    subprocess.run(refusal(data).splitlines()[-1], shell=True, cwd=tmp_path, check=True)
    assert "CoolantTemp=90" in decode((tmp_path / "out.log").read_bytes())[0]


@pytest.mark.parametrize("endless", ["yes", "cat /dev/zero"])
def test_an_endless_stream_of_something_else_is_refused(endless):
    with subprocess.Popen(endless.split(), stdout=subprocess.PIPE) as source:
        assert "no frame" in fanecu("replay", "-", stdin=source.stdout, status=2).stderr


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    assert "no.log: cannot open it" in fanecu("replay", tmp_path / "no.log", status=2).stderr
    assert "a folder" in fanecu("replay", tmp_path, status=2).stderr


def test_long_work_shows_progress_on_a_terminal():
    terminal, its_end = pty.openpty()
    with subprocess.Popen([FANECU, "replay", "-"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL,
                          stderr=its_end) as process:
        give_up_at = time.monotonic() + 60
        while not select.select([terminal], [], [], 0.1)[0] and time.monotonic() < give_up_at:
            process.stdin.write(line(0, coolant(90)).encode() * 10_000)
    os.close(its_end)
    assert re.match(rb"\d+ MB read\r", os.read(terminal, 100))
    os.close(terminal)
