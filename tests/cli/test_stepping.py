"""run --speed, run --stepped, and POST /api/steps."""
import time

import pytest

from harness import fanecu
from live_checks import assert_replay_gives_the_recording
from panel_client import Panel
from running import COOL, FAN_HIGH, HOT, Running, SlcanClient, wait_until

IDLING = "set CoolantTemp = 90 and VehicleSpeed = 0 and AcRequest = off"


class Node(Panel):
    def __init__(self, *options):
        super().__init__("run", "tcp:0", *options)
        self.bus_port = int(self.err.wait_for(r"^ready on tcp:(\d+)$")[1])

    def play(self, *lines, status=200):
        return self.post("/api/steps", {"steps": "\n".join(lines)}, status)


@pytest.fixture
def node():
    with Node("--stepped") as stepped:
        yield stepped


def texts(answer):
    return [f"{frame['id']:03X}#{frame['data']}" for frame in answer["frames"]]


def test_the_clock_moves_only_when_told_and_the_50_s_timer_takes_no_waiting(node):
    time.sleep(0.2)
    assert node.get()["time"] == 0
    node.play(IDLING, "wait 1 s", "set CoolantTemp = 110", "wait 1 s", "set CoolantTemp = 90")
    held = node.play("wait 48.999 s")
    assert (held["state"]["time"], held["state"]["outputs"]["Relay1"]) == (50.999, 1)
    assert node.play("wait 1 ms")["state"] == node.get()
    assert node.get()["outputs"]["Relay1"] == 0 and held["failure"] is None


def test_set_sends_an_input_on_its_cycle_until_stop(node):
    frames = node.play("set CoolantTemp = 110", "wait 300 ms")["frames"]
    assert [frame for frame in frames if frame["id"] == 0x6E0] == [
        {"time": time_s, "id": 0x6E0, "extended": False, "data": "0640"}
        for time_s in (0, 0.1, 0.2, 0.3)]
    assert HOT not in texts(node.play("stop CoolantTemp", "wait 1 s"))


def test_every_frame_of_a_step_reaches_the_bus_in_order(node):
    with SlcanClient(node.bus_port) as client:
        sent = texts(node.play(IDLING, "wait 2 min", "request 09 02 expecting 49 02 ..."))
        wait_until(lambda: len(client.lines) >= len(sent))
    assert len(sent) > 4 * 1200 and client.lines == sent


def test_what_waits_on_the_bus_is_taken_in_before_time_moves(node):
    with SlcanClient(node.bus_port) as client:
        for turn in range(50):
            degc, frame = ((90, COOL), (110, HOT))[turn % 2]
            client.send(frame)
            answer = node.play("wait 10 ms")
            assert answer["state"]["inputs"]["CoolantTemp"]["value"] == degc
            assert frame not in texts(answer)


def test_a_failed_expectation_ends_the_request_and_is_told_as_test_tells_it(node):
    answer = node.play(IDLING, "", "expect FanLevel = high within 2 s", "set CoolantTemp = 110")
    assert answer["failure"] == {
        "line": 3, "step": "expect FanLevel = high within 2 s", "expected": "FanLevel = high",
        "actual": "FanLevel = off", "changes": [{"time": 0, "text": f"line 1: {IDLING}"}]}
    assert answer["state"]["inputs"]["CoolantTemp"]["value"] == 90


def test_a_request_goes_on_from_what_earlier_ones_left(node):
    node.play("ramp CoolantTemp to 100 over 1 s", status=400)
    node.play(IDLING, "drive")
    state = node.play("set car speed = 50", "ramp CoolantTemp to 100 over 10 s")["state"]
    assert [state["inputs"][name]["value"] for name in ("VehicleSpeed", "CoolantTemp")] == [50, 100]


@pytest.mark.parametrize("line, cause", [
    ("wiat 1 s", "did you mean wait"),
    ("set CoolantTemp = 9000", "cannot carry"),
    ("profile geo", "--profile"),
    ("wait 3599.1 s", "an hour at most"),
])
def test_a_bad_step_is_refused_with_its_line_and_none_of_the_steps_run(node, line, cause):
    before = node.get()
    answer = node.play("set CoolantTemp = 110", "wait 1 s", line, status=400)
    assert answer["line"] == 3 and answer["error"].startswith("line 3: ")
    assert cause in answer["error"] and node.get() == before


