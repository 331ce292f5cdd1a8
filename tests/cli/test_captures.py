"""pcap and pcapng beyond the usual: each interface's clock, byte orders, and lengths that lie."""
import struct
import subprocess

import pytest

from binary_logs import (COOKED, SOCKETCAN, Frame, packet, packet_block, pcap, pcapng, pcapng_block,
                         some_frames)
from logs import decode_raw

FRAMES = some_frames(9)
PACKET = packet(Frame(0, 1, 0x123, b"\x01"), SOCKETCAN, "<")


def option(code, value, order="<"):
    return struct.pack(order + "HH", code, len(value)) + value + bytes(-len(value) % 4)


def section(options=b"", order="<"):
    """With one interface."""
    return (pcapng_block(0x0A0D0D0A, struct.pack(order + "IHHq", 0x1A2B3C4D, 1, 0, -1), order)
            + pcapng_block(1, struct.pack(order + "HHI", SOCKETCAN, 0, 0) + options, order))


def times_by_tshark(data):
    return subprocess.run(["tshark", "-r", "-", "-T", "fields", "-e", "frame.time_epoch"],
                          input=data, check=True, capture_output=True).stdout.decode().split()


def test_each_interface_has_its_own_clock_as_in_wireshark():
    clocks = [(0, 1, 0), (3, 10**3, 0), (9, 10**9, 0), (0x8A, 2**10, 0), (0x9E, 2**30, 0),
              (6, 10**6, 3600), (9, 10**9, 86_400)]
    data = b"".join(
        section(option(9, bytes([resolution])) + option(14, struct.pack("<q", offset_s)))
        + packet_block(0, 1_700_000_000 * ticks_per_s + ticks_per_s * 5 // 8, PACKET)
        for resolution, ticks_per_s, offset_s in clocks)
    times = [line[1:line.index(")")] + "000" for line in decode_raw(data)[1]]
    assert times == times_by_tshark(data) and times[-1] == "1700086400.625000000"


def test_sections_may_differ_in_byte_order():
    data = pcapng(FRAMES[:4], order=">") + pcapng(FRAMES[4:])
    assert decode_raw(data)[1] == [frame.text() for frame in FRAMES]


def test_nanoseconds_in_a_big_endian_pcap():
    data = b"\xa1\xb2\x3c\x4d" + pcap([Frame(7_999_999, 1, 0x123, b"")], COOKED, ">")[4:]
    assert decode_raw(data)[1] == ["(0000000007.000999) can0 123#"]


@pytest.mark.parametrize("size", [65_504, 65_508, 98_276, 300_000])
def test_a_block_of_any_length_is_passed_over_and_may_be_cut_off(size):
    data = section() + packet_block(0, 1, PACKET) + pcapng_block(0xBAD, bytes(size + 20))
    _, lines, warnings = decode_raw(data + packet_block(0, 2, PACKET))
    assert len(lines) == 2 and warnings == ""
    _, lines, warnings = decode_raw(data[:-4])
    assert len(lines) == 1 and "cut off" in warnings


def test_zeroes_that_begin_inside_a_block_end_the_file():
    data = section() + packet_block(0, 1, PACKET) + packet_block(0, 2, PACKET)[:-14] + bytes(99)
    _, lines, warnings = decode_raw(data)
    assert lines == ["(0000000000.000001) can0 123#01"] and "cut off" in warnings


def test_a_time_out_of_range_skips_its_frame():
    _, lines, warnings = decode_raw(section() + packet_block(0, 2**64 - 1, PACKET)
                                    + packet_block(0, 1, PACKET))
    assert len(lines) == 1 and ":1: frame skipped: its time is out of range" in warnings


BLOCK = packet_block(0, 1, PACKET)
LIES = {
    "cut off in its header": pcap([])[:20],
    "pcap's version 2": pcap([]).replace(b"\2\0\4\0", b"\3\0\0\0"),
    "pcapng's version 1": section().replace(b"\x1a\1\0", b"\x1a\2\0"),
    "impossible length, or": section() + pcapng_block(6, bytes(16)),
    "over 16 MiB": section() + struct.pack("<III", 6, 2**31, 0),
    "does not end with its length": section() + BLOCK[:-4] + b"\4\0\0\0",
    "longer than its block": section() + BLOCK[:20] + b"\x11" + BLOCK[21:],
    "does not describe": section() + packet_block(1, 1, PACKET),
    "option has an impossible length": section(struct.pack("<HH", 2, 5) + b"can0"),
    "impossible resolution": section(option(9, bytes([20]))),
    "limit of 64 KiB": section(option(1, bytes(40_000)) * 2),
}


@pytest.mark.parametrize("cause", LIES)
def test_what_cannot_be_true_is_refused(cause):
    assert cause in decode_raw(LIES[cause], status=2)[2]
