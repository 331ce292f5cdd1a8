"""A recording of format version 1 opens whole."""

import json

from harness import ROOT, fanecu

SAMPLE = ROOT / "tests/formats/v1/recording.log"
OWN_IDS = ("6C0#", "6C1#", "7E8#", "18DAF110#")


def test_it_replays_to_the_frames_that_it_holds():
    lines = SAMPLE.read_text().splitlines()
    sent = [line for line in lines if line.split()[2].startswith(OWN_IDS)]
    assert fanecu("replay", SAMPLE, "--strict", "--out", "-").stdout.splitlines() == sent

    last = fanecu("replay", SAMPLE, "--json").stdout.splitlines()[-1]
    assert json.loads(last)["summary"]["frames"] == len(lines)