@pytest.mark.parametrize("body", [{}, {"steps": ["wait 1 s"]}, {"steps": "", "step": ""}])
def test_a_body_of_another_shape_is_shown_the_right_one(node, body):
    assert '{"steps": ' in node.post("/api/steps", body, 400)["error"]


def test_a_stepped_run_replays_to_the_same_frames(tmp_path):
    log = tmp_path / "stepped.log"
    with Node("--stepped", "--record", log) as node, SlcanClient(node.bus_port) as client:
        node.play(IDLING, "wait 1 s", "set CoolantTemp = 110", "fault Fan1 = failed",
                  "set AcRequest = on", "repair Fan1", "wait 5 ms", "unplug Relay1", "wait 1 s")
        client.send("7E0#0414FFFFFF")
        node.play("plug Relay1", "stop CoolantTemp", "wait 10 min", "request 11 01 expecting 51 01")
        node.play("wait 20 s", "fault Relay1 = open")
    assert len(assert_replay_gives_the_recording(log)) > 6000


def test_a_run_that_starts_unpowered_and_misbehaves_replays_too(tmp_path):
    log = tmp_path / "stepped.log"
    with Node("--stepped", "--record", log, "--fault", "ECU=unpowered") as node:
        assert node.play("wait 1.25 s")["frames"] == []
        node.play("repair ECU", "set CoolantTemp = -45", "wait 9 s", "fault FanCommand = short",
                  "wait 1 s", "fault FanCommand = bad-checksum", "jumper battery to relay.out",
                  "set CoolantTemp = 90", "clear codes", "wait 1 s", "fault Coolant = silent",
                  "wait 5 s")
    assert len(assert_replay_gives_the_recording(log)) > 150


def test_a_later_request_adds_a_signal_to_the_restbus_and_a_refused_one_adds_none(node):
    node.play("set Speed.VehicleSpeed = 50", "wiat", status=400)
    assert "6E8#0320" in texts(node.play("set Engine.EngineSpeed = 800"))
    sent = texts(node.play("set Coolant.CoolantTemp = 110", "wait 100 ms"))
    assert {frame for frame in sent if frame.startswith("6E")} == {"6E8#0320", HOT}


@pytest.mark.parametrize("command", [("run", "tcp:0"), ("demo",)])
def test_a_running_clock_plays_the_steps_that_take_no_time(command):
    with Panel(*command) as panel:
        def play(text, status=200):
            return panel.post("/api/steps", {"steps": text}, status)

        answer = play("set CoolantTemp = 110\nset AcRequest = on\nfault Fan1 = failed\n"
                      "expect FanLevel = high and Fan1Speed = 0\nrequest 01 05 expecting 41 05 96")
        assert answer["failure"] is None and HOT in texts(answer)
        for slow in ("wait 1 ms", "key cycle", "expect Mil = off for 1 s",
                     "request 3E 80 expecting no reply"):
            assert "--stepped" in play(slow, 400)["error"]


def test_a_scaled_clock_runs_the_timer_sooner():
    began = time.monotonic()
    with Running("run", "tcp:0", "--speed", "100", "--no-timeouts",
                 "--input", "VehicleSpeed=0", "--input", "AcRequest=0",
                 "--set", "monitor_pause_time=1h") as node, SlcanClient(node.port) as client:
        client.send(HOT, COOL)
        client.wait_for(FAN_HIGH)
        client.wait_for("6C0#00", next(i for i, frame in enumerate(client.lines)
                                       if frame.startswith(FAN_HIGH)))
    assert 0.5 <= time.monotonic() - began < 50


def test_a_stepped_node_on_a_pipe_ends_with_it():
    with Running("run", "-", "--stepped", "--http", "0") as node:
        node.process.stdin.close()
        node.wait()


@pytest.mark.parametrize("options, cause", [
    (["--stepped"], "add --http"),
    (["--stepped", "--http", "0", "--speed", "2"], "no speed"),
    (["--speed", "0"], "--speed must be from"),
])
def test_a_clock_that_cannot_work_is_refused(options, cause):
    assert cause in fanecu("run", "-", *options, status=2).stderr


def test_explaining_the_fan_does_not_move_it(node):
    """Each answer explains the fan, by trying what the pressure switch would do."""
    node.play(IDLING, "wait 1 s", "set CoolantTemp = 110 and AcRequest = on", "wait 1005 ms")
    assert node.play("expect ReasonAc = on for 1 s")["failure"] is None
