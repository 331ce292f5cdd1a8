"""A recording of each format version opens whole, with its steps if it has any."""

import json

import pytest

from harness import ROOT, fanecu

OWN_IDS = ("6C0#", "6C1#", "7E8#", "18DAF110#")


@pytest.mark.parametrize("folder", ["v1", "steps-v1"])
def test_it_replays_to_the_frames_that_it_holds(folder):
    sample = ROOT / "tests/formats" / folder / "recording.log"
    lines = sample.read_text().splitlines()
    sent = [line for line in lines if line.split()[2].startswith(OWN_IDS)]
    assert fanecu("replay", sample, "--strict", "--out", "-").stdout.splitlines() == sent

    last = fanecu("replay", sample, "--json").stdout.splitlines()[-1]
    assert json.loads(last)["summary"]["frames"] == len(lines)


def test_a_recording_with_own_sensors_replays_to_the_frames_that_it_holds():
    folder = ROOT / "tests/formats/steps-v2"
    replayed = fanecu("replay", folder / "recording.log", "--map", folder / "car.ini", "--out", "-")
    assert replayed.stdout == (folder / "recording.log").read_text()
