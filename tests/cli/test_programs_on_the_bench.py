"""What test, run and demo do with --ecu and --peer. The programs are those of examples/firmware."""
import html
import json
import shlex
import subprocess
from xml.etree import ElementTree

import pytest

from example_firmware import box_options, build_examples, fan_options
from firmware_bugs import build_variant
from harness import FANECU, ROOT, fanecu
from panel_client import Panel
from running import Feeder, Running, SlcanClient
from scenario_files import HEALTHY, outcomes, write_scenario

HOT = "set CoolantTemp = 110 and VehicleSpeed = 0 and AcRequest = off"
SAYS_ITS_FAN = 'fprintf(stderr, "fan %s\\n", fan_on ? "on" : "off");'


@pytest.fixture(scope="module")
def firmware(tmp_path_factory):
    return build_examples(tmp_path_factory.mktemp("examples"))


@pytest.fixture
def ecu(firmware):
    return *fan_options(firmware), "--ecu", firmware / "fan_ecu"


@pytest.fixture
def box(firmware):
    return *box_options(firmware), "--peer", firmware / "relay_box"


def ecu_that(folder, statement):
    """The statement runs as the fan comes on."""
    program, map_file = build_variant(folder, {
        SAYS_ITS_FAN: SAYS_ITS_FAN + statement,
        "#include <stdio.h>": "#include <signal.h>\n#include <stdio.h>\n#include <stdlib.h>"})
    return "--map", map_file, "--ecu", program


def test_one_command_builds_and_tests_the_examples(firmware):
    made = subprocess.run(["make", "test", f"FANECU={FANECU}"], cwd=firmware, text=True,
                          capture_output=True, check=True)
    assert made.stdout.count("pass  ") == len(list(firmware.glob("*/*.scenario"))) == 6


def test_our_own_node_as_a_program_passes_all_that_needs_no_wiring():
    options = ("--ecu", f"{shlex.quote(str(FANECU))} run can0")
    passed = []
    for path in sorted((ROOT / "tests" / "scenarios" / "l29").glob("*.scenario")):
        result = fanecu("test", path, *options, status=None)
        if result.returncode == 2:
            assert "needs the inside of our own node" in result.stderr
        else:
            assert result.returncode == 0, result.stdout
            passed.append(path.stem)
    assert len(passed) >= 15 and {"monitors-pause", "an-hour-of-driving"} <= set(passed)


@pytest.mark.parametrize("line", [
    "fault Fan1 = failed", "fault FanStatus = silent", "unplug Relay1",
    "calibrate coolant_on = 105", "jumper relay.red to relay.black_red",
    "expect continuity across Fan1"])
def test_steps_that_need_our_wiring_are_refused_before_a_program_starts(tmp_path, firmware, line):
    started = tmp_path / "started"
    write_scenario(tmp_path, "expect Relay1 = off")
    write_scenario(tmp_path, HEALTHY, line, "expect Relay1 = off", name="b.scenario")
    result = fanecu("test", tmp_path, *fan_options(firmware), "--ecu", f"touch {started}", status=2)
    assert "b.scenario:2: " in result.stderr and "--ecu" in result.stderr
    assert not started.exists()


def test_the_ecu_loses_its_power_and_its_state(tmp_path, ecu):
    outcomes(write_scenario(
        tmp_path, HOT, "expect Relay1 = on within 150 ms", "set CoolantTemp = 70", "wait 1.05 s",
        "fault ECU = unpowered", "fault ECU = unpowered", "expect FanStatus absent for 5 s",
        "repair ECU", "expect FanStatus.Counter = 0 and Relay1 = off within 1 ms",
        "repair ECU", "expect FanStatus intact for 1 s"), *ecu, status=0)


def test_nothing_passes_on_an_unpowered_program(tmp_path, ecu):
    path = write_scenario(tmp_path, HEALTHY, "wait 1 s", "fault ECU = unpowered",
                          "expect Relay1 = off for 10 ms")
    printed = fanecu("test", path, *ecu, status=1).stdout
    assert "no frame 320" in printed and "faults    ECU = unpowered" in printed


def test_the_ecu_can_be_unpowered_from_launch(tmp_path, ecu):
    outcomes(write_scenario(tmp_path, "expect FanStatus absent for 1 s", "repair ECU",
                            "expect FanStatus present within 1 ms"),
             *ecu, "--fault", "ECU=unpowered", status=0)


def test_any_condition_can_name_a_peers_message(tmp_path, box):
    start = (HEALTHY, "expect BoxState present and BoxState cycle = 100 ms for 1 s",
             "fault FanCommand = silent")
    outcomes(write_scenario(tmp_path, *start, "expect BoxState.Limp = 1 within 2 s"),
             *box, status=0)
    [outcome] = outcomes(write_scenario(tmp_path, *start, "expect BoxState.Limp = 0 for 2 s"),
                         *box, status=1)
    assert outcome["failure"]["actual"] == "BoxState.Limp = 1"
    assert [line["text"] for line in outcome["failure"]["printed"]] == ["no command: limping"]


def test_a_peer_runs_beside_a_program_that_is_the_ecu(tmp_path, firmware, ecu):
    """This ECU sends no FanCommand."""
    path = write_scenario(tmp_path, HEALTHY, "expect BoxState.Limp = 1 and Relay1 = off within 1 s")
    outcomes(path, *ecu, "--dbc", firmware / "fan_ecu.dbc", "--dbc", firmware / "relay_box.dbc",
             "--peer", firmware / "relay_box", status=0)


