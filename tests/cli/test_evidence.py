"""A replay says only what its log shows: unknown time, and too little evidence under --fail-on."""
import random
import statistics

import pytest

from harness import fanecu
from logs import Replay, healthy, line

NO_TIMER = ("--set", "min_on_time=0")


def table(rows, headings="CoolantTemp (degC)"):
    return f"Time (s),{headings}\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def steady(times, *cells):
    return [(time, *cells) for time in times]


def summary_of(rows, *options, headings="CoolantTemp (degC)"):
    return Replay(table(rows, headings), *options).summary


def failure_of(log, *options):
    return fanecu("replay", "-", "--fail-on", *options, input=log, status=1).stdout


@pytest.mark.parametrize("log, options", [
    (table([(0, "-", 0), (30, "-", 50), (90, "", 0)], "CoolantTemp,VehicleSpeed"), []),
    (line(0, "7E8#03410D3C") + line(9, "7E8#03410D3C"), ["--map", "obd2"]),
    (healthy(0, 5, without="6E0"), ["--no-timeouts"]),
], ids=["table", "OBD", "no timeouts"])
def test_a_log_with_no_coolant_and_no_timeout_is_an_error(log, options):
    result = fanecu("replay", "-", "--fail-on", "dtc", *options, input=log, status=2)
    assert "the log has no coolant reading" in result.stderr and "never on" not in result.stdout


@pytest.mark.parametrize("times, known_s", [
    ([0, 1, 2, 12, 13], 13), ([0, 1, 2, 12.5, 13.5], 3),
    ([0, 3, 6, 36, 39], 39), ([0, 3, 6, 37, 40], 9),
    ([0, 60, 120, 180], 180),
    ([0, 500, 501, 502, 503], 3),
    ([0, 0, 0, 20, 20, 20, 40, 40, 40], 40),
    ([0, 100, 200, 90_000, 90_100], 300),
], ids=["10 s", "over 10 s", "ten gaps", "over ten gaps", "a slow logger", "the first gap",
        "shared times", "a gap that is skipped"])
def test_a_gap_is_unknown_over_ten_usual_gaps_and_over_10_s(times, known_s):
    summary = summary_of(steady(times, 110))
    assert summary["inputs"]["CoolantTemp"]["known_s"] == known_s
    assert summary["outputs_on"]["FanLevel"] == {"count": 1, "first_s": 0, "total_s": known_s}
    assert summary["unknown_s"] == summary["duration_s"] - known_s


def test_time_before_the_first_reading_and_long_after_the_last_is_unknown():
    log = table([(time, 90 if 20 <= time <= 24 else "", 0) for time in range(0, 301, 2)],
                "CoolantTemp (degC),VehicleSpeed (km/h)")
    inputs = Replay(log).summary["inputs"]
    assert (inputs["CoolantTemp"]["known_s"], inputs["VehicleSpeed"]["known_s"]) == (4, 300)
    assert inputs["CoolantTemp"]["longest_gap_s"] == 276
    text = failure_of(log, "dtc")
    assert "coolant is known for 4 s of 5 min" in text and "never on while coolant is known" in text
    assert "in 2 gaps, the longest from 24.000 s to 300.000 s" in text


def test_a_fan_that_runs_only_in_unknown_time_is_not_counted_but_a_dtc_is():
    rows = [(time, 90 if time < 5 or time > 95 else "", 400 if 40 <= time < 60 else 0,
             int(20 <= time < 30)) for time in range(101)]
    summary = summary_of(rows, *NO_TIMER, headings="CoolantTemp,VehicleSpeed,AcRequest")
    assert "FanLevel" not in summary["outputs_on"] and "P0500" in summary["dtcs"]


def test_an_input_with_a_timeout_is_known_for_that_long_and_its_failsafe_counts():
    summary = Replay(healthy(0, 10) + healthy(10.1, 30, without="6E0")).summary
    assert summary["inputs"]["CoolantTemp"]["known_s"] == 11
    assert summary["outputs_on"]["FanLevel"]["total_s"] == 19


def test_an_invalid_reading_is_not_known():
    log = table(steady(range(4), 90) + steady(range(4, 11), 200))
    assert Replay(log).summary["inputs"]["CoolantTemp"]["known_s"] == 4


@pytest.mark.parametrize("seed", range(12))
def test_the_sums_are_those_of_the_rows_that_are_no_pause_apart(seed):
    chance = random.Random(seed)
    gaps = chance.choices([1, 2, 4, 11, 30, 200], [6, 6, 6, 1, 1, 1], k=60)
    rows = [(sum(gaps[:i]), chance.choice([90, 110]), chance.choice([0, 1])) for i in range(61)]
    start, end = chance.choice([0, chance.choice(rows[:20])[0], 33]), rows[-1][0]
    longest = max(10, 10 * statistics.median_low(gaps))
    seconds = [(degc == 110, fan == 1) for (time, degc, fan), gap in zip(rows, gaps)
               if gap <= longest for second in range(time, time + gap) if second >= start]

    summary = summary_of(rows, "--compare", "Fan", "--from", str(start), *NO_TIMER,
                         headings="CoolantTemp (degC),Fan")
    assert summary["inputs"]["CoolantTemp"]["known_s"] == len(seconds)
    assert summary["unknown_s"] == end - start - len(seconds)
    assert summary["outputs_on"]["FanLevel"]["total_s"] == sum(ours for ours, _ in seconds)
    assert [summary["compare"][key] for key in ("compared_s", "agreement", "baseline")] == (
        pytest.approx([len(seconds), statistics.mean(ours == real for ours, real in seconds),
                       statistics.mean(not real for _, real in seconds)]))


