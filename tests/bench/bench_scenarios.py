"""Scenarios in virtual time: against the clock, and cost against their number

Times are the least CPU time of five runs. For memory, each of 500 scenarios has a calibration of
its own, so that none can share another's setup, and all use one generated DBC of 500 KB.
"""
import json

from bench_dbc import write_dbc
from harness import FANECU, ROOT, fanecu
from measure import Figure, cost_of, least_cpu_s, peak_memory_mb

SCENARIOS = ROOT / "tests" / "scenarios"
HOUR = SCENARIOS / "l29" / "an-hour-of-driving.scenario"


def write_scenarios(folder, count):
    folder.mkdir()
    paths = [folder / f"{index}.scenario" for index in range(count)]
    for index, path in enumerate(paths):
        path.write_text(f"calibrate min_on_time = {index + 1} ms\n"
                        "set CoolantTemp = 111\nexpect FanLevel = high\n")
    return paths


def run(scratch):
    played_s = json.loads(fanecu("test", HOUR, "--json").stdout.splitlines()[0])["time"]
    hour_s, suite_s = least_cpu_s(lambda: cost_of([FANECU, "test", HOUR]),
                                  lambda: cost_of([FANECU, "test", SCENARIOS]))
    yield Figure("An hour's driving, as a multiple of real time", played_s / hour_s, at_least=20000)
    yield Figure("All of tests/scenarios, CPU time", suite_s, "s", at_most=2)

    paths = write_scenarios(scratch / "many", 5000)
    dbc = write_dbc(scratch / "car.dbc", 335)
    yield Figure(f"500 scenarios with a DBC of {dbc.stat().st_size // 1000} KB, peak memory",
                 peak_memory_mb([FANECU, "test", *paths[:500], "--dbc", dbc,
                                 "--input", "CoolantTemp=Message0.Signal0_0"]), "MB", at_most=50)

    def junit(count):
        return lambda: cost_of([FANECU, "test", *paths[:count], "--junit", scratch / "out.xml"])

    few_s, many_s = least_cpu_s(junit(500), junit(5000))
    yield Figure("--junit, CPU time of 5,000 operands against 500", many_s / few_s, at_most=11)
