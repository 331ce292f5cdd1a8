"""replay --on: a log at its own pace, on the pipe and on a TCP bus."""
import json
import time

from harness import fanecu
from logs import Replay, healthy, line
from running import HOT, Running, SlcanClient

LOG = (healthy(500, 500.9) + line(501, "123#R2") + line(501, "6C0#FFFF")
       + healthy(501, 503, degc=110))


def frames_of(lines):
    return [text.split()[2] for text in lines]


def test_the_bus_gets_the_logs_frames_and_the_nodes_in_place_of_the_old_ones(tmp_path):
    log = tmp_path / "car.log"
    log.write_text(LOG)
    started = time.monotonic()
    with Running("replay", log, "--on", "-", "--speed", "10", "--json") as replay:
        replay.wait()
    assert time.monotonic() - started >= 0.3
    frames = frames_of(replay.out.lines)
    own = frames_of(fanecu("replay", log, "--out", "-").stdout.splitlines())
    assert [frame for frame in frames if frame.startswith("6C")] == own
    assert [frame for frame in frames if not frame.startswith("6C")] == [
        frame for frame in frames_of(LOG.splitlines()) if frame != "6C0#FFFF"]
    *timeline, last = (json.loads(text) for text in replay.err.lines if text.startswith("{"))
    offline = Replay(LOG)
    assert (timeline, last["summary"]) == (offline.timeline, offline.summary)


def test_a_loop_keeps_its_cycle_answers_a_scan_tool_and_sums_up_when_stopped(tmp_path):
    log = tmp_path / "car.log"
    log.write_text(healthy(500, 500.5, degc=110))
    with Running("replay", log, "--on", "tcp:0", "--loop", "--speed", "5", "--json") as replay:
        with SlcanClient(replay.port) as client:
            client.wait_for(HOT, start=100)
            client.send("7DF#0201050000000000")
            client.wait_for("7E8#034105")
    summary = json.loads(replay.out.lines[-1])["summary"]
    assert summary["inputs"]["CoolantTemp"]["longest_gap_s"] == 0.1
    assert (summary["dtcs"], summary["restarts"], replay.warnings()) == ({}, 0, [])


def test_a_log_with_no_length_cannot_loop(tmp_path):
    (tmp_path / "car.log").write_text(healthy(5, 5))
    assert "cannot --loop" in fanecu("replay", tmp_path / "car.log", "--on", "tcp:0", "--loop",
                                     status=2).stderr
