"""A log of 2 million frames, beside can-utils, wc and python-can"""
import math
import random
import sys

from harness import FANECU, ROOT
from measure import Figure, cost_of, least_cpu_s, peak_memory_mb

FRAMES = 2_000_000
PYTHON_FRAMES = 100_000  # it would take minutes over the whole log
IDS = 40
FRAME_GAP_US = 500

# What a user would write to get at the same signals. It runs no fan logic.
PYTHON_PEER = """
import sys, can, canmatrix.formats
messages = {frame.arbitration_id.id: frame for frame in canmatrix.formats.loadp_flat(sys.argv[1])}
for frame in can.CanutilsLogReader(sys.argv[2]):
    if frame.arbitration_id in messages:
        decoded = messages[frame.arbitration_id].decode(frame.data)
        values = [signal.phys_value for signal in decoded.values()]
"""


def input_frames(seconds):
    """The first four messages of fanecu.dbc, in a drive that keeps the fan cycling."""
    coolant_degc = 100 + 10 * math.sin(seconds / 20)
    speed_kmh = 50 + 50 * math.sin(seconds / 31)
    pressure_kpa = 1400 + 400 * math.sin(seconds / 13)
    return [f"6E0#{round((coolant_degc + 50) * 10):04X}", f"6E1#{int(seconds // 90 % 2):02X}",
            f"6E2#{round(speed_kmh * 10):04X}", f"6E3#{round(pressure_kpa):04X}"]


def write_log(path, frames):
    """Each ID comes once in every round, in a random order. The other IDs carry 8 random bytes."""
    chance = random.Random(1)
    other_ids = chance.sample(range(0x600), IDS - len(input_frames(0)))
    with open(path, "w") as log:
        for first in range(0, frames, IDS):
            texts = input_frames(first * FRAME_GAP_US / 1e6)
            texts += [f"{id:03X}#{chance.getrandbits(64):016X}" for id in other_ids]
            chance.shuffle(texts)
            for index, text in enumerate(texts, first):
                seconds, micros = divmod(index * FRAME_GAP_US + chance.getrandbits(8), 10**6)
                log.write(f"({1700000000 + seconds}.{micros:06}) can0 {text}\n")
    return path


def replay(log):
    return [FANECU, "replay", "--strict", log]


def python_peer_s(log):
    command = [sys.executable, "-c", PYTHON_PEER, ROOT / "dbc" / "fanecu.dbc"]
    start_up_s = cost_of([*command, "/dev/null"]).cpu_s
    return start_up_s + (cost_of([*command, log]).cpu_s - start_up_s) * FRAMES / PYTHON_FRAMES


def run(scratch):
    log = write_log(scratch / "full.log", FRAMES)
    tenth = write_log(scratch / "tenth.log", FRAMES // 10)

    replay_s, tenth_s, log2long_s, wc_s = least_cpu_s(
        lambda: cost_of(replay(log)), lambda: cost_of(replay(tenth)),
        lambda: cost_of(["log2long"], stdin=log), lambda: cost_of(["wc", "-l", log]))
    yield Figure("replay, CPU time a frame", replay_s / FRAMES * 1e9, "ns")
    yield Figure("log2long takes, of replay's CPU time", log2long_s / replay_s, at_least=10)
    yield Figure("replay takes, of wc -l's", replay_s / wc_s)
    yield Figure("python-can with canmatrix takes, of replay's",
                 python_peer_s(write_log(scratch / "start.log", PYTHON_FRAMES)) / replay_s)
    yield Figure("ten times the log takes", replay_s / tenth_s, at_most=11)

    memory_mb = peak_memory_mb(replay(log))
    yield Figure("peak memory", memory_mb, "MB", at_most=10)
    yield Figure("peak memory, of that for a tenth of the log",
                 memory_mb / peak_memory_mb(replay(tenth)), at_most=1.1)
    yield Figure("peak memory with --report",
                 peak_memory_mb([*replay(log), "--report", scratch / "report.html"]), "MB")
