"""From an input frame to the changed relay frame, beside a bare C echo program.

One client asks the two in turn. The coolant swings between 90 and 110 degC on a vehicle with no
timer, so each frame switches the relay and has the circuit solved. The figures on vcan have no
target, since they mostly come from an emulated processor.
"""
import statistics

from live_buses import address_of, on_each_bus, probe
from measure import Figure
from running import Process, Running

ROUNDS = 1000


def latency(bus, label):
    with open("timeline", "w") as timeline, \
            Running("run", bus, "--profile", "truck-7.4l", stdout=timeline) as node, \
            Process("./bus_probe", "echo", bus.rpartition(":")[2]) as echo:
        echo_address = echo.err.wait_for(r"ready on (\S+)")[1]
        table = probe("ping", address_of(node), echo_address, ROUNDS).splitlines()
    ours, theirs = (statistics.quantiles([int(ns) / 1000 for ns in column], n=100)
                    for column in zip(*map(str.split, table)))
    for name, percentile, limit in (("median", 50, 1.5), ("99th percentile", 99, 2)):
        our_us, their_us = ours[percentile - 1], theirs[percentile - 1]
        yield Figure(f"{label}: {name}, {our_us:.0f} us against {their_us:.0f} us",
                     our_us / their_us, at_most=limit if bus.startswith("tcp:") else None)


def run(scratch):
    return on_each_bus(latency, scratch)
