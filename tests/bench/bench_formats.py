"""The other log formats and decode, beside can-utils, zlib and a candump log"""
import os
import re
import struct
import time
import zlib
from pathlib import Path

import binary_logs
from bench_replay import replay, write_log
from harness import FANECU
from measure import Cost, Figure, cost_of, least_cpu_s, peak_memory_mb

FRAMES = 1_000_000
ROUNDS = 21  # with fewer, the ratios that are near their target vary by a tenth
MEMORY_MAX_MB = 10
FIRST_INPUT_ID = 0x6E0
OF_CANDUMP_MAX = {"MF4, compressed": None, "table": None, "pcap": 1.8, "pcapng": 1.9,
                  "pcapng, 2 buses": 1.9}


def frames_of(log):
    rows = (line.replace("#", " ").split() for line in log.read_text().splitlines())
    return [binary_logs.Frame(int(stamp[1:-1].replace(".", "")) % (1700000000 * 10**6), 1,
                              int(id, 16), bytes.fromhex(data)) for stamp, _, id, data in rows]


def on_two_buses(frames):
    return [frame._replace(channel=1 + frame.id % 2) if frame.id < FIRST_INPUT_ID else frame
            for frame in frames]


def asc(frames):
    """As CANalyzer lays it out."""
    return ("date Fri Dec 25 12:00:00 2026\nbase hex  timestamps absolute\n"
            "no internal events logged\n" + "".join(
                f"{frame.time_us / 1e6:11.6f} 1  {frame.id:<15X} Rx   d {len(frame.data)} "
                f"{frame.data.hex(' ').upper()}\n" for frame in frames)).encode()


def table(frames):
    return ("Time (s),CoolantTemp (degC)\n" + "".join(
        f"{frame.time_us / 1e6:.6f},{90 + frame.time_us // 10**6 % 30}\n"
        for frame in frames)).encode()


WRITERS = {
    "ASC": asc,
    "BLF": binary_logs.blf,
    "MF4, sorted": lambda frames: binary_logs.sorted_mf4(frames, inline_bytes=8),
    "MF4, unfinalised": binary_logs.unfinalised_mf4,
    "MF4, unfinalised, 2 buses": lambda frames: binary_logs.unfinalised_mf4(on_two_buses(frames),
                                                                            inline_bytes=8),
    "MF4, compressed": lambda frames: binary_logs.sorted_mf4(frames, packed=True),
    "pcap": binary_logs.pcap,
    "pcapng": binary_logs.pcapng,
    "pcapng, 2 buses": lambda frames: binary_logs.pcapng(on_two_buses(frames),
                                                         [binary_logs.SOCKETCAN] * 2),
    "table": table,
}


def blf_containers(blf):
    at = 144
    while at < len(blf):
        size, = struct.unpack_from("<I", blf, at + 8)
        yield blf[at + 32:at + size]
        at += size + size % 4


def mf4_packed_blocks(mf4):
    for block in re.finditer(rb"##DZ\0{4}", mf4):
        size, = struct.unpack_from("<Q", mf4, block.end())
        yield mf4[block.start() + 48:block.start() + size]


def cost_of_inflating(streams):
    """Only the calls of zlib count, on bytes that are already in memory."""
    started = time.process_time()
    for stream in streams:
        zlib.decompress(stream, bufsize=128 * 1024)
    return Cost(time.process_time() - started, 0)


def decode_figure(drive, dbc):
    decode_s, log2long_s = least_cpu_s(
        lambda: cost_of([FANECU, "decode", "--json", "--dbc", dbc, drive]),
        lambda: cost_of(["log2long"], stdin=drive), rounds=30)
    return Figure("decode --json of the Mustang's drive, of log2long's time", decode_s / log2long_s,
                  at_most=2)


def real_drive_figures():
    corpus = Path(os.environ.get("FANECU_CORPUS", "/nonexistent"))
    drive = corpus / "vehicles/mustang/drive.log"
    if not drive.exists():
        print("  The real drive is left out: FANECU_CORPUS names no folder")
        return
    yield decode_figure(drive, corpus / "dbc/opendbc/ford_lincoln_base_pt.dbc")


def speed_figures(name, log, candump):
    def ratio(peer):
        ours_s, peer_s = least_cpu_s(lambda: cost_of(replay(log)), peer, rounds=ROUNDS)
        return ours_s / peer_s

    if name == "ASC":
        yield Figure("ASC: asc2log takes, of replay's CPU time",
                     1 / ratio(lambda: cost_of(["asc2log"], stdin=log)), at_least=12)
    elif name != "BLF":
        yield Figure(f"{name}: replay, of the candump log's",
                     ratio(lambda: cost_of(replay(candump))),
                     at_most=OF_CANDUMP_MAX.get(name, 2))
    if name in ("BLF", "MF4, compressed"):
        streams = list((blf_containers if name == "BLF" else mf4_packed_blocks)(log.read_bytes()))
        yield Figure(f"{name}: replay, of inflating it",
                     ratio(lambda: cost_of_inflating(streams)), at_most=2)


def run(scratch):
    yield from real_drive_figures()
    candump = write_log(scratch / "full.log", FRAMES)
    frames = frames_of(candump)
    full, tenth = scratch / "full", scratch / "tenth"
    for name, write in WRITERS.items():
        full.write_bytes(write(frames))
        tenth.write_bytes(write(frames[:FRAMES // 10]))
        yield from speed_figures(name, full, candump)
        memory_mb = peak_memory_mb(replay(full))
        yield Figure(f"{name}: peak memory", memory_mb, "MB", at_most=MEMORY_MAX_MB)
        yield Figure(f"{name}: of that for a tenth of the log",
                     memory_mb / peak_memory_mb(replay(tenth)))
