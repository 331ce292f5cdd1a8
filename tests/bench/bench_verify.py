"""verify holds the example fan ECU to the l29, with the default drives.

The peer is the clock: the time that the same runs would take on a real bus.
"""
import json
import subprocess

from firmware_bugs import build_variant
from harness import FANECU
from measure import Figure, cost_of


def run(scratch):
    program, map_file = build_variant(scratch)
    command = [FANECU, "verify", "--json", "--map", map_file, "--ecu", program]
    summary = json.loads(subprocess.check_output(command).splitlines()[-1])["summary"]
    wall_s = min(cost_of(command).wall_s for _ in range(3))
    yield Figure("all checks", wall_s, "s", at_most=60)
    yield Figure(f"{summary['time'] / 3600:.1f} h of the ECU's time, times real time",
                 summary["time"] / wall_s)
