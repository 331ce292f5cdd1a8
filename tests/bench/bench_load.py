"""The live node on a silent bus, and under 9,000 frames a second of other traffic."""
import time
from pathlib import Path

from live_buses import address_of, on_each_bus, probe
from measure import Figure
from running import Running

IDLE_S = 5
LOAD_S = 10
RELAY_FRAMES_PER_S = 10  # the diagnostic frame goes out with every tenth


def wakes(node):
    """Of all its threads."""
    rows = (line.split() for status in Path(f"/proc/{node.process.pid}/task").glob("*/status")
            for line in status.read_text().splitlines())
    return sum(int(row[1]) for row in rows if row[0] == "voluntary_ctxt_switches:")


def idle(bus, label):
    with Running("run", bus, "--no-timeouts") as node:
        time.sleep(3.55)  # past the one timer of the start, and between two frames
        before, started = wakes(node), time.monotonic()
        time.sleep(IDLE_S)
        count, elapsed_s = wakes(node) - before, time.monotonic() - started
    # Either end of the interval may catch a frame more.
    yield Figure(f"{label}: idle, wake-ups for each relay frame",
                 count / (elapsed_s * RELAY_FRAMES_PER_S), at_most=1.04)


def loaded(bus, label):
    with Running("run", bus, "--record", "run.log") as node:
        cpu_s = node.cpu_s()
        # A little over, so that the rate reached is not under.
        rate, inputs = map(float, probe("load", address_of(node), 9100, LOAD_S).split())
        cpu_s = node.cpu_s() - cpu_s
    frames = [line.split()[2] for line in Path("run.log").read_text().splitlines()]
    yield Figure(f"{label}: other traffic", rate, "/s", at_least=9000)
    yield Figure(f"{label}: inputs missed, of {inputs:.0f}",
                 inputs - sum(frame.startswith("6E") for frame in frames), "", at_most=0)
    yield Figure(f"{label}: DTCs", max(int(frame[6:8], 16) for frame in frames
                                       if frame.startswith("6C1#")), "", at_most=0)
    yield Figure(f"{label}: the node's share of one processor", 100 * cpu_s / LOAD_S, "%")


def idle_then_loaded(bus, label):
    yield from idle(bus, label)
    yield from loaded(bus, label)


def run(scratch):
    return on_each_bus(idle_then_loaded, scratch)
