"""1,000 short logs under replay --each, beside the same frames in one log

Each log is 100 frames of a bus with 40 IDs: the shorter, the harder. The DBC is Ford's if
FANECU_CORPUS names the corpus, and else a generated one of that size.
"""
import os
from pathlib import Path

from bench_replay import write_log
from harness import FANECU, ROOT
from measure import Figure, cost_of, least_cpu_s, peak_memory_mb

LOGS = 1000
FRAMES_IN_A_LOG = 100


def big_dbc(scratch):
    ford = Path(os.environ.get("FANECU_CORPUS", "")) / "dbc/opendbc/ford_lincoln_base_pt.dbc"
    if ford.exists():
        return ford
    path = scratch / "big.dbc"
    path.write_text("".join(
        f"BO_ {0x80001000 + message} Message{message}: 8 Ecu\n" + "".join(
            f' SG_ Signal{byte} : {8 * byte}|8@1+ (1,0) [0|255] "" Ecu\n' for byte in range(8))
        for message in range(2000)))
    return path


def run(scratch):
    whole = write_log(scratch / "whole.log", LOGS * FRAMES_IN_A_LOG)
    parts = [scratch / f"{number}.log" for number in range(LOGS)]
    with open(whole) as lines:
        for part in parts:
            part.write_text("".join(next(lines) for _ in range(FRAMES_IN_A_LOG)))
    replay = [FANECU, "replay", "--dbc", ROOT / "dbc" / "fanecu.dbc", "--dbc", big_dbc(scratch)]
    each = [*replay, "--each"]

    whole_s, each_s = least_cpu_s(lambda: cost_of([*replay, whole]),
                                  lambda: cost_of([*each, *parts]))
    yield Figure("--each takes, of one log's CPU time", each_s / whole_s, at_most=2)
    yield Figure("--each, more CPU time for each log", (each_s - whole_s) / LOGS * 1e6, "us")
    yield Figure("peak memory, of that for a tenth of the logs",
                 peak_memory_mb([*each, *parts]) / peak_memory_mb([*each, *parts[:LOGS // 10]]),
                 at_most=1.1)
