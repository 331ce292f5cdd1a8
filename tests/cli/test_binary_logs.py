"""BLF, MF4, pcap and pcapng: whole, piped, cut off, and with sizes and links that lie."""
import gzip
import os
import select
import struct
import subprocess

import can
import pytest

from binary_logs import (COOKED, COOKED_2, SOCKETCAN, Frame, blf, blf_frame, blf_object,
                         blf_of_objects, packet, packet_block, pcap, pcapng, pcapng_block,
                         some_frames, sorted_mf4, unfinalised_mf4)
from harness import FANECU, fanecu
from logs import coolant, decode_raw

FRAMES = some_frames(6000)
FEW = FRAMES[:40]

WRITERS = {
    "BLF": blf,
    "BLF, stored": lambda frames: blf(frames, packed=False, container_bytes=1001),
    "BLF, one large container": lambda frames: blf(frames, container_bytes=10**7),
    "BLF, no container": lambda frames: blf([]) + b"".join(map(blf_frame, frames)),
    "pcap": pcap,
    "pcap, cooked, big-endian": lambda frames: pcap(frames, COOKED, ">"),
    "pcap, cooked 2": lambda frames: pcap(frames, COOKED_2),
    "pcapng": pcapng,
    "pcapng, big-endian": lambda frames: pcapng(frames, order=">"),
    "pcapng, two sections": lambda frames: pcapng(frames[:9]) + pcapng(frames[9:], (COOKED,) * 2),
    "MF4, unfinalised": unfinalised_mf4,
    "MF4, unfinalised, inline": lambda frames: unfinalised_mf4(frames, inline_bytes=64),
    "MF4, unfinalised, IDs of 2 bytes": lambda frames: unfinalised_mf4(frames, id_bytes=2),
    "MF4, unfinalised, IDs of 8 bytes": lambda frames: unfinalised_mf4(frames, id_bytes=8),
    "MF4, sorted": sorted_mf4,
    "MF4, in lists": lambda frames: sorted_mf4(frames, block_bytes=9001),
    "MF4, inline": lambda frames: sorted_mf4(frames, inline_bytes=64),
    "MF4, compressed": lambda frames: sorted_mf4(frames, packed=True, block_bytes=50_001),
}


def expected(name, frames):
    one_iface = name in ("pcap", "pcap, cooked, big-endian")
    return [frame.text("can0" if one_iface else None) for frame in frames]


def raw(data, *options, **more):
    return decode_raw(data, *options, **more)[1:]


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_a_pipe_and_gzip_give_every_frame_in_order(name, tmp_path):
    data = WRITERS[name](FRAMES)
    (tmp_path / "log").write_bytes(data)
    from_file = fanecu("decode", tmp_path / "log", "--raw", "--strict").stdout.splitlines()
    assert from_file == expected(name, FRAMES)
    assert raw(data)[0] == raw(gzip.compress(data, 1))[0] == from_file


@pytest.mark.parametrize("name", ["BLF", "BLF, stored", "pcap", "pcapng", "MF4, unfinalised"])
@pytest.mark.parametrize("lost_bytes", [9, 30, 1234, 20_002])  # each inside a record
def test_a_cut_off_file_gives_its_whole_frames_and_a_warning(name, lost_bytes):
    data = WRITERS[name](FRAMES)[:-lost_bytes]
    lines, warnings = raw(data)
    assert set(lines) < set(expected(name, FRAMES)) and lines == sorted(set(lines))
    assert len(lines) >= len(FRAMES) - 1 - lost_bytes // (4 if name == "BLF" else 26)
    assert "the file is cut off" in warnings
    raw(data, "--strict", status=2)


@pytest.mark.parametrize("name", ["BLF", "pcap", "pcapng", "MF4, unfinalised"])
@pytest.mark.parametrize("count", [9, 4096])
def test_zeroes_after_a_power_loss_end_the_file(name, count):
    lines, warnings = raw(WRITERS[name](FEW) + bytes(count))
    assert lines == expected(name, FEW) and warnings.count("the file is cut off") == 1


