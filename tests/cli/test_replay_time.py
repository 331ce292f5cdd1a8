"""replay: stamps that step back, several logs as one drive, and windows."""
import base64
import json

import pytest

import binary_logs
from harness import ROOT, fanecu
from logs import Replay, coolant, heading_of, healthy, line, sent_lines, time_of


def fan_on_s(replay):
    return replay.summary["outputs_on"]["FanLevel"]["total_s"]


def with_a_stale_round(before="", after=""):
    """The fan starts at 120 degC, and 105 is inside its hysteresis."""
    return (healthy(100, 104.9, degc=120) + healthy(105, 107.9, degc=105) + before
            + healthy(105.2, 105.2, degc=105) + after + healthy(108.1, 115, degc=105))


def test_a_round_of_stale_stamps_is_no_restart():
    replay = Replay(with_a_stale_round(), "--set", "min_on_time=0")
    assert (replay.summary["duration_s"], fan_on_s(replay)) == (15, 15)
    assert (replay.summary["stale_stamps"], replay.summary["restarts"]) == (3, 0)
    assert ":241: time steps back by 2.7 s and returns" in replay.warnings
    assert "3 stale stamps" in fanecu("replay", "-", input=with_a_stale_round()).stdout


def test_the_option_that_the_warning_names_makes_it_one():
    assert "--step-back restart" in Replay(with_a_stale_round()).warnings
    replay = Replay(with_a_stale_round(), "--step-back", "restart")
    assert (replay.summary["duration_s"], replay.summary["restarts"]) == (17.7, 1)


def test_a_bad_line_among_the_stale_ones_still_stops_strict():
    fanecu("replay", "-", "--strict", input=with_a_stale_round(after="nonsense\n"), status=2)


@pytest.mark.parametrize("meaning, duration_s, on_s",
                         [("restart", 20, 10), ("continue", 20.1, 20.1), ("stale", 10, 10)])
def test_a_clock_that_stays_back_means_what_the_option_says(meaning, duration_s, on_s):
    replay = Replay(healthy(0, 10, degc=120) + healthy(0, 10, degc=105), "--step-back", meaning)
    assert (replay.summary["duration_s"], fan_on_s(replay)) == (duration_s, on_s)


@pytest.mark.parametrize("period_s", [60, 65.536, 4294.967296])
def test_an_adapters_clock_wraps_without_a_restart(period_s):
    log = "".join(line((period_s - 4.95 + tenth / 10) % period_s, coolant(105 if tenth else 120))
                  for tenth in range(101))
    replay = Replay(log, "--no-timeouts")
    assert (replay.summary["duration_s"], fan_on_s(replay)) == (10, 10)
    assert f"wrap at {period_s} s" in replay.warnings and "--step-back restart" in replay.warnings


def test_a_log_of_a_minute_that_begins_again_at_zero_has_not_wrapped():
    replay = Replay(healthy(0, 59.9) + healthy(0, 5))
    assert replay.summary["restarts"] == 1 and "--step-back continue" in replay.warnings


def drive():
    """Rows of microseconds, ID and data: a fan that cycles, and a speed that gets lost."""
    for tenth in range(1500):
        degc = 101 + abs(tenth % 700 - 350) / 40
        yield tenth * 100_000, 0x6E0, coolant(degc)[4:]
        yield tenth * 100_000 + 1000, 0x6E1, "00"
        if not 900 < tenth < 960:
            yield tenth * 100_000 + 2000, 0x6E2, "0000"


def spaced(data):
    return " ".join(data[i:i + 2] for i in range(0, len(data), 2))


def asc_line(us, id, data):
    return f"{us / 1e6:11.6f} 1 {id:X} Rx d {len(data) // 2} {spaced(data)}\n"


def time_of_day(seconds):
    return f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def busmaster_line(us, id, data):
    return (f"{time_of_day(us // 10**6)}:{us // 100 % 10_000:04} Rx 1 0x{id:X} s "
            f"{len(data) // 2} {spaced(data)}\n")


def text_log(header, write_line):
    return lambda rows: header + "".join(write_line(*row) for row in rows)


def binary_log(write, **options):
    return lambda rows: write([binary_logs.Frame(us, 1, id, bytes.fromhex(data))
                               for us, id, data in rows], **options)


