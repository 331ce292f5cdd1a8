"""Logs of healthy vehicles replay under the built-in maps. The ranges are from cantools."""
import json
import shlex

import pytest

from corpus import CORPUS, needs_corpus
from harness import fanecu

pytestmark = needs_corpus

DBC_FILES = {
    "mustang": CORPUS / "dbc/opendbc/ford_lincoln_base_pt.dbc",
    "genesis": CORPUS / "dbc/opendbc/hyundai_i30_2014.dbc",
    "camaro": CORPUS / "dbc/opendbc/gm_global_a_powertrain_generated.dbc",
    "j1939": CORPUS / "vehicles/j1939/j1939.dbc",
}

# Frames, and the ranges of coolant, speed and the A/C request.
LOGS = {
    "mustang/drive.log": (87079, (89, 92), (0, 54.22), (1, 1)),
    "genesis/drive.log": (55314, (90.75, 94.5), (0, 32), (0, 0)),
    "genesis/ac-on-off.log": (3634, (74.25, 78), (0, 0), (0, 1)),
    "camaro/idle.log": (38103, (44, 51), (0, 0), (None, None)),
    "j1939/warm-up.log": (65090, (81, 102), (0, 83.375), (None, None)),
}


def replay(log, *options):
    result = fanecu("replay", CORPUS / "vehicles" / log, "--json", *options)
    *timeline, last = map(json.loads, result.stdout.splitlines())
    return timeline, last["summary"]


def under_its_map(log):
    vehicle = log.split("/")[0]
    return "--dbc", DBC_FILES[vehicle], "--map", vehicle


def ranges_in(summary):
    inputs = (summary["inputs"].get(name, {})
              for name in ("CoolantTemp", "VehicleSpeed", "AcRequest"))
    return summary["frames"], *((seen.get("min"), seen.get("max")) for seen in inputs)


@pytest.mark.parametrize("profile", ["l29", "geo", "gm-3relay", "lumina-apv"])
@pytest.mark.parametrize("log", LOGS)
def test_it_replays_under_its_map_with_no_trouble_code(log, profile):
    _, summary = replay(log, *under_its_map(log), "--profile", profile)

    assert ranges_in(summary) == LOGS[log]
    assert summary["dtcs"] == {}
    assert not any(seen["invalid_frames"] for seen in summary["inputs"].values())


@pytest.mark.parametrize("log", LOGS)
def test_it_replays_with_the_options_that_check_prints(log):
    vehicle = log.split("/")[0]
    advice = fanecu("check", "--dbc", DBC_FILES[vehicle], status=2).stdout
    options, = (shlex.split(line) for line in advice.splitlines() if line.startswith("  --dbc"))

    _, summary = replay(log, *options)

    assert ranges_in(summary) == LOGS[log]
    assert f"--map {vehicle}" in advice


def test_the_truck_starts_a_90_degree_fan_after_95_seconds():
    timeline, _ = replay("j1939/warm-up.log", "--dbc", DBC_FILES["j1939"], "--profile", "geo",
                         "--input", "CoolantTemp=ET1.EngCoolantTemp")

    assert [(int(line["time"]), line["outputs"]["FanLevel"]) for line in timeline] == [
        (0, 0), (95, 2)]


def test_the_fan_follows_the_four_changes_of_the_ac_request():
    log = "genesis/ac-on-off.log"
    _, summary = replay(log, *under_its_map(log), "--profile", "lumina-apv")

    assert summary["outputs_on"]["ReasonAc"]["count"] == 2


def test_the_truck_s_dm1_frames_give_two_faults():
    """By J1939-73, 26 F0 FF 01 is SPN 7F026 with FMI 31, and 6E F0 F1 1E is 7F06E with FMI 17."""
    result = fanecu("replay", CORPUS / "vehicles/j1939/warm-up.log", "--map", "j1939-fan", "--json")
    faults = json.loads(result.stdout.splitlines()[-1])["summary"]["dm1"]
    assert [(each["source"], each["spn"], each["fmi"], each["occurrences"]) for each in faults] == [
        (0x41, 0x7F026, 31, 1), (0x27, 0x7F06E, 17, 30)]