def test_a_blf_file_that_is_cut_between_two_containers_is_noticed():
    data = blf(FRAMES[:2], container_bytes=48)
    lines, warnings = raw(data[:data.rindex(b"LOBJ\x10")])
    assert lines == [FRAMES[0].text()] and "cut off" in warnings


def test_blf_objects_that_are_no_frames_are_passed_over_however_long():
    objects = blf_frame(FEW[0]) + blf_object(65, bytes(1_000_001)) + blf_frame(FEW[1])
    assert raw(blf_of_objects(objects)) == ([FEW[0].text(), FEW[1].text()], "")


def test_every_kind_of_frame_that_python_can_writes_to_blf(tmp_path):
    with can.BLFWriter(str(tmp_path / "log")) as writer:
        for options in ({"data": b"\1\2"}, {"is_remote_frame": True, "dlc": 3},
                        {"is_error_frame": True},
                        {"data": bytes(12), "is_fd": True, "bitrate_switch": True}):
            writer(can.Message(1700000000.25, 0x123, False, channel=1, **options))
    assert [text.split()[1:] for text in raw((tmp_path / "log").read_bytes())[0]] == [
        ["2", "123#0102"], ["2", "123#R3"], ["2", "20000080#" + "00" * 8],
        ["2", "123##1" + "00" * 12]]


@pytest.mark.parametrize("kind", ["pcapng", "nsecpcap"])
def test_what_wireshark_saves_is_read(kind):
    saved = subprocess.run(["editcap", "-F", kind, "-", "-"], input=pcap(FEW), check=True,
                           capture_output=True).stdout
    assert raw(saved) == (expected("pcap", FEW), "")


def test_packets_of_other_networks_are_counted():
    assert "1 of its packets are not CAN" in raw(pcapng(FEW))[1]
    assert "it holds no CAN frame" in raw(pcapng([]), status=2)[1]


OTHER_BLOCKS = {
    "a packet longer than a buffer": packet_block(0, 0, bytes(200_000)),
    "an unknown block longer than a buffer": pcapng_block(0xBAD, bytes(200_000)),
    "the shortest simple packets": pcapng_block(3, struct.pack("<I", 1) + bytes(1)) * 9000,
    "an obsolete packet": pcapng_block(2, struct.pack("<HH4I", 0, 7, 0, 0, 60, 60) + bytes(60)),
    "empty blocks": pcapng_block(0xBAD, b"") * 9000,
    "new sections": pcapng([]) * 500,
}


@pytest.mark.parametrize("name", OTHER_BLOCKS)
def test_pcapng_frames_keep_their_interface_past_other_blocks(name):
    rest = pcapng(FEW[20:])[len(pcapng([])):]
    assert raw(pcapng(FEW[:20]) + OTHER_BLOCKS[name] + rest)[0] == expected("pcapng", FEW)


def test_a_pcapng_interface_may_come_late():
    late = pcapng_block(1, struct.pack("<HHI", SOCKETCAN, 0, 0))
    data = pcapng(FEW[:1]) + late + packet_block(3, FEW[1].time_us, packet(FEW[1], SOCKETCAN, "<"))
    assert raw(data)[0] == [FEW[0].text(), FEW[1].text("can3")]


