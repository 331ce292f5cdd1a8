"""verify, in real time, on the example firmware and the kernel's own bus."""
import json
import subprocess

import pytest
from firmware_bugs import build_variant
from harness import fanecu


@pytest.mark.heavy
def test_a_shortened_profile_is_verified_in_real_time(tmp_path):
    program, map_file = build_variant(tmp_path, MIN_ON_MS=4000)
    names = ["coolant_on", "min_on_time", "high_coolant"]
    with subprocess.Popen([program, "vcan0"], stderr=subprocess.DEVNULL) as ecu:
        try:
            result = fanecu("verify", "--on", "vcan0", "--map", map_file, "--json", "--set",
                            "min_on_time=4", "--tolerance", "500 ms",
                            *(f"--only={name}" for name in names), timeout=600)
        finally:
            ecu.terminate()
    checks = {each["check"]: each for each in map(json.loads, result.stdout.splitlines()[:-1])}
    assert [checks[name]["verdict"] for name in names] == ["pass"] * 3
    assert checks["coolant_on"]["measured"] == "off at 107, on at 107.5"
    assert "this takes about" in result.stderr
