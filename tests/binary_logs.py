"""Writes frames as BLF, pcap, pcapng and MF4, for the tests and benchmarks.

Run as a script, it writes the fuzzers' seeds. The MF4 writer follows ASAM's layout as CANedge and
asammdf use it; tests/corpus checks the reader against files of theirs.
"""
import struct
import sys
import zlib
from pathlib import Path
from typing import NamedTuple


class Frame(NamedTuple):
    time_us: int
    channel: int
    id: int  # over 7FF, it has 29 bits
    data: bytes  # over 8 bytes, it is CAN FD

    @property
    def flagged_id(self):
        return self.id | (self.id > 0x7FF) << 31

    def text(self, iface=None):
        seconds, micros = divmod(self.time_us, 10**6)
        return (f"({seconds:010}.{micros:06}) {iface or self.channel} "
                f"{self.id:0{8 if self.id > 0x7FF else 3}X}{'##0' if len(self.data) > 8 else '#'}"
                f"{self.data.hex().upper()}")


def some_frames(count):
    lengths = [2, 8, 0, 12, 8, 64, 5]
    return [Frame(250_000 + 700 * i, 1 + i % 3 // 2, 0x18FEEE00 + i % 7 if i % 5 == 4 else i % 2000,
                  bytes((i + 7 * j) % 256 for j in range(lengths[i % 7]))) for i in range(count)]


def pieces(data, size):
    return [data[at:at + size] for at in range(0, len(data), size)]


def blf_object(kind, body, time_us=0):
    size = 32 + len(body)
    return struct.pack("<4sHHIIIHHq", b"LOBJ", 32, 1, size, kind, 2, 0, 0,
                       time_us * 1000) + body + bytes(size % 4)


def blf_frame(frame):
    if len(frame.data) <= 8:
        return blf_object(1, struct.pack("<HBBI8s", frame.channel, 0, len(frame.data),
                                         frame.flagged_id, frame.data), frame.time_us)
    return blf_object(101, struct.pack("<BBBBIII24x", frame.channel, 0, len(frame.data), 0,
                                       frame.flagged_id, 0, 0x1000) + frame.data, frame.time_us)


def blf_of_objects(objects, packed=True, container_bytes=128 * 1024):
    containers = []
    for plain in pieces(objects, container_bytes):
        body = zlib.compress(plain) if packed else plain
        containers.append(struct.pack("<4sHHIIH6xI4x", b"LOBJ", 16, 1, 32 + len(body), 10,
                                      2 * packed, len(plain)) + body + bytes(len(body) % 4))
    rest = b"".join(containers)
    return struct.pack("<4sI8xQ120x", b"LOGG", 144, 144 + len(rest)) + rest


def blf(frames, **options):
    return blf_of_objects(b"".join(map(blf_frame, frames)), **options)


SOCKETCAN, COOKED, COOKED_2, ETHERNET = 227, 113, 276, 1


def packet(frame, link_type, order, direction=0):
    room = 64 if len(frame.data) > 8 else 8
    rest = struct.pack(f"B3x{room}s", len(frame.data), frame.data)
    if link_type == SOCKETCAN:
        return struct.pack(">I", frame.flagged_id) + rest
    protocol = 0x0D if room == 64 else 0x0C
    header = (struct.pack(">HHH8xH", direction, 280, 0, protocol) if link_type == COOKED
              else struct.pack(">H2xIHB9x", protocol, frame.channel, 280, direction))
    return header + struct.pack(order + "I", frame.flagged_id) + rest


