"""Users' programs in virtual time, beside a bare round trip between two processes.

The C program is the example fan ECU, which wakes every 10 ms, reads the restbus and sends every
100 ms. The python-can one sends every 100 ms, and a Notifier reads every frame. A wake-up that
sends a frame goes to the bench and back; cangen makes those. Starts are included, in wall time.
"""
import shutil
import subprocess

from harness import FANECU, ROOT
from measure import Figure, cost_of
from own_programs import PYTHON_TICKER, built

HOUR_S = 3600
TRIPS = 100_000
STARTS = 200
INPUTS = "set CoolantTemp = 90 and VehicleSpeed = 0 and AcRequest = off and AcPressure = 800\n"


def least_wall_s(*command):
    return min(cost_of(command).wall_s for _ in range(3))


def run(scratch):
    firmware = shutil.copytree(ROOT / "examples/firmware", scratch / "firmware")
    subprocess.run(["make", "--silent", "--always-make", "-C", firmware], check=True)
    fan_ecu = ("--map", firmware / "fan_ecu.ini", "--ecu", firmware / "fan_ecu")

    def play_s(span_s, *options, times=1):
        scenario = scratch / "it.scenario"
        scenario.write_text(f"{INPUTS}wait {span_s} s\nexpect Relay1 = off\n")
        copies = [shutil.copy(scenario, scratch / f"{copy}.scenario") for copy in range(times)]
        return least_wall_s(FANECU, "test", *copies, *options)

    yield Figure("C at 10 ms, times real time", HOUR_S / play_s(HOUR_S, *fan_ecu), at_least=1000)
    yield Figure("python-can at 100 ms, times real time",
                 HOUR_S / play_s(HOUR_S, "--peer", f"{PYTHON_TICKER} notifier"), at_least=300)

    trip_us = least_wall_s(built("round_trip.c", "-O2"), TRIPS) / TRIPS * 1e6
    yield Figure("a bare round trip", trip_us, "us")
    for what, command in (("sends", "cangen can0 -g 1 -I 100"),
                          ("is silent", f"{built('waits.c', '-O2')} idle")):
        wake_us = play_s(TRIPS // 1000, "--peer", command) / TRIPS * 1e6
        yield Figure(f"a wake-up that {what}, {wake_us:.2f} us, against that", wake_us / trip_us)
    yield Figure("a scenario of 1 s, with the C program's start and end",
                 play_s(1, *fan_ecu, times=STARTS) / STARTS * 1000, "ms")
