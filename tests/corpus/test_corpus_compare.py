"""Our fan against real ones. The expected edges are from the corpus's README."""
import json

import pytest

from corpus import CORPUS, needs_corpus
from harness import fanecu

pytestmark = needs_corpus


def test_the_g35s_fan_stops_once_at_82_degc():
    car = CORPUS / "vehicles" / "g35"
    result = fanecu("replay", car / "fan-stops.log", "--dbc", car / "g35.dbc", "--json",
                    "--input", "CoolantTemp=Temperatures.Coolant",
                    "--compare", "Requests.FanRequest")
    found = json.loads(result.stdout.splitlines()[-1])["summary"]["compare"]
    [edge] = found["edges"]
    assert (edge["time"], edge["on"]) == (pytest.approx(5.44, abs=0.005), False)
    assert edge["inputs"]["CoolantTemp"] == found["off_estimate"]["degc"] == 82
