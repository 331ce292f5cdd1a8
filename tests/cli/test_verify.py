"""fanecu verify, on our own node and on the example firmware."""
import json
import signal
import subprocess
import xml.etree.ElementTree as ElementTree

import pytest
from firmware_bugs import BUGS, DEMAND, SEND, build_variant
from harness import FANECU, ROOT, fanecu

PROFILES = [*sorted(path.stem for path in (ROOT / "ecu/profiles").glob("*.ini")),
            "examples/my-car.ini", "examples/project-car.ini"]


def verify(*arguments, status=0, **options):
    """Its checks by name, and its summary."""
    result = fanecu("verify", "--json", *arguments, status=status, timeout=600, **options)
    *checks, last = map(json.loads, result.stdout.splitlines())
    return {check["check"]: check for check in checks}, last["summary"]


def only(*names):
    return [f"--only={name}" for name in names]


def with_verdict(checks, verdict):
    return {name for name, check in checks.items() if check["verdict"] == verdict}


def changed(folder, replacements, **constants):
    program, map_file = build_variant(folder, replacements, **constants)
    return ["--map", map_file, "--ecu", program]


def firmware(folder, bug=None, **constants):
    replacements = next(each.replacements for each in BUGS if each.name == bug) if bug else None
    return changed(folder, replacements, **constants)


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    return firmware(tmp_path_factory.mktemp("example"))


@pytest.fixture(scope="module")
def detuned(tmp_path_factory):
    return firmware(tmp_path_factory.mktemp("detuned"), MIN_ON_MS=45000, RAM_AIR_ON="(60 * KMH)")


@pytest.mark.parametrize("profile", PROFILES)
def test_our_node_meets_each_profile_exactly(profile):
    checks, summary = verify("--exact", "--profile", profile, "--drives", 2, cwd=ROOT)
    assert summary["failed"] == summary["differs"] == 0
    assert summary["passed"] == len(with_verdict(checks, "pass")) > 15


def test_the_thresholds_of_the_manual_are_found_to_one_step(example):
    checks, _ = verify(*example, *only("coolant_*", "pressure_o*", "min_on_time"))
    assert {name: check["measured"] for name, check in checks.items()} == {
        "coolant_on": "off at 107, on at 107.5",
        "coolant_off": "on at 103.5, off at 103",
        "pressure_on": "off at 1550, on at 1555",
        "pressure_off": "on at 1245, off at 1240",
        "min_on_time": "50.0 s",
    }


def test_a_number_of_the_manual_fails_and_an_assumed_one_differs(detuned):
    lines = fanecu("verify", *detuned, *only("min_on_time", "ram_air_on"), status=1).stdout
    assert [" ".join(line.split()) for line in lines.splitlines()[:2]] == [
        "differs ram_air_on on above 56 km/h (assumed) measured: 60 km/h: off at 60, on at 60.1",
        "FAIL min_on_time on for at least 50 s measured: 45.0 s",
    ]
    assert "0 passed, 1 failed, 1 differs, 0 skipped" in lines


def test_what_differs_fails_only_with_exact(detuned):
    checks, _ = verify(*detuned, *only("ram_air_on"))
    assert (checks["ram_air_on"]["verdict"], checks["ram_air_on"]["value"]) == ("differs", 60)
    checks, _ = verify(*detuned, *only("ram_air_on"), "--exact", status=1)
    assert checks["ram_air_on"]["verdict"] == "fail"


def test_one_wrong_number_is_not_blamed_on_other_checks(detuned):
    checks, _ = verify(*detuned, *only("min_on_time_again", "high_ac_needs_*"))
    assert len(with_verdict(checks, "pass")) == 3


def test_a_failsafe_may_take_up_to_30_seconds(tmp_path):
    names = only("invalid_time", "failsafe_CoolantTemp_too_low")
    checks, _ = verify(*firmware(tmp_path / "slow", INVALID_MS=20000), *names)
    assert checks["invalid_time"]["value"] == pytest.approx(20, abs=0.2)
    checks, _ = verify(*firmware(tmp_path / "late", INVALID_MS=40000), *names, status=1)
    assert with_verdict(checks, "fail") == set(checks)


def test_a_slow_ecu_is_told_so_and_keeps_its_thresholds(tmp_path):
    program, map_file = build_variant(tmp_path, {"    frame.data[0] = fan_on;": """
        static unsigned history;
        history = history << 1 | fan_on;
        frame.data[0] = history >> 10 & 1;"""})
    options = ["--map", map_file, "--ecu", program, *only("coolant_on", "high_coolant")]
    checks, _ = verify(*options, status=1)
    assert checks["coolant_on"]["measured"] == "off at 107, on at 107.5"
    assert "a longer --tolerance" in checks["high_coolant"]["measured"]
    verify(*options, "--tolerance", "1.1 s")