@pytest.mark.parametrize("name", ["pcap", "pcapng"])
def test_a_piped_capture_gives_each_frame_before_the_next_is_whole(name):
    data = WRITERS[name](FEW)
    with subprocess.Popen([FANECU, "decode", "-", "--raw"], bufsize=0, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        sent = 0
        for count, text in enumerate(expected(name, FEW), 1):
            end = len(WRITERS[name](FEW[:count])) + count % 20
            process.stdin.write(data[sent:end])
            sent = end
            assert select.select([process.stdout], [], [], 60)[0]
            assert process.stdout.readline().decode() == text + "\n"


@pytest.mark.parametrize("write", [blf, pcapng, sorted_mf4])
def test_one_channel_can_be_replayed(write):
    frames = [Frame(100_000 * i, 1 + i % 2, 0x6E0, bytes.fromhex(coolant(90 + i % 2 * 20)[4:]))
              for i in range(20)]
    result = fanecu("replay", "-", "--iface", "2", "--json", input=write(frames), text=False)
    assert b'"min": 110' in result.stdout


def test_a_frame_with_a_flaw_is_skipped_by_its_number():
    data = bytearray(pcap(FEW[:3]))
    data[24 + 32 + 16 + 4] = 9
    lines, warnings = raw(bytes(data))
    assert len(lines) == 2 and ":2: frame skipped: it has fewer data bytes" in warnings


def changed(data, mark, offset, layout, value):
    """Overwrites a number at that offset from the last mark. A value of None links to the mark."""
    at = data.rindex(mark)
    result = bytearray(data)
    struct.pack_into(layout, result, at + offset, at if value is None else value)
    return bytes(result)


LIES = {
    "impossible size": changed(blf(FEW), b"LOGG", 4, "<I", 2**32 - 1),
    "limit of 256 MiB": changed(blf(FEW), b"LOBJ\x10", 8, "<I", 2**32 - 1),
    "too short": changed(blf(FEW, packed=False), b"LOBJ", 8, "<I", 0),
    "no object starts": changed(blf(FEW, packed=False), b"LOBJ", 0, "<I", 7),
    "unknown way": changed(blf(FEW), b"LOBJ\x10", 16, "<H", 5),
    "BLF file is damaged": changed(blf(FEW), b"LOBJ\x10", 99, "<I", 0),
    "capture cannot be read": changed(pcap(FEW), b"\xd4\xc3", 32, "<I", 2**31),
    "limit of 1024": pcapng([], [COOKED] * 1024),
    "MDF 3.30": sorted_mf4(FEW).replace(b"4.11", b"3.30"),
    "no CAN_DataFrame": sorted_mf4(FEW).replace(b"CAN_", b"LIN_"),
    "lack a time, ID": sorted_mf4(FEW).replace(b"Frame.ID\0", b"Frame.XY\0"),
    "description is linked in a loop": changed(sorted_mf4(FEW), b"##CN", 24, "<Q", None),
    "groups are linked in a loop": changed(sorted_mf4(FEW), b"##CG", 24, "<Q", None),
    "blocks overlap": changed(sorted_mf4(FEW, block_bytes=99), b"##DL", 24, "<Q", None),
    "past the end": changed(sorted_mf4(FEW), b"##HD", 24, "<Q", 2**63),
    "too short for its links": changed(sorted_mf4(FEW), b"##CG", 16, "<Q", 2**61),
    "outside its record": changed(sorted_mf4(FEW), b"##CN", 92, "<I", 2**32 - 1),
    "limit of 16384": changed(sorted_mf4(FEW), b"##CG", 96, "<I", 2**32 - 1),
    "limit of 1 GiB": changed(sorted_mf4(FEW, packed=True), b"##DZ", 32, "<Q", 2**40),
    "limit of 64": sorted_mf4([Frame(0, channel, 1, b"") for channel in range(65)]),
}


@pytest.mark.parametrize("cause", LIES)
def test_a_size_or_link_that_lies_is_refused(cause):
    message = raw(LIES[cause], status=2)[1]
    assert cause in message and message.startswith("fanecu: standard input: ")


def test_piped_mf4_leaves_no_temporary_file_and_says_when_it_cannot_make_one(tmp_path):
    data = sorted_mf4(FEW, packed=True)
    raw(data, env={**os.environ, "TMPDIR": str(tmp_path)})
    assert not list(tmp_path.iterdir())
    assert "set TMPDIR" in raw(data, status=3, env={**os.environ, "TMPDIR": f"{tmp_path}/no"})[1]
