"""Writes a scenario and runs it, for the tests of the test command."""
import json

from harness import fanecu

HEALTHY = "set CoolantTemp = 70 and VehicleSpeed = 0 and AcRequest = off"


def write_scenario(folder, *lines, name="a.scenario"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(line + "\n" for line in lines), encoding="utf-8")
    return path


def outcomes(*arguments, status, **options):
    """The JSON object of each scenario, without the summary."""
    lines = fanecu("test", "--json", *arguments, status=status, **options).stdout.splitlines()
    return [json.loads(line) for line in lines[:-1]]
