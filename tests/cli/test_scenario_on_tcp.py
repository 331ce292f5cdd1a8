"""Scenarios in real time: against a separate node, and against ECUs that the tests make up."""
import contextlib
import json
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness import FANECU, fanecu
from panel_client import Panel
from running import COOL, HOT, Feeder, Process, Running, SlcanClient
from scenario_files import HEALTHY, outcomes, write_scenario

# Fan off and fan high, as dbc/fanecu.dbc lays them out.
OFF, HIGH = "6C0#0000000000000000", "6C0#0201640001000000"


class Bench:
    def __init__(self, player, ecu, feeder):
        self.player, self.ecu, self.feeder = player, ecu, feeder
        self.answered = 0

    def answer(self, request, *frames):
        self.ecu.wait_for(request, self.answered)
        self.answered = len(self.ecu.lines)
        self.ecu.send(*frames)

    def failure(self):
        self.player.wait(status=1)
        return json.loads(self.player.out.lines[0])["failure"]


@contextlib.contextmanager
def made_up_ecu(path, *options):
    """It sends OFF ten times a second, until the test changes feeder.frames."""
    with Process(FANECU, "test", path, "--on", "tcp:0", "--json", *options) as player:
        port = int(player.err.wait_for(r"playing on tcp:(\d+)")[1])
        with SlcanClient(port) as ecu:
            def send(*frames):
                with contextlib.suppress(ConnectionError):  # the player has finished
                    ecu.send(*frames)

            with Feeder(send, OFF) as feeder:
                yield Bench(player, ecu, feeder)


def test_each_scenario_starts_from_a_reset_node_with_no_codes(tmp_path):
    path = write_scenario(
        tmp_path, HEALTHY, "expect FanLevel = off and no stored DTC within 30 s",
        "request 09 02 to 7DF expecting 49 02 01 ...", "set CoolantTemp = 108",
        "expect FanLevel = high within 30 s", "stop CoolantTemp",
        "expect active U0100 and Mil = on within 30 s",
        "key off", "expect no active DTC and stored U0100 within 30 s")
    clean = write_scenario(tmp_path, "request 07 expecting 47 00", name="b.scenario")
    with Running("run", "tcp:0") as node:
        report = tmp_path / "r.html"
        assert len(outcomes(path, clean, "--on", node.bus, "--report", report, status=0)) == 2
    assert "U0100" in report.read_text()


def test_one_scenario_reads_bound_outputs_from_our_node_and_from_an_ecu_on_the_bus(tmp_path):
    options = ("--map", Path(__file__).parent / "own_ecu" / "fan.ini",
               "--output", "FanDrive.Duty=Fan1Speed", "--output", "FanDrive.State=Failsafe")
    path = write_scenario(
        tmp_path, "set CoolantTemp = 110", "expect Fan1Speed = 100 and Failsafe = off within 30 s",
        "expect FanDrive intact within 30 s", "fault EngineData = stuck-counter",
        "expect Failsafe = on and FanDrive.State = Running within 30 s")
    outcomes(path, *options, status=0)
    with Running("run", "tcp:0", *options) as node:
        outcomes(path, *options, "--on", node.bus, status=0)


def test_codes_are_cleared_on_a_bus_and_the_option_breaks_a_message_of_the_restbus(tmp_path):
    path = write_scenario(tmp_path, HEALTHY, "expect stored U0100 within 30 s", "repair Coolant",
                          "expect no active DTC within 30 s", "clear codes", "expect no stored DTC")
    with Running("run", "tcp:0") as node:
        outcomes(path, "--on", node.bus, "--fault", "Coolant=silent", status=0)


def test_a_cyclic_ecu_with_no_diagnostics_can_pass(tmp_path):
    path = write_scenario(tmp_path, "expect FanLevel = off within 30 s", "set CoolantTemp = 110",
                          "expect FanLevel = high and Fan1Speed = 100 within 30 s")
    with made_up_ecu(path) as bench:
        bench.ecu.wait_for(HOT)
        bench.feeder.frames = [HIGH]
        bench.player.wait(status=0)
    assert any(frame.startswith("7E0#021101") for frame in bench.ecu.lines)
    assert "starts from whatever state it is in" in bench.player.err.text


@pytest.mark.parametrize("last_line", [
    "expect FanLevel = off", "expect FanLevel = off for 10 ms",
    "expect FanLevel = off within 10 ms", "request 3E 80 expecting no reply"])
def test_nothing_passes_on_the_last_words_of_a_dead_ecu(tmp_path, last_line):
    """It dies in the scenario's first request, which it answers after its last frame."""
    path = write_scenario(tmp_path, "request 3E 00 expecting 7E 00", "wait 50 ms", last_line)
    with Process(FANECU, "test", path, "--on", "tcp:0", "--json", "--no-diag") as player:
        with SlcanClient(int(player.err.wait_for(r"tcp:(\d+)")[1])) as ecu:
            bench = Bench(player, ecu, None)
            ecu.send(OFF)
            bench.answer("7E0#023E00", OFF, "7E8#027E00")
            failure = bench.failure()
    assert failure["line"] == 3 and "no frame 6C0" in failure["actual"]


