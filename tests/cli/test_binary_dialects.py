"""What other writers put into MF4, BLF and captures, and headers that say when a log started."""
import gzip
import json
import os
import resource
import struct
import subprocess
import zlib

import pytest

from binary_logs import (COOKED, COOKED_2, Frame, Mdf, blf, blf_object, blf_of_objects, packet,
                         pcap, sorted_mf4)
from harness import fanecu
from logs import decode_raw

MEMBERS = {"BusChannel": (8, 8), "ID": (9, 32), "IDE": (13, 8), "DLC": (14, 8),
           "DataLength": (15, 8), "EDL": (16, 8), "DataBytes": (17, 512)}
RECORD_BYTES = 81
LINEAR, RATIONAL, TABLE, TO_TEXT = 1, 2, 5, 7
START_S = 1_700_000_000


def record(seconds, data=b"\x05\x78", dlc=None, length=None, bus=1, ide=0, fd=None):
    return struct.pack("<dBI4B64s", seconds, bus, 0x6E0, ide, len(data) if dlc is None else dlc,
                       len(data) if length is None else length,
                       len(data) > 8 if fd is None else fd, data)


def mf4(records, rules=None, invalid_bits=None, virtual_time=False, start_s=0, store=None):
    """`rules` and `invalid_bits` go by a member's name; "" is the whole frame."""
    mdf = Mdf(unfinalised=False)
    struct.pack_into("<Q", mdf.bytes, mdf.header + 72, start_s * 10**9)

    def options(name):
        kind, *numbers = (rules or {}).get(name, [0])
        fields = struct.pack(f"<B5xH16x{len(numbers)}d", kind, len(numbers), *numbers)
        return {"scale": kind and mdf.add("CC", [0] * 4, fields),
                "invalid_bit": (invalid_bits or {}).get(name)}

    last = 0
    for name, (byte, bits) in MEMBERS.items():
        last = mdf.channel(f"CAN_DataFrame.{name}", byte, bits, last, data_type=10 * (bits > 64),
                           **options(name))
    whole = mdf.channel("CAN_DataFrame", 8, 584, data_type=10, members=last, **options(""))
    time = (mdf.channel("t", 0, 0, whole, kind=3, **options("t")) if virtual_time
            else mdf.channel("t", 0, 64, whole, kind=2, data_type=4, **options("t")))
    group = mdf.add("CG", [0, time, 0, 0, 0, 0], struct.pack(
        "<QQH6xII", 0, len(records), 6, RECORD_BYTES, 2 if invalid_bits else 0))
    data = store(mdf, b"".join(records)) if store else mdf.add("DT", [], b"".join(records))
    mdf.link(mdf.header, 0, mdf.add("DG", [0, group, data, 0], bytes(8)))
    return bytes(mdf.bytes)


def frames_of(data):
    return [line.split(" ", 1)[1] for line in decode_raw(data, "--strict")[1]]


def times_of(data):
    return [float(line[1:line.index(")")]) for line in decode_raw(data, "--strict")[1]]


@pytest.mark.parametrize("rules, frame", [
    ({"BusChannel": (LINEAR, 2, 0), "IDE": (LINEAR, 0, 0)}, "2 6E0#0578"),
    ({"BusChannel": (LINEAR, -3, 1), "ID": (LINEAR, 1, 2)}, "4 00000DC1#0578"),
    ({"BusChannel": (RATIONAL, 0, 2, 4, 0, 0, 2)}, "9 000006E0#0578"),
    ({"IDE": (TO_TEXT, 0, 1), "DLC": (TABLE, 9, 12)}, "7 000006E0#0578")])
def test_a_members_conversion_is_applied(rules, frame):
    assert frames_of(mf4([record(0, bus=7, ide=1)], rules)) == [frame]


@pytest.mark.parametrize("rule", [(TABLE, 1, 2), (LINEAR, 0, 0.5)])
def test_a_conversion_that_cannot_be_applied_is_refused(rule):
    assert "conversion" in decode_raw(mf4([record(0)], {"ID": rule}), status=2)[2]


@pytest.mark.parametrize("member, times", [("", [0, 2]), ("ID", [0, 2]), ("DataBytes", [0, 2]),
                                           ("t", [0, 2]), ("EDL", [0, 1, 2])])