FORMATS = {
    "candump": text_log("", lambda us, id, data: line(us / 1e6, f"{id:03X}#{data}")),
    "screen": text_log(
        "", lambda us, id, data:
        f" ({us / 1e6:017.6f})  can0  {id:03X}   [{len(data) // 2}]  {spaced(data)}\n"),
    "asc": text_log("base hex  timestamps absolute\n", asc_line),
    "trc": text_log(";$FILEVERSION=1.1\n", lambda us, id, data:
                    f"  1) {us / 1e3:11.1f}  Rx  {id:04X}  {len(data) // 2}  {spaced(data)}\n"),
    "savvycan": text_log(
        heading_of("savvycan.csv"), lambda us, id, data:
        f"{us},{id:08X},false,Rx,0,{len(data) // 2},{spaced(data).replace(' ', ',')}\n"),
    "python-can": text_log(
        heading_of("python-can.csv"), lambda us, id, data:
        f"{us / 1e6},{id:#x},0,0,0,{len(data) // 2},"
        f"{base64.b64encode(bytes.fromhex(data)).decode()}\n"),
    "busmaster": text_log(heading_of("busmaster.txt"), busmaster_line),
    "canhacker": text_log(heading_of("canhacker.trc"), lambda us, id, data:
                          f"{us / 1e6 % 60:06.3f} {id:X} {len(data) // 2} {spaced(data)}\n"),
    "canking": text_log(heading_of("canking.txt"), lambda us, id, data:
                        f" 0    {id:08X}   {len(data) // 2}  {spaced(data)}   {us / 1e6:.6f} R\n"),
    "blf": binary_log(binary_logs.blf),
    "pcap": binary_log(binary_logs.pcap),
    "pcapng": binary_log(binary_logs.pcapng),
    "unfinalised mf4": binary_log(binary_logs.unfinalised_mf4),
    "compressed mf4": binary_log(binary_logs.sorted_mf4, packed=True),
}


def ten_parts(rows):
    size = len(rows) // 10 + 1
    return [rows[start:start + size] for start in range(0, len(rows), size)]


def results(folder, logs, *options):
    paths = [folder / f"{number}.log" for number in range(len(logs))]
    for path, log in zip(paths, logs):
        path.write_bytes(log.encode() if isinstance(log, str) else log)
    return [fanecu("replay", *paths, *options, *output).stdout
            for output in (["--json"], ["--out", "-"])]


@pytest.mark.parametrize("from_zero", [False, True], ids=["one clock", "each from zero"])
@pytest.mark.parametrize("kind", FORMATS)
def test_ten_parts_give_the_very_result_of_the_whole(tmp_path, kind, from_zero):
    write, rows = FORMATS[kind], list(drive())
    whole = results(tmp_path, [write(rows)])
    parts = [write([(us - from_zero * part[0][0], *rest) for us, *rest in part])
             for part in ten_parts(rows)]
    assert len(parts) == 10 and whole[0].count("\n") > 8 and "U0121" in whole[0]
    assert results(tmp_path, parts) == whole


LOOPING_CLOCKS = {
    "canhacker": text_log(heading_of("canhacker.trc"), lambda seconds, degc:
                          f"{seconds % 60}.900 6E0 2 {spaced(coolant(degc)[4:])}\n"
                          f"{(seconds + 1) % 60}.400 6E1 1 00\n"),
    "busmaster": text_log(heading_of("busmaster.txt"), lambda seconds, degc:
                          f"{time_of_day(seconds)}:9000 Rx 1 0x6E0 s 2 "
                          f"{spaced(coolant(degc)[4:])}\n"),
    "table": text_log("Time,CoolantTemp (degC)\n", lambda seconds, degc:
                      f"{time_of_day(seconds)},{degc}\n"),
}


@pytest.mark.parametrize("cut", [1, 4, 5, 6, 8], ids="cut {} s in".format)
@pytest.mark.parametrize("kind", LOOPING_CLOCKS)
def test_a_looping_clock_runs_on_through_the_parts(tmp_path, kind, cut):
    """Midnight is 5 s in, and the coolant is hot from 9 s on."""
    rows = [(86395 + second, 120 if second >= 9 else 90) for second in range(12)]
    paths = [tmp_path / "a", tmp_path / "b"]
    for path, part in zip(paths, (rows[:cut], rows[cut:])):
        path.write_text(LOOPING_CLOCKS[kind](part))
    result = fanecu("replay", *paths, "--set", "VehicleSpeed.timeout=1min",
                    "--set", "AcRequest.timeout=1min", "--set", "CoolantTemp.timeout=1min")
    assert "9.000 s  fan high" in result.stdout and "follow on" not in result.stderr
    assert ("run on from the log before" in result.stderr) == (cut >= 5)


def test_a_looping_clock_that_does_not_fit_the_log_before_only_follows_on(tmp_path):
    paths = [tmp_path / "a", tmp_path / "b"]
    for path, seconds in zip(paths, (range(55, 65), range(6, 9))):
        path.write_text(LOOPING_CLOCKS["canhacker"]((second, 90) for second in seconds))
    warnings = fanecu("replay", *paths).stderr
    assert "taken to follow on" in warnings and "run on" not in warnings


