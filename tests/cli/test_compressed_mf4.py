"""MF4's DZ blocks: every way to deflate and transpose them, damaged, and cut off."""
import random
import re
import struct
import zlib

import pytest

from binary_logs import Frame, some_frames, sorted_mf4
from logs import decode_raw

FRAMES = some_frames(20_000)


def texts(frames):
    return [frame.text() for frame in frames]


def deflater(flush=zlib.Z_NO_FLUSH, **options):
    def deflate(data):
        stream = zlib.compressobj(**options)
        return b"".join(stream.compress(data[at:at + 999]) + stream.flush(flush)
                        for at in range(0, len(data), 999)) + stream.flush()
    return deflate


DEFLATERS = {
    "stored": deflater(level=0),
    "fastest": deflater(level=1),
    "best": deflater(level=9),
    "fixed codes": deflater(strategy=zlib.Z_FIXED),
    "no matches": deflater(strategy=zlib.Z_HUFFMAN_ONLY),
    "small window": deflater(wbits=9, memLevel=1),
    "flushed": deflater(flush=zlib.Z_SYNC_FLUSH),
    "padded": lambda data: zlib.compress(data) + bytes(7),
}


@pytest.mark.parametrize("name", DEFLATERS)
def test_any_deflate_stream_is_read(name):
    assert decode_raw(sorted_mf4(FRAMES, packed=True, deflate=DEFLATERS[name]))[1] == texts(FRAMES)


@pytest.mark.parametrize("inline_bytes", [*range(1, 12), 64, 4082])
@pytest.mark.parametrize("block_bytes", [8191, 4 * 1024 * 1024])
def test_records_of_any_length_are_transposed_back(inline_bytes, block_bytes):
    chance = random.Random(inline_bytes)
    frames = [Frame(700 * i, 1, i % 2000, chance.randbytes(min(inline_bytes, 8)))
              for i in range(300_000 // (14 + inline_bytes))]
    data = sorted_mf4(frames, packed=True, block_bytes=block_bytes, inline_bytes=inline_bytes)
    assert decode_raw(data)[1] == texts(frames)


def test_a_changed_bit_never_gives_a_wrong_frame():
    frames = FRAMES[:24:3]
    data = sorted_mf4(frames, packed=True)
    places = [block.start() + 48 + at for block in re.finditer(b"##DZ", data)
              for at in range(struct.unpack_from("<Q", data, block.start() + 40)[0])]
    assert len(places) > 100
    for at in places:
        damaged = bytearray(data)
        damaged[at] ^= 1 << at % 8
        status, lines, message = decode_raw(bytes(damaged), status=None)
        assert (status, lines) in [(0, texts(frames)), (2, [])]
        assert status == 0 or "packed data is damaged" in message


def test_a_cut_off_block_gives_the_frames_of_the_blocks_before_it():
    frames = [frame for frame in FRAMES if frame.channel == 1][:300]
    data = bytearray(sorted_mf4(frames, packed=True, block_bytes=100 * 22))
    last = data.rindex(b"##DZ")
    data += bytes(-len(data) % 8)
    struct.pack_into("<Q", data, data.rindex(b"##DL") + 48, len(data))  # its third link to data
    _, lines, warnings = decode_raw(bytes(data + data[last:last + 200]))
    assert lines == texts(frames[:200]) and "the file is cut off" in warnings


def test_a_block_is_not_unpacked_past_its_stated_size():
    data = sorted_mf4(FRAMES[:1], packed=True, deflate=lambda _: zlib.compress(bytes(50_000_000)))
    assert "packed data is damaged" in decode_raw(data, status=2)[2]