@pytest.mark.parametrize("statement, cause", [
    ("raise(SIGSEGV);", "SIGSEGV"), ("abort();", "SIGABRT"), ("exit(0);", "exited with status 0")])
def test_a_crash_fails_its_scenario_alone_with_the_time_and_the_cause(tmp_path, statement, cause):
    write_scenario(tmp_path, HEALTHY, "expect Relay1 = off", "wait 2.005 s", HOT, "wait 1 s")
    write_scenario(tmp_path, HEALTHY, "expect Relay1 = off for 1 s", name="b.scenario")
    crashed, other = outcomes(tmp_path, *ecu_that(tmp_path, statement), status=1)
    assert (crashed["time"], crashed["failure"]["line"]) == (2.11, 5)
    assert cause in crashed["failure"]["actual"] and other["passed"]


def test_printed_lines_stay_text_in_a_failure_and_in_both_reports(tmp_path):
    path = write_scenario(tmp_path, HEALTHY, "wait 1.005 s", HOT, "expect Relay1 = off for 1 s")
    junit, report = tmp_path / "r.xml", tmp_path / "r.html"
    printed = fanecu("test", path, *ecu_that(tmp_path, 'puts("<b>&\\033[2J");'), "--junit", junit,
                     "--report", report, status=1).stdout
    case = ElementTree.parse(junit).find(".//testcase")
    for text in (printed, case.findtext("failure"), case.findtext("system-out")):
        assert "1.010 s  fan_ecu: fan on" in text and "1.010 s  fan_ecu: <b>&" in text
        assert "\033" not in text
    assert "1.010 s  fan_ecu: <b>&" in html.unescape(report.read_text())
    assert "fan_ecu: <b>" not in report.read_text()


def test_the_demo_cools_its_car_with_a_programs_relay(ecu):
    result = fanecu("demo", "--speed", "1000000", "--json", *ecu)
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert "the car's fan follows Relay1" in result.stderr
    assert [line["outputs"] for line in lines if "outputs" in line][:2] == [
        {"Relay1": 1}, {"Relay1": 0}]
    assert [line["text"] for line in lines if "program" in line][:2] == ["fan on", "fan off"]
    assert [line["phase"] for line in lines if "phase" in line][-2:] == ["recovery", "over"]


def test_a_crash_ends_the_demo(tmp_path):
    result = fanecu("demo", "--speed", "1000000", *ecu_that(tmp_path, "abort();"), status=1)
    assert " s: fan_ecu was killed by SIGABRT" in result.stderr and "fan on" in result.stdout


def test_run_puts_a_peer_on_its_bus_and_in_its_recording(tmp_path, box):
    log = tmp_path / "bench.log"
    with Running("run", "tcp:0", "--fault", "FanCommand=silent", "--record", log, *box) as node:
        with SlcanClient(node.port) as client:
            client.wait_for("6D0#03")
        node.out.wait_for("0.500 s  relay_box: no command: limping")
    assert " 6D0#03" in log.read_text()


def test_run_lets_a_program_hear_the_bus(ecu):
    """A head pressure of 2,000 kPa."""
    with Running("run", "tcp:0", *ecu) as node, SlcanClient(node.port) as client:
        with Feeder(client.send, "238#9001"):
            client.wait_for("320#01")
        assert float(node.out.wait_for(r"(\S+) s  Relay1 = on")[1]) > 0
    assert not [frame for frame in client.lines if frame.startswith("6C0")]


def test_a_stepped_clock_moves_a_program_too(ecu):
    with Panel("run", "tcp:0", "--stepped", *ecu) as bench:
        state = bench.play(HOT, "expect Relay1 = on within 150 ms", "set CoolantTemp = 70",
                           "wait 49 s")
        assert (state["time"], state["outputs"]) == (49.1, {"Relay1": 1})
        assert bench.play("wait 2 s")["outputs"] == {"Relay1": 0}
        assert bench.post("/api/faults", {"part": "ECU", "fault": "unpowered"})["faults"]
        bench.play("expect FanStatus absent")
        assert "--ecu" in bench.post("/api/steps", {"steps": "unplug Relay1"}, 400)["error"]
        for path in ("/", "/api/vehicle", "/api/diagram", "/api/history", "/api/profile"):
            assert bench.request("GET", path).status == 404


@pytest.mark.parametrize("option", [("--nvm", "faults.nvm"), ("--fault", "Fan1=failed")])
def test_run_refuses_what_needs_our_node(tmp_path, ecu, option):
    assert "--ecu" in fanecu("run", "-", *ecu, *option, cwd=tmp_path, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_there_is_one_ecu(tmp_path, ecu):
    path = write_scenario(tmp_path, "expect Relay1 = off")
    assert "keep one" in fanecu("test", path, *ecu, "--on", "-", "--with-ecu", status=2).stderr


def test_a_peers_message_is_not_ours_to_break(tmp_path, box):
    path = write_scenario(tmp_path, "fault BoxState = silent", "expect BoxState absent")
    assert "nor the restbus sends BoxState" in fanecu("test", path, *box, status=2).stderr


def test_a_program_whose_outputs_were_never_seen_gets_a_warning(firmware):
    result = fanecu("run", "-", "--ecu", firmware / "fan_ecu", input="")
    assert "never sent FanCommand" in result.stderr
