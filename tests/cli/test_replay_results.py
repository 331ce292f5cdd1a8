"""replay: --each, CSV, JUnit and the exit status; the duty and a profile's own inputs."""
import csv
import html
import json
import re
import xml.etree.ElementTree as ElementTree

import pytest

from harness import FANECU, ROOT, fanecu
from logs import Replay, coolant, healthy, line
from running import Process

FORMULA = "=1+1,<b>\x1b[2J.log"


@pytest.fixture
def logs(tmp_path):
    texts = {"hot.log": healthy(0, 10, degc=120), "mild.log": healthy(0, 20, degc=105),
             "bad.log": "nonsense\n", FORMULA: healthy(0, 5, without="6E2")}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    return lambda *options, status: fanecu("replay", "--each", *options, *texts, cwd=tmp_path,
                                           status=status)


def rows_of(text):
    return list(csv.DictReader(text.splitlines()))


def test_each_log_is_a_run_of_its_own_and_a_bad_one_fails_only_its_row(logs):
    result = logs("--json", status=1)
    hot, mild, bad, last = map(json.loads, result.stdout.splitlines())
    assert hot == {"log": "hot.log", "summary": Replay(healthy(0, 10, degc=120)).summary}
    assert mild["summary"]["outputs_on"] == {} and "U0121" in last["summary"]["dtcs"]
    assert bad["error"].startswith("bad.log:1:") and bad["error"] in result.stderr


def test_a_missing_first_log_does_not_fail_the_tables_after_it(tmp_path):
    (tmp_path / "trip.csv").write_text("Time,Water (degC),Fan\n0,90,0\n5,110,2\n10,110,2\n")
    result = fanecu("replay", "missing.csv", "trip.csv", "--each", "--csv", "-", "--input",
                    "CoolantTemp=Water", "--compare", "Fan>1", cwd=tmp_path, status=1)
    assert [(row["result"], row["agreement"]) for row in rows_of(result.stdout)] == [
        ("error", ""), ("ok", "1")]


def test_the_table_has_a_row_for_each_and_names_stay_text(logs):
    text = logs(status=1).stdout
    assert [row.split()[0] for row in text.splitlines()[1:-1]] == ["ok", "ok", "error", "ok"]
    assert "\x1b" not in text and text.endswith("3 ok, 1 failed\n")


def test_csv_rows_tell_one_what_if_from_another(logs, tmp_path):
    logs("--csv", "rows.csv", "--set", "coolant_on=104", status=1)
    hot, mild, bad, last = rows_of((tmp_path / "rows.csv").read_text())
    assert (mild["settings"], mild["fan_on_s"], mild["fan_starts"]) == (
        "l29 coolant_on=104", "20", "1")
    assert (hot["peak_coolant_degc"], bad["result"], bad["frames"]) == ("120", "error", "")
    assert bad["problem"].startswith("bad.log") and last["log"].startswith("'=1+1,")


def test_junit_has_a_case_for_each_log(logs, tmp_path):
    logs("--fail-on", "dtc", "--junit", "results.xml", status=1)
    cases = list(ElementTree.parse(tmp_path / "results.xml").iter("testcase"))
    assert [len(case) for case in cases] == [0, 0, 1, 1] and cases[0].get("name") == "hot.log"
    assert cases[3].find("failure").get("message").startswith("U0121 at ")


def test_one_logs_recorded_fault_does_not_reach_the_next(tmp_path):
    for name in "ab":
        (tmp_path / name).write_text(healthy(0, 10, degc=120))
    (tmp_path / "a.steps").write_text("start 0.000000\nfault Fan1 = failed\n")
    rows = rows_of(fanecu("replay", "a", "b", "--each", "--csv", "-", cwd=tmp_path).stdout)
    assert [(row["fan_on_s"], row["turning_s"]) for row in rows] == [("10", "0"), ("10", "10")]


def test_a_code_fails_the_replay_only_when_asked_and_the_files_are_still_written(tmp_path):
    log = healthy(0, 5, without="6E2")
    fanecu("replay", "-", input=log)
    fanecu("replay", "-", "--fail-on", "dtc", input=healthy(0, 5))
    result = fanecu("replay", "-", "--fail-on", "dtc", "--csv", tmp_path / "a.csv", input=log,
                    status=1)
    assert "Failed:   U0121 at" in result.stdout and "U0121" in (tmp_path / "a.csv").read_text()


