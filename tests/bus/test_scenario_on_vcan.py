"""One scenario, unchanged, in virtual time and against a separate node on the kernel's CAN."""
from harness import ROOT, fanecu
from running import Running
from scenario_files import outcomes

SCENARIO = ROOT / "examples" / "hot-idle.scenario"


def test_a_scenario_passes_in_virtual_time_and_on_vcan():
    fanecu("test", SCENARIO)
    with Running("run", "vcan0", "--profile", "l29") as node:
        fanecu("test", SCENARIO, "--on", "vcan0")
        node.out.wait_for("U0100 set")


def test_it_fails_against_the_wrong_profile():
    with Running("run", "vcan0", "--profile", "geo"):
        [outcome] = outcomes(SCENARIO, "--on", "vcan0", status=1)
    assert outcome["failure"]["step"].startswith("ramp CoolantTemp")
    assert outcome["failure"]["actual"] == "FanLevel = high"


def test_it_fails_with_no_ecu_on_the_bus():
    [outcome] = outcomes(SCENARIO, "--on", "vcan0", status=1)
    assert "no frame 6C0" in outcome["failure"]["actual"]
