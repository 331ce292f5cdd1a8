"""replay: time, options, the summary and its hints."""
import os
import subprocess

import pytest

from harness import FANECU, ROOT, fanecu
from logs import Replay, coolant, healthy, line, sent_lines, time_of


def refusal(log, *options, status=2):
    return fanecu("replay", "-", *options, input=log, status=status).stderr


def test_the_fan_follows_the_log_in_its_own_time():
    replay = Replay(healthy(500, 509.9) + healthy(510, 511, degc=108) + healthy(511.1, 570))
    levels = [(change["time"], change["outputs"]["FanLevel"]) for change in replay.timeline]
    assert levels[:2] == [(0, 0), (10, 2)] and levels[-1] == (60, 0)
    assert replay.summary["outputs_on"]["Relay1"] == {"count": 1, "first_s": 10, "total_s": 50}
    assert replay.warnings == ""


def test_the_summary_gives_each_inputs_frames_range_and_longest_gap():
    log = line(1, coolant(80)) + line(1.25, coolant(95.5)) + line(2, coolant(170))
    summary = Replay(log + line(2.5, "123#R") + line(2.5, "20000100#0000000000000000")).summary
    assert summary["inputs"]["CoolantTemp"] == {
        "source": "Coolant.CoolantTemp", "frames": 3, "invalid_frames": 1, "min": 80, "max": 95.5,
        "longest_gap_s": 0.75, "invalid_causes": {"out of range": 1}, "counter_jumps": 0,
        "known_s": 1}
    assert [summary[key] for key in ("duration_s", "frames", "remote_frames", "error_frames")] == [
        1.5, 5, 1, 1]


def test_the_summary_names_what_the_vehicle_had_to_assume():
    assert "AcPressure 1600 kPa" in fanecu("replay", "-", input=healthy(0, 1)).stdout
    assert Replay(healthy(0, 1), "--profile", "truck-7.4l").summary["assumed"] == ["Ignition"]
    assert "Ignition" not in Replay(healthy(0, 1), "--input", "Ignition=2").summary["assumed"]


def test_a_remote_frame_neither_changes_coolant_nor_refreshes_its_timeout():
    log = healthy(0, 4) + "".join(line(4 + tenth / 10, "6E0#R2") for tenth in range(1, 20))
    replay = Replay(log)
    assert replay.set_at("U0100") == 5
    assert replay.summary["inputs"]["CoolantTemp"]["frames"] == 41


def test_out_holds_the_sent_frames_from_the_first_frame_to_the_last_plus_the_tail():
    log = line(7.05, coolant(90), "vcan3") + line(7.3, "123#", "vcan3")
    relay_lines = [text for text in sent_lines(log, "--tail", "0.25") if " 6C0#" in text]
    assert [time_of(text) for text in relay_lines] == [7.05, 7.15, 7.25, 7.35, 7.45, 7.55]
    assert relay_lines[0].startswith("(0000000007.050000) vcan3 6C0#")


def test_a_recording_replays_to_the_very_lines_that_the_node_sent(tmp_path):
    recording = tmp_path / "demo.log"
    fanecu("demo", "--speed", "10000", "--record", recording)
    own = [text for text in recording.read_text().splitlines() if " 6C" in text]
    assert len(own) > 1000
    assert fanecu("replay", recording, "--out", "-").stdout.splitlines() == own


def test_the_nodes_own_frames_count_for_time_but_are_not_traffic():
    log = line(0, "6C0#00") + healthy(1, 2) + "".join(line(t / 2, "6C0#00") for t in range(5, 20))
    replay = Replay(log, "--input", "Ignition=traffic")
    assert (replay.summary["duration_s"], replay.summary["own_frames"]) == (9.5, 16)
    assert (replay.timeline[-1]["time"], replay.timeline[-1]["key_on"]) == (2.75, False)


def test_a_recording_without_inputs_gives_its_frames_and_then_the_error():
    recording = sent_lines(line(5, coolant(90)), "--input", "CoolantTemp=90", "--tail", "0",
                           "--dbc", ROOT / "dbc" / "obd2.dbc")
    result = fanecu("replay", "-", "--out", "-", input="\n".join(recording), status=2)
    assert result.stdout.splitlines() == recording
    assert "no frame feeds an input" in result.stderr and "2 the node's own" in result.stderr