def test_a_pause_adds_no_agreement_and_no_edge():
    rows = steady(range(9), 90, 1) + steady([700, 701, 702], 70, 0)
    found = summary_of(rows, "--compare", "Fan", headings="CoolantTemp,Fan")["compare"]
    assert (found["compared_s"], found["agreement"], found["baseline"]) == (10, 0.2, 0.2)
    assert (found["edges"], found["edge_count"]) == ([], 0)


@pytest.mark.parametrize("bad, status", [(3, 0), (4, 1)])
def test_over_one_line_in_a_hundred_unreadable_is_too_little_evidence(bad, status):
    log = healthy(0, 9.8) + "garbled\n" * bad
    result = fanecu("replay", "-", "--fail-on", "dtc", input=log, status=status)
    assert ("4 of 301 lines are unreadable" in result.stdout) == bool(status)
    fanecu("replay", "-", input=log)


def test_a_real_fan_that_is_known_for_under_half_of_the_log_fails():
    log = table([(time, 90, 0 if time < 40 else "") for time in range(101)], "CoolantTemp,Fan")
    assert "the real fan is known for 39 s of" in failure_of(log, "mismatch", "--compare", "Fan")
    fanecu("replay", "-", "--fail-on", "dtc", "--compare", "Fan", input=log)


def test_fans_that_mostly_differ_fail_however_brief_each_mismatch():
    log = table([(tenth / 10, 90, int(tenth % 10 < 6)) for tenth in range(101)], "CoolantTemp,Fan")
    assert "agree for 4 s of 10 s" in failure_of(log, "mismatch", "--compare", "Fan")


@pytest.fixture
def stand_in(tmp_path):
    (tmp_path / "car.dbc").write_text('BO_ 256 Ecm: 2 Ecm\n SG_ Step : 0|8@1+ (1,0) [0|3] "" Fan\n'
                                      ' SG_ Duty : 8|8@1+ (0.5,0) [0|100] "%" Fan\n'
                                      'BO_ 257 Engine: 1 Car\n'
                                      ' SG_ Ect : 0|8@1+ (1,0) [0|149] "degC" Ecm\n')

    def compare(degc, payloads, *options):
        log = "".join(line(second, f"101#{degc:02X}") + line(second, f"100#{payload}")
                      for second, payload in enumerate(payloads))
        return Replay(log, "--dbc", tmp_path / "car.dbc", "--input", "CoolantTemp=Engine.Ect",
                      "--no-timeouts", *options).summary["compare"]
    return compare


def test_the_level_is_compared_where_the_node_sends_that_signal(stand_in):
    payloads = ["0200"] * 6 + ["0100"] * 5
    assert stand_in(110, payloads, "--compare", "Ecm.Step")["agreement"] == 1
    found = stand_in(110, payloads, "--compare", "Ecm.Step", "--output", "Ecm.Step=FanLevel")
    assert found["mismatches"] == [{"time": 6, "duration_s": 4, "real_on": True, "real": 1,
                                    "ours": 2}]


def test_a_duty_agrees_within_five_points(stand_in):
    options = ("--profile", "gm-pwm", "--compare", "Ecm.Duty", "--output", "Ecm.Duty=FanDuty",
               "--from", "30")
    ours = stand_in(120, ["0002"] * 40, *options)["mismatches"][0]["ours"]
    assert [stand_in(120, [f"00{round(2 * (ours - less)):02X}"] * 40, *options)["agreement"]
            for less in (0, 5, 5.5)] == [1, 1, 0]


@pytest.mark.parametrize("content", ["", "\n\n", "Time,Water\n", "no log\n"])
def test_an_empty_file_before_a_table_fails_only_its_own_row(tmp_path, content):
    (tmp_path / "a.csv").write_text(content)
    (tmp_path / "b.csv").write_text(table(steady(range(3), 90), "Water (degC)"))
    result = fanecu("replay", "a.csv", "b.csv", "--each", "--input", "CoolantTemp=Water",
                    cwd=tmp_path, status=1)
    assert [row.split()[0] for row in result.stdout.splitlines()[1:3]] == ["error", "ok"]


@pytest.mark.parametrize("row, bad_lines", [("#N/A;95", 1), ("#VALUE!;95", 1), ("####;95", 1),
                                            (";95", 1), ("# paused; a red light", 0),
                                            ("; paused", 0)])
def test_a_row_that_has_lost_its_time_is_counted_and_a_comment_is_not(row, bad_lines):
    log = f"Time (s);CoolantTemp (degC)\n0;90\n1;90\n{row}\n3;90\n"
    assert Replay(log).summary["bad_lines"] == bad_lines


def test_an_empty_log_is_blamed_and_not_the_heading_that_it_lacks(tmp_path):
    (tmp_path / "a.csv").touch()
    assert "it is empty" in fanecu("replay", tmp_path / "a.csv", "--compare", "Fan",
                                   status=2).stderr