def test_a_record_that_is_marked_as_invalid_is_no_frame(member, times):
    data = mf4([record(0) + b"\xff\xfb", record(1) + b"\0\4", record(2) + b"\0\0"],
               invalid_bits={member: 10})
    assert times_of(data) == times
    assert ("1 of its records are marked as invalid" in decode_raw(data)[2]) == (len(times) == 2)


FD_LENGTHS = {9: 12, 10: 16, 11: 20, 12: 24, 13: 32, 14: 48, 15: 64}  # ISO 11898-1


@pytest.mark.parametrize("dlcs", [[12], [12, 15], list(FD_LENGTHS)])
@pytest.mark.parametrize("holds", [("dlc", "dlc"), ("dlc", "bytes"), ("bytes", "bytes")], ids=str)
def test_the_dlc_and_the_length_may_stand_for_each_other(dlcs, holds):
    payloads = [(dlc, bytes(range(1, FD_LENGTHS[dlc] + 1))) for dlc in [*dlcs, 9]]
    data = mf4([record(0, data, *(dlc if kind == "dlc" else len(data) for kind in holds))
                for dlc, data in payloads])
    assert frames_of(data) == [f"1 6E0##0{data.hex().upper()}" for _, data in payloads]


def test_a_classic_frame_with_a_dlc_over_8_has_8_bytes():
    assert frames_of(mf4([record(0, bytes(8), 15, 15)])) == ["1 6E0#" + "00" * 8]


def listed(mdf, data):
    after = 0
    for some in data[200:], data[:200]:
        blocks = [mdf.add("DV", [], some[:50]), mdf.add("DV", [], some[50:])]
        after = mdf.add("LD", [after, *blocks], struct.pack("<II16x", 0, 2))
    return after


@pytest.mark.parametrize("store", [listed, lambda mdf, data: mdf.add("DV", [], data)])
def test_the_data_blocks_of_version_4_2(store):
    records = [record(second) for second in range(5)]
    assert times_of(mf4(records, store=store)) == [0, 1, 2, 3, 4]
    apart = mf4(records, store=store, invalid_bits={"": 0})
    assert "save it as version 4.1" in decode_raw(apart, status=2)[2]


@pytest.mark.parametrize("rules, times", [({}, [0, 1, 2]),
                                          ({"t": (LINEAR, 5, 0.25)}, [5, 5.25, 5.5])])
def test_a_virtual_time_comes_from_the_records_number(rules, times):
    assert times_of(mf4([record(9)] * 3, rules, virtual_time=True)) == times


def asc(start, stamps):
    return (f"date {start}\nbase hex  timestamps absolute\n"
            + "".join(f"{stamp:.6f} 1 6E0 Rx d 2 05 78\n" for stamp in stamps)).encode()


def trc(days, stamps):
    return (f";$FILEVERSION=1.1\n;$STARTTIME={days:.10f}\n"
            + "".join(f"{i + 1}) {stamp * 1000:.1f} Rx 06E0 2 05 78\n"
                      for i, stamp in enumerate(stamps))).encode()


FIVE = [record(second) for second in range(5)]
TWO_LOGS = {
    "MF4": (mf4(FIVE, start_s=START_S), mf4(FIVE, start_s=START_S + 300), 304),
    "MF4, one with no start": (mf4(FIVE), mf4(FIVE, start_s=START_S), 9),
    "ASC": (asc("Tue Nov 14 11:58:00.000 am 2023", range(5)),
            asc("Die Nov 14 12:03:00 2023", range(5)), 304),
    "ASC, cut into files": (asc("Tue Nov 14 11:58:00 2023", range(5)),
                            asc("Tue Nov 14 11:58:05 2023", range(5, 10)), 9),
    "TRC": (trc(45244.5, range(5)), trc(45244.5 + 300 / 86400, range(5)), 304),
}


@pytest.mark.parametrize("name", TWO_LOGS)
def test_the_gap_between_two_logs_is_that_of_their_headers(name, tmp_path):
    first, second, seconds = TWO_LOGS[name]
    (tmp_path / "a").write_bytes(first)
    (tmp_path / "b").write_bytes(second)
    last = fanecu("replay", "a", "b", "--json", cwd=tmp_path).stdout.splitlines()[-1]
    assert json.loads(last)["summary"]["duration_s"] == pytest.approx(seconds, abs=1e-4)


