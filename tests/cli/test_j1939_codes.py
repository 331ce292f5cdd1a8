"""Reading the codes of ECUs that have no UDS: codes --j1939, scenarios, and verify."""
import json
import re
import shlex

import pytest

from harness import FANECU, fanecu
from j1939_frames import COOL, HASTY_FAN, SENSOR_OPEN, SPEED_ERROR, STANDING, broadcast
from running import Feeder, Running, SlcanClient
from scenario_files import write_scenario

NODE = f"{shlex.quote(str(FANECU))} run can0"
ONLY_J1939 = ("--map", "j1939-fan", "--ecu", f"{NODE} --map j1939-fan --no-diag")
# UDS goes to 7E0, where it does not listen; OBD-II's broadcast reaches it.
ONLY_OBD = ("--ecu", f"{NODE} --set diag.request_id=7E5")

NO_FAULTS = "00FF00000000FFFF"


class ObdEngine(SlcanClient):
    """An ECU at 00 that answers only by broadcast, and takes a clear only if it goes to all."""

    def __init__(self, port, obeys):
        self.obeys = obeys
        self.earlier = broadcast(0, 0xFECB, bytes.fromhex("00FF 6400017F 26F0FF81"))
        super().__init__(port)

    def _frames(self):
        for frame in super()._frames():
            if frame.startswith(("18EAFF", "18EA00")):
                self._answer(frame[4:6] == "FF", frame[6:8], frame[9:15])
            yield frame

    def _answer(self, to_all, requester, pgn):
        if pgn == "CAFE00":
            self.send(f"18FECA00#{NO_FAULTS}")
        elif pgn == "CBFE00":
            self.send(*self.earlier)
        elif not to_all:
            self.send(f"18E8FF00#01FFFFFF{requester}{pgn}")
        elif pgn == "CCFE00" and self.obeys:
            self.earlier = [f"18FECB00#{NO_FAULTS}"]


def test_it_lists_each_ecu_s_faults_and_clears_them_while_a_tool_holds_its_address():
    with Running("run", "tcp:0", *HASTY_FAN) as node, ObdEngine(node.port, obeys=True) as engine:
        engine.send(SENSOR_OPEN, SPEED_ERROR)
        node.out.wait_for("P0500 set")
        engine.send(STANDING)
        node.out.wait_for("P0500 no longer")
        with Feeder(engine.send, "18EEFFF9#0100000000810000"):
            text = fanecu("codes", node.bus, "--j1939").stdout
        assert engine.wait_for("18EA..80#")
        assert "source 4E, lamps on: MIL, amber\n  active   SPN 110 FMI 3: voltage too high" in text
        assert "  earlier  SPN 84 FMI 2: erratic or wrong (P0500" in text
        assert "source 00\n  active   none\n  earlier  SPN 100 FMI 1: far too low\n" in text
        assert "old layout" in text

        engine.send(COOL)
        node.out.wait_for("P0118 no longer")
        result = fanecu("codes", node.bus, "--j1939", "--json", "--clear")
        assert [(each["source"], each["spn"], each["status"], each.get("code"))
                for each in map(json.loads, result.stdout.splitlines())] == [
            (0, 100, ["earlier"], None), (0, 520230, ["earlier"], None),
            (0x4E, 110, ["earlier"], "P0118"), (0x4E, 84, ["earlier"], "P0500")]
        assert "00 did not take DM3 alone" in result.stderr
        assert fanecu("codes", node.bus, "--json").stdout == "", "cleared for UDS too"


def test_a_clear_that_an_ecu_ignores_fails():
    with Running("run", "tcp:0") as node, ObdEngine(node.port, obeys=False):
        result = fanecu("codes", node.bus, "--j1939", "--clear", status=3)
    assert "00 did not acknowledge the clear" in result.stderr and "cleared;" not in result.stdout


def test_silence_is_no_clean_bill():
    with Running("run", "tcp:0") as node:
        assert "no ECU has sent a DM1" in fanecu("codes", node.bus, "--j1939", status=3).stderr


@pytest.mark.parametrize("options", [(), ("--no-diag",)])
def test_a_scenario_follows_the_codes_of_a_j1939_ecu(tmp_path, options):
    lines = ["set CoolantTemp = 70 and VehicleSpeed = 0", "expect no stored DTC for 5 s",
             "set CoolantTemp = -40", "expect active P0118 within 1.1 s", "stop VehicleSpeed",
             "expect active U0121 and active P0118 within 5.3 s",
             "set CoolantTemp = 70 and VehicleSpeed = 0",
             "expect stored P0118 and stored U0121 for 10 s", "expect no active DTC",
             "clear codes", "expect no stored DTC for 2 s"]
    fanecu("test", write_scenario(tmp_path, *lines), *ONLY_J1939, *options)
    wrong = write_scenario(tmp_path, *lines[:4], "expect active P0117")
    assert "active: P0118" in fanecu("test", wrong, *ONLY_J1939, *options, status=1).stdout


@pytest.mark.parametrize("ecu", [ONLY_J1939, ONLY_OBD], ids=["j1939", "obd"])
def test_verify_finds_the_code_for_an_open_sensor(ecu):
    text = fanecu("verify", *ecu, "--only", "code_P0118").stdout
    assert re.search(r"^pass +code_P0118 .*P0118 active", text, re.MULTILINE)


def test_a_scenario_follows_the_codes_of_an_obd_ecu_and_says_what_it_cannot_know(tmp_path):
    scenario = write_scenario(
        tmp_path, "set CoolantTemp = 70 and VehicleSpeed = 0 and AcRequest = off",
        "expect no stored DTC for 5 s", "set CoolantTemp = -40",
        "expect active P0118 and stored P0118 within 1.3 s", "expect no stored P0117")
    assert "counts as active" in fanecu("test", scenario, *ONLY_OBD).stderr


def test_no_j1939_frame_goes_to_an_ecu_that_shows_no_sign_of_it(tmp_path):
    scenario = write_scenario(tmp_path, "expect no stored DTC")
    with Running("run", "tcp:0", "--no-diag") as node, SlcanClient(node.port) as bus:
        result = fanecu("test", scenario, "--on", node.bus, status=1)
        bus.wait_for("7DF#020100")
    assert "no list of codes" in result.stdout
    assert all(frame.index("#") == 3 for frame in bus.lines)


def test_a_j1939_ecu_on_a_bus_shows_its_faults_before_they_are_cleared(tmp_path):
    scenario = write_scenario(tmp_path, "expect no stored DTC")
    with Running("run", "tcp:0", *HASTY_FAN, "--no-diag") as node, SlcanClient(node.port) as bus:
        bus.send(SENSOR_OPEN, COOL)
        node.out.wait_for("P0118 no longer")
        result = fanecu("test", scenario, "--on", node.bus, "--map", "j1939-fan", "--no-diag")
    assert "earlier  SPN 110 FMI 3" in result.stdout + result.stderr