def test_parts_whose_stamps_are_gaps_give_the_result_of_the_whole(tmp_path):
    header, rows = "base hex  timestamps relative\n", list(drive())
    lines = [asc_line(us - before[0], *rest) for before, (us, *rest) in zip(rows[:1] + rows, rows)]
    assert (results(tmp_path, [header + "".join(part) for part in ten_parts(lines)])
            == results(tmp_path, [header + "".join(lines)]))


@pytest.mark.parametrize("cut", range(240, 244))
def test_a_cut_among_stale_stamps_changes_nothing(tmp_path, cut):
    lines = with_a_stale_round().splitlines(keepends=True)
    assert (results(tmp_path, ["".join(lines[:cut]), "".join(lines[cut:])])
            == results(tmp_path, ["".join(lines)]))


def test_logs_out_of_order_are_not_joined_in_silence(tmp_path):
    (tmp_path / "a.log").write_text(healthy(1000, 1010))
    (tmp_path / "b.log").write_text(healthy(1010.1, 1020))
    assert fanecu("replay", "a.log", "b.log", cwd=tmp_path).stderr == ""
    assert "a.log:1: it starts 20 s before the log before it ends" in fanecu(
        "replay", "b.log", "a.log", cwd=tmp_path).stderr


def test_a_recordings_steps_go_on_through_its_parts_and_end_with_the_next_recording(tmp_path):
    def turning_s(*logs):
        last = fanecu("replay", *logs, "--json", cwd=tmp_path).stdout.splitlines()[-1]
        return json.loads(last)["summary"]["turning_s"]

    for name, start_s in ("a", 10), ("b", 20), ("c", 30):
        (tmp_path / name).write_text(healthy(start_s, start_s + 10, degc=120))
    (tmp_path / "a.steps").write_text(
        "start 10.000000\nat 24.000000 after 0\nfault Fan1 = failed\n")
    assert turning_s("a", "b", "c") == 14
    (tmp_path / "c.steps").write_text(
        "start 30.000000\nat 33.000000 after 0\nfault Fan1 = failed\n")
    assert turning_s("a", "b", "c") == 14 + 3
    assert "would overwrite" in fanecu("replay", "a", "b", "c", "--csv", "c.steps", cwd=tmp_path,
                                       status=2).stderr


DRIVE = (ROOT / "examples" / "drive.log").read_text()


@pytest.mark.parametrize("profile", ["l29", "gm-pwm"])
def test_a_windows_events_are_those_of_the_whole_run(profile):
    whole = Replay(DRIVE, "--profile", profile).timeline
    times = [change["time"] for change in whole]
    for from_s, to_s in (350, 810), (times[2], times[5]), (0, 400), (1, 2):
        window = Replay(DRIVE, "--profile", profile, "--from", from_s, "--to", to_s)
        assert window.timeline == [change for change in whole if from_s <= change["time"] <= to_s]


def test_a_window_keeps_the_hysteresis_and_sums_only_itself():
    log = healthy(0, 9.9, degc=120) + healthy(10, 100, degc=105)
    summary = Replay(log, "--from", "1min", "--to", "90 s").summary
    assert summary["outputs_on"]["Relay1"] == {"count": 1, "first_s": 60, "total_s": 30}
    assert summary["window"] == {"from_s": 60, "to_s": 90}
    assert (summary["duration_s"], summary["frames"]) == (30, 3 * 301)
    assert summary["inputs"]["CoolantTemp"]["max"] == 105
    sent = sent_lines(log, "--from", "60", "--to", "90")
    assert sent == [text for text in sent_lines(log) if 60 <= time_of(text) <= 90]


def test_a_code_before_the_window_is_not_in_it():
    log = healthy(0, 5) + healthy(5.1, 8, without="6E2") + healthy(8.1, 30)
    assert "U0121" in Replay(log).summary["dtcs"]
    replay = Replay(log, "--from", "20", "--fail-on", "dtc")
    assert (replay.summary["dtcs"], replay.hints) == ({}, "")


@pytest.mark.parametrize("options, cause", [
    (["--from", "11"], "--from 11 s is after its end, at 10.000 s"),
    (["--from", "5", "--to", "4"], "--to must be later"),
    (["--from", "1700000000"], "count from the first frame"),
    (["--step-back", "restrat"], "did you mean restart"),
    (["-"], "only once"),
])
def test_bad_times_are_refused(options, cause):
    assert cause in fanecu("replay", "-", *options, input=healthy(0, 10), status=2).stderr