def test_csv_and_json_have_the_inputs_beside_each_change():
    log = healthy(0, 1.9) + healthy(2, 3, degc=108.5) + healthy(3.1, 5, without="6E0")
    start, hot, lost = rows_of(fanecu("replay", "-", "--csv", "-", input=log).stdout)
    assert (float(hot["time"]), hot["CoolantTemp"], hot["Relay1"], hot["reasons"]) == (
        2, "108.5", "1", "coolant")
    assert (start["AcPressure"], lost["CoolantTemp"], lost["active_dtcs"]) == ("", "", "U0100")
    assert [row["inputs"]["CoolantTemp"] for row in Replay(log).timeline] == [None, 108.5, None]


@pytest.mark.parametrize("options, cause", [
    (["--report", "r.csv"], "use --csv r.csv"),
    (["--csv", "b.log"], "would overwrite"),
    (["--junit", "b.log"], "would overwrite"),
    (["--csv", "-", "--out", "-"], "cannot both"),
    (["--each", "--out", "o.log"], "--each makes several"),
    (["--loop"], "add --on BUS"),
    (["missing.log", "--csv", "o.csv"], "missing.log"),
])
def test_a_refusal_names_the_cause_and_leaves_no_file(tmp_path, options, cause):
    for name in "a.log", "b.log":
        (tmp_path / name).write_text(healthy(0, 1))
    assert cause in fanecu("replay", "a.log", "b.log", *options, cwd=tmp_path, status=2).stderr
    assert {path.read_text() for path in tmp_path.iterdir()} == {healthy(0, 1)}


def test_the_timeline_is_flushed_when_a_pipe_has_nothing_more():
    with Process(FANECU, "replay", "-") as replay:
        replay.process.stdin.write(healthy(1000, 1001, degc=120))
        replay.process.stdin.flush()
        replay.out.wait_for("fan high")


def test_a_moving_duty_makes_a_line_for_ten_points_and_where_it_rests_and_programs_get_all():
    """gm-pwm runs from 10 % at 95 degC to 90 % at 113, so 111.2 gives 82."""
    log = "".join(line(step / 10, coolant(min(95 + step / 10, 111.2))) for step in range(400))
    options = ("--profile", "gm-pwm", "--no-timeouts")
    text = fanecu("replay", "-", *options, input=log).stdout
    assert re.findall(r"duty +(\d+)%", text) == [*map(str, range(0, 81, 10)), "82"]
    assert "82 % at most" in text
    assert re.search(r"duty +82%.*\[duty has stopped changing]", text)
    replay = Replay(log, *options)
    assert [change["outputs"]["FanDuty"] for change in replay.timeline] == [0, *range(10, 83)]
    mean = (46 * 16.2 + 82 * 23.7) / 39.9
    assert replay.summary["duty"] == {"mean": pytest.approx(mean, abs=0.5), "max": 82}


def test_a_profiles_own_input_and_code_show_everywhere_as_text(tmp_path):
    meaning = "=<b>stuck</b> & 'hot'"
    profile = tmp_path / "car.ini"
    profile.write_text((ROOT / "examples" / "project-car.ini").read_text().replace(
        "fan commanded but not turning", meaning))
    log = healthy(0, 10, degc=100)

    def output(*options):
        return fanecu("replay", "-", "--profile", profile, "--input", "FanRpm=0", "--input",
                      "TransTemp=97", *options, input=log).stdout

    assert output().count(meaning) == 2 and "97 degC" in output()
    rows = rows_of(output("--csv", "-"))
    assert {row["TransTemp"] for row in rows} == {"97"} and rows[-1]["active_dtcs"] == "P0526"
    page = output("--report", "-")
    assert "<b>stuck" not in page and html.unescape(page).count(meaning) == 2
    assert all(f'aria-label="{name}"' in page for name in ("TransTemp", "FanDuty", "P0526"))