def test_a_diagnostic_request_in_the_log_is_answered():
    replies = [text for text in sent_lines(healthy(0, 1) + line(1, "7DF#0201050000000000"))
               if " 7E8#" in text]
    assert len(replies) == 1 and "7E8#03410582" in replies[0]


def test_the_clock_never_goes_back_and_a_jump_hangs_nothing():
    log = "".join(f"({seconds}) can0 {coolant(90)}\n" for seconds in (10.0, 9.9, 430000.0))
    times = [time_of(text) for text in sent_lines(log)]
    assert times == sorted(times) and times[0] == 10
    assert max(time for time in times if time < 430000) == 910
    replay = Replay(log)
    assert replay.summary["duration_s"] == 900
    assert "standard input:3:" in replay.warnings and "skipped" in replay.warnings


def test_frames_after_a_skipped_gap_are_sent_in_the_logs_time():
    assert time_of(sent_lines(healthy(0, 1) + healthy(5000, 5001))[-1]) == 5001


@pytest.mark.parametrize("gap_s, warned", [(900, False), (900.1, True)])
def test_a_gap_of_15_minutes_runs_whole(gap_s, warned):
    replay = Replay(healthy(0, 0) + healthy(gap_s, gap_s))
    assert (replay.summary["duration_s"], bool(replay.warnings)) == (900, warned)


def test_a_small_step_back_adds_no_time():
    replay = Replay(healthy(10, 12) + healthy(11.1, 13))
    assert (replay.summary["duration_s"], replay.warnings) == (3, "")


def test_a_step_back_of_a_second_starts_an_operation_cycle():
    replay = Replay(healthy(10, 12, degc=108) + healthy(11, 13))
    assert replay.summary["duration_s"] == 4
    assert "standard input:64: time steps back by 1 s" in replay.warnings
    assert replay.summary["outputs_on"]["FanLevel"]["total_s"] == 2  # not the 50 s of its timer


@pytest.mark.parametrize("jitter_s", [0, 0.01])
def test_gaps_that_look_like_times_are_not_passed_over_in_silence(jitter_s):
    log = "".join(line(0.1 + jitter_s * (-1) ** count, coolant(90)) for count in range(20))
    assert "gaps between frames" in refusal(log)


def test_iface_is_needed_only_when_an_input_is_on_two():
    apart = line(0, coolant(90)) + line(0, "6E2#0064", "can1") + line(0, "123#", "can1")
    assert Replay(apart + line(1, "123#")).summary["inputs"]["VehicleSpeed"]["max"] == 10
    both = apart + line(1, coolant(120), "can1")
    assert ":4: ID 6E0, which feeds CoolantTemp, is on both can0 and can1" in refusal(both)
    assert Replay(both, "--iface", "can0").summary["inputs"]["CoolantTemp"]["max"] == 90
    assert Replay(both, "--iface", "can1").summary["inputs"]["CoolantTemp"]["min"] == 120
    assert 'the log has "can0" "can1"' in refusal(both, "--iface", "can7")


def test_a_log_that_feeds_no_input_says_what_it_held():
    log = line(0, "18FEEE00#00") + line(1, "123#00") + line(2, "123#00")
    message = refusal(log)
    assert "3 frames" in message and "2 IDs: 123, 18FEEE00" in message and "--dbc" in message


def test_an_input_is_found_among_more_ids_than_are_counted():
    log = "".join(line(0, f"{id:08X}#00") for id in range(5000))
    assert "2048 or more IDs" in refusal(log)
    assert Replay(log + line(1, coolant(90))).summary["inputs"]["CoolantTemp"]["frames"] == 1


def test_dropped_frames_get_the_timeout_that_avoids_the_code():
    log = healthy(0, 5) + healthy(5.1, 7, without="6E0") + healthy(7.1, 9)
    assert "--set CoolantTemp.timeout=3s" in Replay(log).hints
    assert "Ignition" not in Replay(log).hints
    assert Replay(log, "--set", "CoolantTemp.timeout=3s").summary["dtcs"] == {}


