"""Scenarios in virtual time, against the clock"""
import json

from harness import FANECU, ROOT, fanecu
from measure import Figure, cost_of, least_cpu_s

SCENARIOS = ROOT / "tests" / "scenarios"
HOUR = SCENARIOS / "l29" / "an-hour-of-driving.scenario"


def run(scratch):
    played_s = json.loads(fanecu("test", HOUR, "--json").stdout.splitlines()[0])["time"]
    hour_s, suite_s = least_cpu_s(lambda: cost_of([FANECU, "test", HOUR]),
                                  lambda: cost_of([FANECU, "test", SCENARIOS]))
    yield Figure("An hour's driving, as a multiple of real time", played_s / hour_s, at_least=20000)
    yield Figure("All of tests/scenarios, CPU time", suite_s, "s", at_most=2)