def test_a_failsafe_is_tried_at_speed_where_one_message_has_both(tmp_path):
    (tmp_path / "one.dbc").write_text(
        'BO_ 256 Engine: 2 Car\n'
        ' SG_ Coolant : 0|8@1+ (1,-50) [-50|205] "degC" Ecu\n'
        ' SG_ Speed : 8|8@1+ (1,0) [0|255] "km/h" Ecu\n')
    name = "failsafe_CoolantTemp_despite_VehicleSpeed"
    verify("--dbc", tmp_path / "one.dbc", "--input", "CoolantTemp=Engine.Coolant", "--input",
           "VehicleSpeed=Engine.Speed", *only(name), "--save", tmp_path)
    steps = (tmp_path / f"{name}.scenario").read_text()
    assert "set CoolantTemp = -50 degC" in steps and "silent" not in steps


def test_what_the_map_cannot_set_is_skipped_with_the_reason(example, tmp_path):
    text = example[1].read_text().replace("[Ignition]\nfrom = BodyStatus.Key\n", "")
    (tmp_path / "keyless.ini").write_text(text.replace("fan_ecu.dbc", str(example[1].parent /
                                                                          "fan_ecu.dbc")))
    checks, summary = verify("--map", tmp_path / "keyless.ini", *example[2:],
                             *only("key_off", "rest", "codes"))
    assert checks["key_off"]["measured"] == "the map cannot set Ignition to off"
    assert (summary["passed"], summary["skipped"]) == (1, 2)


def test_an_ecu_that_never_shows_its_fan_is_an_error(example):
    result = fanecu("verify", *example[2:], status=2)
    assert "sent no FanCommand frame" in result.stderr and result.stdout == ""


@pytest.mark.parametrize("arguments, message", [
    (["--input", "CoolantTemp=90", "--profile", "truck-7.4l"], "no input that the map can set"),
    (["--only", "colant_on"], "did you mean coolant_on?"),
    (["--only", "hot_off", "--profile", ROOT / "examples/project-car.ini"],
     "none of the chosen checks"),
    (["--drives", "many"], "write a whole number"),
    (["--tolerance", "1 h"], "10 s at most"),
    (["--set", "min_on_time=2 h"], "timers of up to 1 h"),
    (["--set", "CoolantTemp.timeout=2 h"], "a timeout of over 1 h"),
    (["--junit", "-", "--report", "-"], "only one option"),
    (["missing.log"], "missing.log"),
])
def test_a_run_that_can_prove_nothing_is_refused(arguments, message):
    assert message in fanecu("verify", *arguments, status=2).stderr


def test_a_crash_fails_its_check_and_says_when(tmp_path):
    options = changed(tmp_path, {
        "    bool was_on = fan_on;": "    bool was_on = hot ? (__builtin_trap(), 0) : fan_on;"})
    checks, _ = verify(*options, *only("high_coolant"), status=1)
    assert "SIG" in checks["high_coolant"]["measured"]
    assert "after CoolantTemp = 111 degC" in checks["high_coolant"]["measured"]


def test_a_crash_at_launch_is_an_error(tmp_path):
    options = changed(tmp_path, {SEND: "    __builtin_trap();\n" + SEND})
    assert "before any check could run" in fanecu("verify", *options, status=2).stderr


def test_an_ecu_may_run_its_fan_as_it_starts(tmp_path):
    options = changed(tmp_path, {DEMAND: "starts++ == 0 || " + DEMAND,
                                 "static bool key_on": "static long starts;\nstatic bool key_on"})
    checks, _ = verify(*options, *only("coolant_on", "min_on_time", "high_ac"))
    assert with_verdict(checks, "pass") == {"coolant_on", "min_on_time", "high_ac"}


def test_an_ecu_may_fall_silent_with_the_key_off(tmp_path):
    options = changed(tmp_path, {"send_status(fan_on);": "if (key_on) send_status(fan_on);"})
    checks, _ = verify(*options, *only("key_off", "FanStatus_cycle"))
    assert with_verdict(checks, "pass") == {"key_off", "FanStatus_cycle"}


def test_an_ecu_that_falls_silent_as_its_fan_is_due_fails(tmp_path):
    options = changed(tmp_path, {"send_status(fan_on);": "if (!fan_on) send_status(fan_on);"})
    checks, _ = verify(*options, *only("high_coolant"), status=1)
    assert "no FanStatus frame" in checks["high_coolant"]["measured"]


def test_a_narrower_valid_range_only_differs(tmp_path):
    options = firmware(tmp_path, COOLANT_MIN="(-35 * DEGC)")
    assert with_verdict(verify(*options, *only("range_CoolantTemp"))[0], "differs")
    verify(*options, "--exact", *only("range_CoolantTemp"), status=1)


def test_a_threshold_that_runs_the_fan_at_rest_leaves_the_others_measurable(tmp_path):
    checks, _ = verify(*firmware(tmp_path, "pressure-in-kpa"), *only("pressure_on", "coolant_on"),
                       status=1)
    assert (checks["pressure_on"]["value"], checks["coolant_on"]["verdict"]) == (225, "pass")