def test_a_silent_bus_gets_the_key_that_avoids_the_code():
    log = healthy(0, 5) + healthy(60, 65)
    assert "--input Ignition=traffic" in Replay(log).hints
    assert Replay(log, "--input", "Ignition=traffic").summary["dtcs"] == {}


def test_an_input_that_was_not_logged_gets_the_constant_that_avoids_the_code():
    log = healthy(0, 5, without="6E2")
    assert "--input VehicleSpeed=0" in Replay(log).hints
    assert Replay(log, "--input", "VehicleSpeed=0").summary["dtcs"] == {}


def test_an_input_that_starts_late_gets_the_option_that_avoids_the_code():
    log = healthy(0, 5, without="6E2") + healthy(5.1, 6)
    assert "U0121: VehicleSpeed first comes after 5.1 s" in Replay(log).hints
    assert Replay(log, "--no-timeouts").summary["dtcs"] == {}


def test_a_code_in_the_tail_gets_the_option_that_avoids_it():
    assert "--no-timeouts" in Replay(healthy(0, 5), "--tail", "5").hints
    assert Replay(healthy(0, 5), "--tail", "5", "--no-timeouts").summary["dtcs"] == {}


def test_a_sender_that_dies_on_a_living_bus_is_not_blamed_on_the_logger():
    replay = Replay(healthy(0, 5) + healthy(5.1, 30, without="6E0"))
    assert (replay.set_at("U0100"), replay.hints) == (6, "")


def test_the_fault_memory_is_read_and_left_alone(tmp_path):
    memory = tmp_path / "faults.nvm"
    saved = (ROOT / "tests" / "formats" / "v1" / "faults.nvm").read_bytes()
    memory.write_bytes(saved)
    assert Replay(healthy(0, 1), "--nvm", memory, "--tail", "9").timeline[0]["stored_dtcs"]
    assert memory.read_bytes() == saved and os.listdir(tmp_path) == ["faults.nvm"]
    assert "missing.nvm" in refusal(healthy(0, 1), "--nvm", tmp_path / "missing.nvm")


@pytest.mark.parametrize("option", ["--out", "--report"])
def test_no_output_overwrites_the_log(tmp_path, option):
    log = tmp_path / "car.log"
    log.write_text(healthy(0, 1))
    (tmp_path / "link").symlink_to(log)
    assert "would overwrite" in fanecu("replay", log, option, tmp_path / "link", status=2).stderr
    with open(log) as stdin:
        fanecu("replay", "-", option, log, stdin=stdin, status=2)
    assert log.read_text() == healthy(0, 1)


def test_the_two_outputs_cannot_share_a_file(tmp_path):
    message = refusal(healthy(0, 1), "--out", tmp_path / "a", "--report", f"{tmp_path}/./a")
    assert "would overwrite" in message


def test_a_replay_that_fails_leaves_an_older_result(tmp_path):
    out = tmp_path / "out.log"
    out.write_text("older")
    refusal(healthy(0, 1) + "nonsense\n", "--strict", "--out", out)
    assert out.read_text() == "older" and os.listdir(tmp_path) == ["out.log"]
    fanecu("replay", "-", "--out", out, input=healthy(0, 1))
    assert out.read_text().splitlines() == sent_lines(healthy(0, 1))


def test_a_replay_that_is_ended_leaves_no_file_behind(tmp_path):
    command = [FANECU, "replay", "-", "--out", "-", "--report", tmp_path / "report.html"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write((healthy(0, 0) + healthy(30, 30)).encode())
        process.stdin.flush()
        process.stdout.readline()
        process.terminate()
    assert os.listdir(tmp_path) == []


def test_a_full_disk_and_a_wrong_path_are_told_apart(tmp_path):
    assert "No space left" in refusal(healthy(0, 1), "--out", "/dev/full", status=3)
    assert "check the path" in refusal(healthy(0, 1), "--report", tmp_path / "no" / "r.html")


@pytest.mark.parametrize("tail", ["-1", "soon", "1e99"])
def test_a_bad_tail_is_refused(tail):
    assert "--tail" in refusal(healthy(0, 1), f"--tail={tail}")