def test_times_before_a_trigger_are_one_drive():
    frames = [Frame(500_000 * half, 1, 0x6E0, b"\x05\x78") for half in range(-3, 3)]
    for data in blf(frames), sorted_mf4(frames):
        assert times_of(data) == [0, 0.5, 1, 1.5, 2, 2.5]
    dated = bytearray(blf(frames))
    struct.pack_into("<8H", dated, 40, 2023, 11, 2, 14, 22, 13, 20, 0)
    assert times_of(bytes(dated))[0] == START_S - 1.5


@pytest.mark.parametrize("further", [b"", b"\xee" * 24], ids=["alone", "before further fields"])
def test_a_blf_frame_that_is_stored_short_is_filled_up(further):
    head = struct.pack("<BBBBIII19xB4x", 1, 14, 48, 0, 0x123, 0, 0x1000, 104 if further else 0)
    _, lines, warnings = decode_raw(blf_of_objects(blf_object(101, head + b"\x11" * 32 + further)))
    assert lines[0].endswith("123##0" + "11" * 32 + "00" * 16) and "filled up" in warnings


def capture(link_type, packets):
    return pcap([], link_type) + b"".join(
        struct.pack("<4I", *divmod(time_us, 10**6), len(data), len(data)) + data
        for time_us, data in packets)


def test_exported_pdus_read_as_in_wireshark():
    def pdu(dissector, order, frame):
        name = dissector.encode() + bytes(-len(dissector) % 4)
        return 0, (struct.pack(">HH4sHH", 20, 4, bytes(4), 12, len(name)) + name + bytes(4)
                   + packet(frame, COOKED, order)[16:])

    frames = [Frame(0, 1, 0x123, b"\1"), Frame(0, 1, 0x18FEF100, b"\2\3"),
              Frame(0, 1, 0x456, bytes(range(16)))]
    data = capture(252, [*map(pdu, ["can-hostendian", "can-bigendian", "canfd"], "<><", frames),
                         pdu("data", "<", frames[0])])
    _, lines, warnings = decode_raw(data)
    assert lines == [frame.text("can0") for frame in frames] and "1 of its packets" in warnings
    ids = subprocess.run(["tshark", "-r", "-", "-T", "fields", "-e", "can.id"], input=data,
                         check=True, capture_output=True).stdout.split()
    assert {0x123, 0x456} <= {int(text, 0) for text in ids}  # 4.0 lacks the big-endian name


@pytest.mark.parametrize("link_type", [COOKED, COOKED_2])
def test_a_frame_that_went_out_and_looped_back_counts_once(link_type):
    broadcast, outgoing, loopback = 1, 4, 5
    seen = [(0, outgoing, 1), (10, outgoing, 2), (20, broadcast, 3), (30, broadcast, 2),
            (40, loopback, 1), (50, broadcast, 1), (60, outgoing, 4), (2_000_000, broadcast, 4)]
    data = capture(link_type, [(time_us, packet(Frame(0, 1, 0x100, bytes([byte])), link_type, "<",
                                                direction)) for time_us, direction, byte in seen])
    assert [int(frame[-2:]) for frame in frames_of(data)] == [1, 2, 3, 1, 4, 4]


def swollen_block():
    data = bytearray(sorted_mf4([Frame(0, 1, 1, b"")], packed=True, inline_bytes=8,
                                deflate=lambda _: zlib.compress(bytes(10**8), 9)))
    struct.pack_into("<Q", data, data.rindex(b"##DZ") + 32, 10**8)
    return bytes(data)


@pytest.mark.parametrize("make", [
    lambda: gzip.compress(mf4(FIVE)) + gzip.compress(bytes(10**7)) * 1000, swollen_block],
    ids=["10 GB in gzip", "a block of 100 MB"])
def test_an_mf4_file_that_would_fill_tmpdir_is_refused(make, tmp_path):
    (tmp_path / "log").write_bytes(make())
    result = fanecu("decode", tmp_path / "log", "--raw", status=2,
                    env={**os.environ, "TMPDIR": str(tmp_path)},
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9 * 10**7,) * 2))
    assert "over the limit of 64 MiB and 100 times its size" in result.stderr