def test_a_drive_s_difference_is_shrunk_to_a_scenario_that_fails(tmp_path):
    options = firmware(tmp_path, "speed-cancels-heat")
    output = fanecu("verify", *options, *only("drives"), status=1).stdout
    steps = [line.strip() for line in output.splitlines() if line.startswith("     ")]
    assert 3 <= len(steps) <= 10
    assert sum(step.startswith("set") for step in steps) == 3
    (tmp_path / "shrunk.scenario").write_text("\n".join(steps))
    assert "Relay1 = on" in fanecu("test", tmp_path / "shrunk.scenario", *options, status=1).stdout


def test_a_table_is_driven_through_the_ecu(tmp_path, example):
    rows = [f"{second},{min(90 + second, 112)},80" for second in range(40)]
    (tmp_path / "climb.csv").write_text(
        "\n".join(["Time (s),ECT (degC),VehicleSpeed (km/h)", *rows]))
    log = [tmp_path / "climb.csv", "--input", "CoolantTemp=ECT", *only("log_*")]
    checks, _ = verify(*example, *log)
    assert checks["log_climb.csv"]["verdict"] == "pass"
    checks, _ = verify(*firmware(tmp_path, "speed-cancels-heat"), *log, status=1)
    assert "with VehicleSpeed = 80 km/h" in checks["log_climb.csv"]["measured"]


def test_an_overheat_limit_that_the_fan_hides_fails_no_drive(tmp_path):
    options = firmware(tmp_path, OVERHEAT_ON="(113 * DEGC)", OVERHEAT_OFF="(110 * DEGC)")
    rows = [f"{second},{116 if second < 70 else 80}" for second in range(90)]
    (tmp_path / "hot.csv").write_text("\n".join(["Time (s),CoolantTemp (degC)", *rows]))
    checks, _ = verify(*options, tmp_path / "hot.csv", *only("log_*", "drives"), "--drives", 60)
    assert with_verdict(checks, "pass") == {"log_hot.csv", "drives"}
    assert checks["log_hot.csv"]["expected"].endswith("; CoolantTemp clipped")


def test_a_log_of_frames_is_driven_for_its_whole_length():
    checks, summary = verify(ROOT / "examples/drive.log", *only("log_*"))
    assert checks["log_drive.log"]["verdict"] == "pass" and summary["time"] > 799


@pytest.mark.parametrize("profile", ["l29", "gm-pwm"])
def test_every_check_of_our_node_is_saved_as_a_scenario_that_passes(profile, tmp_path):
    checks, _ = verify("--profile", profile, "--drives", 2, "--save", tmp_path)
    saved = {path.stem for path in tmp_path.glob("*.scenario")}
    assert with_verdict(checks, "pass") <= saved
    assert f"{len(saved)} passed" in fanecu("test", tmp_path, "--profile", profile).stdout


def test_saved_scenarios_come_to_the_same_verdicts(detuned, tmp_path):
    checks, _ = verify(*detuned, *only("min_on_time", "ram_air_on", "key_off", "FanStatus_*"),
                       "--save", tmp_path, status=1)
    *results, _ = map(json.loads, fanecu("test", tmp_path, *detuned, "--json",
                                         status=1).stdout.splitlines())
    assert len(results) >= len(checks)
    assert [each["scenario"] for each in results if not each["passed"]] == [
        str(tmp_path / "min_on_time.scenario")]


def test_the_junit_file_and_the_report_have_each_check(detuned, tmp_path):
    verify(*detuned, *only("min_on_time", "ram_air_on", "codes"), "--junit", tmp_path / "r.xml",
           "--report", tmp_path / "r.html", status=1)
    suite = ElementTree.parse(tmp_path / "r.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    assert "measured 45.0 s" in suite.find("testcase[@name='min_on_time']/failure").get("message")
    page = (tmp_path / "r.html").read_text()
    assert page.count("<section") == 1 and '<a href="#run-1">min_on_time</a>' in page
    assert ">The ECU<" in page and ">Our node<" in page and "60 km/h" in page


def test_on_a_bus_it_says_how_long_and_gives_what_it_has_on_ctrl_c():
    with subprocess.Popen([FANECU, "run", "tcp:0"], stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, text=True) as node:
        try:
            port = node.stderr.readline().rsplit(":", 1)[1].split()[0]
            with subprocess.Popen([FANECU, "verify", "--on", f"tcp:{port}", "--json",
                                   *only("rest", "high_coolant")], stdout=subprocess.PIPE,
                                  stderr=subprocess.PIPE, text=True) as run:
                assert "this takes about" in run.stderr.readline()
                assert any("high_coolant" in line for line in run.stderr)
                run.send_signal(signal.SIGINT)
                rest, last = map(json.loads, run.communicate(timeout=30)[0].splitlines())
        finally:
            node.terminate()
    assert (rest["check"], rest["verdict"]) == ("rest", "pass")
    assert last["summary"]["interrupted"] and run.returncode == 1