def test_one_wrong_frame_breaks_an_expectation_that_lasts(tmp_path):
    path = write_scenario(tmp_path, "set CoolantTemp = 90", "expect Relay1 = off for 1 min")
    with made_up_ecu(path, "--no-diag") as bench:
        bench.ecu.wait_for(COOL, start=3)
        bench.ecu.send(HIGH, OFF)
        assert bench.failure()["actual"] == "Relay1 = on"
    assert not [frame for frame in bench.ecu.lines if frame.startswith("7E0")]


def test_a_frame_that_is_too_short_is_no_evidence(tmp_path):
    path = write_scenario(tmp_path, "set CoolantTemp = 90", "expect FanLevel = off for 1 min")
    with made_up_ecu(path, "--no-diag") as bench:
        bench.ecu.wait_for(COOL)
        bench.feeder.frames = ["6C0#00"]
        assert "no frame 6C0 of 8 bytes" in bench.failure()["actual"]


def test_response_pending_is_waited_out_and_half_a_reply_is_not_silence(tmp_path):
    path = write_scenario(tmp_path, "request 31 01 expecting 71 01",
                          "request 22 F190 expecting no reply")
    with made_up_ecu(path, "--no-diag") as bench:
        bench.answer("7E0#023101", "7E8#037F3178", "7E8#027101")
        bench.answer("7E0#0322F190", "7E8#101462F190313233")
        failure = bench.failure()
    assert failure["line"] == 2 and "never finished" in failure["actual"]


def test_a_code_that_our_node_lacks_still_counts_as_a_code(tmp_path):
    with made_up_ecu(write_scenario(tmp_path, "expect no stored DTC")) as bench:
        bench.answer("7E0#031902", "7E8#035902FF")
        bench.answer("7E0#021101", "7E8#025101")
        bench.answer("7E0#0414FFFFFF", "7E8#0154")
        bench.answer("7E0#031902", "7E8#075902FF03000008")
        assert bench.failure()["actual"] == "stored: code of another kind"


def test_codes_cannot_be_expected_on_a_bus_without_diagnostics(tmp_path):
    path = write_scenario(tmp_path, "expect no stored DTC")
    assert "read by UDS" in fanecu("test", path, "--on", "-", "--no-diag", status=2).stderr


@contextlib.contextmanager
def node_with_a_code(folder):
    """U0100, from an earlier drive at 88 km/h."""
    memory = ("--nvm", folder / "faults.nvm")
    with Panel("run", "tcp:0", "--stepped", *memory) as drive:
        drive.play("set VehicleSpeed = 88 and AcRequest = off", "wait 5 s")
    with Running("run", "tcp:0", "--no-timeouts", *memory) as node:
        yield node


def test_codes_and_freeze_frames_are_shown_before_they_are_cleared(tmp_path):
    path = write_scenario(tmp_path, "request 3E 00 expecting 7E 00")
    junit, report = tmp_path / "r.xml", tmp_path / "r.html"
    with node_with_a_code(tmp_path) as node:
        printed = fanecu("test", path, "--on", node.bus, "--junit", junit,
                         "--report", report).stdout
        assert "no codes" in fanecu("codes", node.bus).stdout
    assert printed.index("U0100") < printed.index("pass  ")
    for text in (printed, ElementTree.parse(junit).findtext(".//system-out"), report.read_text()):
        assert "U0100  coolant signal lost" in text and "VehicleSpeed 88 km/h" in text


def test_cleared_codes_are_part_of_their_scenario_in_json(tmp_path):
    path = write_scenario(tmp_path, "request 3E 00 expecting 7E 00")
    with node_with_a_code(tmp_path) as node:
        result = fanecu("test", path, "--on", node.bus, "--json")
    [code] = json.loads(result.stdout.splitlines()[0])["cleared_codes"]
    assert (code["code"], code["freeze_frame"]["VehicleSpeed"]) == ("U0100", 88)
    assert "U0100" in result.stderr


def test_codes_that_cannot_be_printed_are_not_cleared(tmp_path):
    path = write_scenario(tmp_path, "request 3E 00 expecting 7E 00")
    with node_with_a_code(tmp_path) as node, open("/dev/full", "w") as full:
        result = subprocess.run([FANECU, "test", path, "--on", node.bus], stdout=full,
                                stderr=subprocess.PIPE, text=True)
        assert "U0100" in fanecu("codes", node.bus).stdout
    assert result.returncode == 3 and "not cleared" in result.stderr


def test_codes_that_cannot_be_read_are_not_cleared(tmp_path):
    with made_up_ecu(write_scenario(tmp_path, "expect FanLevel = off")) as bench:
        bench.answer("7E0#031902", "7E8#037F1922")
        bench.answer("7DF#0103", "7E8#037F0322")
        bench.answer("7E0#021101", "7E8#025101")
        bench.player.wait(status=0)
    assert "so they were not cleared" in bench.player.err.text
    assert not [frame for frame in bench.ecu.lines if frame.startswith("7E0#0414")]
