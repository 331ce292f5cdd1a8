"""The ends of "within" and "for", and scenarios that test a real part beside our node."""
import contextlib
import json
import time

import pytest

from harness import FANECU, ROOT, fanecu
from panel_client import Panel
from running import FAN_HIGH, HOT, Feeder, Process, Running, SlcanClient
from scenario_files import HEALTHY, outcomes, write_scenario

# From dbc/fanecu.dbc and examples/firmware/relay_box.dbc.
OFF, HIGH, NO_MIL = "6C0#0000000000000000", "6C0#0201640001000000", "6C1#0000000000000000"
BOX_OPEN, BOX_CLOSED = "6D0#00", "6D0#01"
BOX_DBCS = ("--dbc", "fanecu.dbc", "--dbc", ROOT / "examples" / "firmware" / "relay_box.dbc")


@contextlib.contextmanager
def playing(path, *options):
    """Yields the player, and a client of the bus that it has opened."""
    with Process(FANECU, "test", path, "--on", "tcp:0", "--json", "--no-diag", *options) as player:
        with SlcanClient(int(player.err.wait_for(r"playing on tcp:(\d+)")[1])) as client:
            with contextlib.suppress(ConnectionError):  # the player has finished
                yield player, client


def failure_of(player):
    player.wait(status=1)
    return json.loads(player.out.lines[0])["failure"]


@pytest.mark.parametrize("condition", [
    "FanDiagnostics.Mil = 0", "FanDiagnostics cycle = 1 s", "FanDiagnostics present"])
def test_within_is_over_when_its_time_is_up_though_no_frame_has_come(condition):
    with Panel("run", "tcp:0", "--stepped") as node:
        node.post("/api/steps", {"steps": "wait 1.1 s"})
        answer = node.post("/api/steps", {"steps": f"expect {condition} within 10 ms"})
    assert answer["state"]["time"] == 1.11
    assert "FanDiagnostics comes every 1000 ms" in answer["failure"]["actual"]


@pytest.mark.parametrize("condition", ["Mil = off", "FanDiagnostics.Mil = 0"])
def test_a_first_frame_that_comes_too_late_is_not_judged_on_a_bus(tmp_path, condition):
    path = write_scenario(tmp_path, "set CoolantTemp = 110", f"expect {condition} within 10 ms")
    with playing(path) as (player, ecu):
        ecu.send(OFF)
        ecu.wait_for(HOT)
        time.sleep(0.3)
        with contextlib.suppress(ConnectionError):
            ecu.send(NO_MIL)
        assert failure_of(player)["line"] == 2


def test_a_tolerance_moves_the_ends_of_both(tmp_path):
    held = ("set CoolantTemp = 108 and VehicleSpeed = 0 and AcRequest = off",
            "expect FanLevel = high", "set CoolantTemp = 90")
    for line in ("expect FanLevel = high for 50.1 s", "expect FanLevel = off within 49.9 s"):
        path = write_scenario(tmp_path, *held, line)
        outcomes(path, "--tolerance", "99 ms", status=1)
        outcomes(path, "--tolerance", "100 ms", status=0)


def test_a_tolerance_leaves_the_middle_of_a_short_time_to_be_judged(tmp_path):
    """The ECU is our node as a program. Its fan is on for the first second only."""
    ecu = ("--ecu", f"{FANECU} run can0 --set min_on_time=1s", "--tolerance", "5 s")
    start = ("set CoolantTemp = 110 and VehicleSpeed = 0 and AcRequest = off",
             "set CoolantTemp = 70")
    outcomes(write_scenario(tmp_path, *start, "expect FanLevel = high for 1 s"), *ecu, status=0)
    outcomes(write_scenario(tmp_path, *start, "expect FanLevel = off for 1 s"), *ecu, status=1)


def test_a_tolerance_needs_its_unit(tmp_path):
    path = write_scenario(tmp_path, "expect FanLevel = off")
    assert "needs a unit" in fanecu("test", path, "--tolerance", "50", status=2).stderr


def test_our_node_plays_all_of_its_steps_beside_a_real_part(tmp_path):
    path = write_scenario(
        tmp_path, "calibrate coolant_on = 105", HEALTHY, "expect BoxState.RelayClosed = 0",
        "set CoolantTemp = 106", "expect BoxState.RelayClosed = 1 within 30 s",
        "fault Fan1 = failed", "expect Fan1Speed = 0", "expect BoxState.Limp = 1 within 0.3 s")
    with playing(path, "--with-ecu", *BOX_DBCS) as (player, box):
        def send(*frames):
            with contextlib.suppress(ConnectionError):
                box.send(*frames)

        with Feeder(send, BOX_OPEN) as feeder:
            box.wait_for(FAN_HIGH)
            feeder.frames = [BOX_CLOSED]
            failure = failure_of(player)
    assert (failure["line"], failure["actual"][:17]) == (8, "BoxState.Limp = 0")


def test_each_refusal_names_the_way_out(tmp_path):
    wiring = write_scenario(tmp_path, "fault Fan1 = failed", "expect Fan1Speed = 0")
    box = write_scenario(tmp_path, "expect BoxState.Limp = 0", name="b.scenario")
    assert "--with-ecu" in fanecu("test", wiring, "--on", "-", status=2).stderr
    assert "--on BUS --with-ecu" in fanecu("test", box, *BOX_DBCS, status=2).stderr
    assert "add --on BUS" in fanecu("test", wiring, "--with-ecu", status=2).stderr


@pytest.mark.parametrize("line, hinted", [
    ("expect FanLevel = high for 1.04 s", True), ("expect FanLevel = off within 0.96 s", True),
    ("expect FanLevel = high for 1.5 s", False), ("expect FanLevel = off within 0.5 s", False)])
def test_a_failure_near_an_end_on_a_bus_names_the_tolerance(tmp_path, line, hinted):
    path = write_scenario(tmp_path, "calibrate min_on_time = 1 s",
                          "set CoolantTemp = 110 and VehicleSpeed = 0 and AcRequest = off",
                          "set CoolantTemp = 70", line)
    with playing(path, "--with-ecu") as (player, peer):
        peer.send("123#00")
        assert ("--tolerance" in failure_of(player).get("hint", "")) == hinted


@pytest.mark.parametrize("kind", ["tcp", "socketcand"])
@pytest.mark.parametrize("command", [("run",), ("demo", "--on")])
def test_a_node_joins_a_bus_that_is_already_open_and_ends_with_it(command, kind):
    with Running("run", f"{kind}:0", "--listen-only") as host, Running(*command, host.bus) as node:
        assert f"joined {host.bus}" in node.err.text and "joined" not in host.err.text
        assert "in the ECU on 7E8" in fanecu("codes", host.bus).stdout
        host.stop()
        node.wait()
    assert "the other end has closed the bus" in node.err.text