def pcap(frames, link_type=SOCKETCAN, order="<"):
    records = [struct.pack(order + "IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, link_type)]
    for frame in frames:
        data = packet(frame, link_type, order)
        records.append(struct.pack(order + "IIII", *divmod(frame.time_us, 10**6), len(data),
                                   len(data)) + data)
    return b"".join(records)


def pcapng_block(kind, body, order="<"):
    size = struct.pack(order + "I", 12 + len(body) + -len(body) % 4)
    return struct.pack(order + "I", kind) + size + body + bytes(-len(body) % 4) + size


def packet_block(iface, time_us, data, order="<"):
    return pcapng_block(6, struct.pack(order + "5I", iface, *divmod(time_us, 2**32), len(data),
                                       len(data)) + data, order)


def pcapng(frames, link_types=(SOCKETCAN, COOKED), order="<"):
    """Interface 0 is Ethernet, with one packet. The others are named for the channels."""
    types = [ETHERNET, *link_types]
    return b"".join([
        pcapng_block(0x0A0D0D0A, struct.pack(order + "IHHq", 0x1A2B3C4D, 1, 0, -1), order),
        *(pcapng_block(1, struct.pack(order + "HHIHH4s4x", kind, 0, 1000 + i, 2, 1,
                                      str(i).encode()), order) for i, kind in enumerate(types)),
        packet_block(0, 0, bytes(60), order),
        *(packet_block(frame.channel, frame.time_us, packet(frame, types[frame.channel], order),
                       order) for frame in frames)])


class Mdf:
    def __init__(self, unfinalised, deflate=zlib.compress):
        self.deflate = deflate
        self.bytes = bytearray(struct.pack("<8s8s12xH30xH2x", b"UnFinMF " if unfinalised else
                                           b"MDF     ", b"4.11    ", 411, 5 * unfinalised))
        self.header = self.add("HD", [0] * 6, bytes(32))

    def add(self, kind, links=(), fields=b""):
        self.bytes += bytes(-len(self.bytes) % 8)
        address = len(self.bytes)
        self.bytes += struct.pack(f"<4s4xQQ{len(links)}Q", b"##" + kind.encode(),
                                  24 + 8 * len(links) + len(fields), len(links), *links) + fields
        return address

    def link(self, block, index, target):
        struct.pack_into("<Q", self.bytes, block + 24 + 8 * index, target)

    def channel(self, name, byte, bits, after=0, bit=0, kind=0, data_type=0, members=0, scale=0,
                invalid_bit=None):
        text = self.add("TX", fields=name.encode() + b"\0")
        return self.add("CN", [after, members, text, 0, scale, 0, 0, 0],
                        struct.pack("<4B4I52x", kind, kind in (2, 3), data_type, bit, byte, bits,
                                    0 if invalid_bit is None else 2, invalid_bit or 0))

    def frame_group(self, record_id, after, inline_bytes):
        """Returns the group, and its DataBytes channel, which holds offsets unless it is inline."""
        data_bytes = inline_bytes or 8
        last = data = self.channel("CAN_DataFrame.DataBytes", 14, 8 * data_bytes,
                                   kind=not inline_bytes, data_type=10)
        for name, byte, bit, bits in [("DataLength", 13, 1, 7), ("EDL", 13, 0, 1), ("ID", 8, 3, 29),
                                      ("IDE", 8, 0, 1), ("BusChannel", 12, 0, 8)]:
            last = self.channel(f"CAN_DataFrame.{name}", byte, bits, last, bit)
        whole = self.channel("CAN_DataFrame", 8, 8 * (6 + data_bytes), data_type=10, members=last)
        scale = self.add("CC", [0] * 4, struct.pack("<B5xH16xdd", 1, 2, 0, 1e-9))
        time = self.channel("Timestamp", 0, 64, whole, kind=2, data_type=4, scale=scale)
        return self.add("CG", [after, time, 0, 0, 0, 0],
                        struct.pack("<QQH6xII", record_id, 0, 6, 14 + data_bytes, 0)), data

    def data(self, kind, data, block_bytes, packed, columns=0):
        blocks = []
        for plain in pieces(data, block_bytes):
            whole = len(plain) // columns * columns if columns else 0
            turned = b"".join(plain[i:whole:columns] for i in range(columns)) + plain[whole:]
            body = self.deflate(turned) if packed else b""
            fields = struct.pack("<2sBxIQQ", kind.encode(), columns > 0, columns, len(plain),
                                 len(body))
            blocks.append(self.add("DZ", [], fields + body) if packed
                          else self.add(kind, [], plain))
        if len(blocks) <= 1:
            return sum(blocks)
        after = 0
        for listed in reversed(pieces(blocks, 3)):
            after = self.add("DL", [after, *listed], struct.pack("<B3xIQ", 1, len(listed),
                                                                 block_bytes))
        return self.add("HL", [after], bytes(8)) if packed else after


def mf4_records(frames, inline_bytes=0):
    """Yields each frame's record, and its variable data."""
    offset = 0
    for frame in frames:
        size = len(frame.data)
        yield (struct.pack("<dIBB", frame.time_us * 1000, frame.id << 3 | (frame.id > 0x7FF),
                           frame.channel, size << 1 | (size > 8))
               + (frame.data.ljust(inline_bytes, b"\0") if inline_bytes
                  else struct.pack("<Q", offset)),
               b"" if inline_bytes else struct.pack("<I", size) + frame.data)
        offset += 4 + size


def by_channel(frames):
    return [[frame for frame in frames if frame.channel == channel]
            for channel in sorted({frame.channel for frame in frames})]


def sorted_mf4(frames, packed=False, block_bytes=4 * 1024 * 1024, inline_bytes=0, **options):
    """A data group for each channel."""
    mdf = Mdf(unfinalised=False, **options)
    after = 0
    for some in by_channel(frames):
        records, payloads = map(b"".join, zip(*mf4_records(some, inline_bytes)))
        group, data_bytes = mdf.frame_group(0, 0, inline_bytes)
        after = mdf.add("DG", [after, group, 0, 0], bytes(8))
        mdf.link(data_bytes, 5, mdf.data("SD", payloads, block_bytes, packed))
        mdf.link(after, 2, mdf.data("DT", records, block_bytes, packed, len(records) // len(some)))
    mdf.link(mdf.header, 0, after)
    return bytes(mdf.bytes)


def unfinalised_mf4(frames, inline_bytes=0, id_bytes=1):
    """One data group, in which the channels take turns of 50 frames, as in a logger's buffers. As a
    logger does, it also declares a group that it never uses."""
    mdf = Mdf(unfinalised=True)
    after, _ = mdf.frame_group(0x7F, 0, 8)
    turns = []
    for index, some in enumerate(by_channel(frames)):
        ids = [(2 * index + n) << 8 * (id_bytes - 1) for n in (1, 2)]
        frame_id, payload_id = (id.to_bytes(id_bytes, "little") for id in ids)
        variable = mdf.add("CG", [after, 0, 0, 0, 0, 0], struct.pack("<QQH14x", ids[1], 0, 1))
        after, data_bytes = mdf.frame_group(ids[0], variable, inline_bytes)
        mdf.link(data_bytes, 5, variable)
        records = [frame_id + record + (payload and payload_id + payload)
                   for record, payload in mf4_records(some, inline_bytes)]
        turns += enumerate(map(b"".join, pieces(records, 50)))
    data_group = mdf.add("DG", [0, after, 0, 0], bytes([id_bytes]) + bytes(7))
    mdf.link(mdf.header, 0, data_group)
    mdf.link(data_group, 2, mdf.add("DT"))
    return bytes(mdf.bytes) + b"".join(turn for _, turn in sorted(turns, key=lambda turn: turn[0]))


if __name__ == "__main__":
    few = some_frames(7)
    for name, content in {
            "packed.blf": blf(few), "plain.blf": blf(few, packed=False, container_bytes=150),
            "cooked.pcap": pcap(few, COOKED_2), "mixed.pcapng": pcapng(few),
            "unfinalised.mf4": unfinalised_mf4(few[:5]),
            "listed.mf4": sorted_mf4(few[:2], block_bytes=12, inline_bytes=8),
            "packed.mf4": sorted_mf4(few[:2], packed=True, block_bytes=30)}.items():
        (Path(sys.argv[1]) / name).write_bytes(content)
