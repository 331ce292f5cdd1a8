"""Time and memory against the number of messages that a map sends"""
from harness import FANECU
from large_maps import write_large_map
from measure import Figure, cost_of, least_cpu_s, peak_memory_mb

COUNTS = (20, 200, 2000)
SECONDS = 60


def run(scratch):
    log = scratch / "coolant.log"
    log.write_text("".join(f"({tenth / 10:.1f}) can0 100#{90 + tenth // 10 % 30:02X}\n"
                           for tenth in range(10 * SECONDS + 1)))
    commands = [[FANECU, "replay", log, "--map", write_large_map(scratch, count), "--out", "-"]
                for count in COUNTS]
    times_s = least_cpu_s(*(lambda command=command: cost_of(command) for command in commands))
    peaks_mb = [peak_memory_mb(command) for command in commands]

    for few, many in ((0, 1), (1, 2)):
        counts = f"{COUNTS[many]:,} messages against {COUNTS[few]}"
        yield Figure(f"CPU time, {counts}", times_s[many] / times_s[few], at_most=12)
        yield Figure(f"peak memory, {counts}", peaks_mb[many] / peaks_mb[few], at_most=12)
    yield Figure(f"CPU time for {SECONDS} s of {COUNTS[1]} messages", times_s[1] * 1000, "ms")
    yield Figure(f"peak memory, {COUNTS[1]} messages", peaks_mb[1], "MB")
