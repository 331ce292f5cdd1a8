"""replay --compare: our fan against the one in the log."""
import pytest

from harness import ROOT, fanecu
from logs import Replay, coolant, line

DBC = """
BO_ 256 Ecm: 1 Ecm
 SG_ FanStep : 0|4@1+ (1,0) [0|15] "" Vehicle
BO_ 257 Unsent: 1 Ecm
 SG_ Fan : 0|1@1+ (1,0) [0|1] "" Vehicle
VAL_ 256 FanStep 3 "Fast" 15 "Not available";
"""


@pytest.fixture
def car(tmp_path):
    (tmp_path / "car.dbc").write_text(DBC)
    return ("--dbc", ROOT / "dbc" / "fanecu.dbc", "--dbc", tmp_path / "car.dbc",
            "--input", "VehicleSpeed=0", "--input", "AcRequest=0", "--set", "min_on_time=0")


def log_of(seconds, degc, step):
    """Both are functions of the time. A step of None is no frame."""
    return "".join(line(tenth / 10, coolant(degc(tenth / 10)))
                   + ("" if step(tenth / 10) is None
                      else line(tenth / 10, f"100#{step(tenth / 10):02X}"))
                   for tenth in range(seconds * 10 + 1))


def hill(seconds):
    """Passes 107 at 7 s, peaks at 110, and is back at 103 by 17 s."""
    return 110 - abs(seconds - 10)


def comparison(log, *options):
    return Replay(log, *options).summary["compare"]


def test_edges_lags_mismatches_and_estimates(car):
    log = log_of(20, hill, lambda seconds: 3 if 5 <= seconds < 18 else 0)
    found = comparison(log, *car, "--compare", "Ecm.FanStep")
    assert [(edge["time"], edge["on"], edge["lag_s"], edge["inputs"]["CoolantTemp"])
            for edge in found["edges"]] == [(5, True, 2.1, 105), (18, False, -1, 102)]
    assert found["mismatches"] == [{"time": 5, "duration_s": 2.1, "real_on": True},
                                   {"time": 17, "duration_s": 1, "real_on": True}]
    assert found["agreement"] == pytest.approx(1 - 3.1 / 20)
    assert (found["on_estimate"]["degc"], found["off_estimate"]["degc"]) == (105, 102)
    text = fanecu("replay", "-", *car, "--compare", "Ecm.FanStep", input=log).stdout
    assert "84.5 %" in text and "ours 2.100 s later" in text and "on at 105 degC (1 edge)" in text


@pytest.mark.parametrize("threshold, times", [
    ("", [1]), (">2", [3]), (" >= 2", [2]), ("=2", [2, 3]), ("<2", [2]), ("!=1", [1, 2]),
    (">=fast", [3])])
def test_a_threshold_says_when_the_real_fan_is_on(car, threshold, times):
    found = comparison(log_of(5, hill, int), *car, "--compare", "Ecm.FanStep" + threshold)
    assert [edge["time"] for edge in found["edges"]] == times


@pytest.mark.parametrize("step, known_s", [(15, 10), (None, 12.9)], ids=["not available", "silent"])
def test_time_in_which_the_real_fan_is_not_known_is_not_compared(car, step, known_s):
    log = log_of(20, lambda _: 90, lambda seconds: step if 5 <= seconds < 15 else 0)
    found = comparison(log, *car, "--compare", "Ecm.FanStep")
    assert (found["compared_s"], found["agreement"], found["edges"]) == (known_s, 1, [])


def test_a_signal_that_is_sent_only_on_a_change_holds(car):
    log = log_of(20, lambda _: 90, {0: 0, 15: 1}.get)
    assert comparison(log, *car, "--compare", "Ecm.FanStep")["agreement"] == 0.75


def test_a_window_limits_the_comparison(car):
    log = log_of(20, hill, lambda seconds: 5 <= seconds < 18)
    found = comparison(log, *car, "--compare", "Ecm.FanStep", "--from", "6", "--to", "16")
    assert (found["edges"], found["agreement"]) == ([], pytest.approx(0.89))


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    for profile in "l29", "gm-3relay":
        fanecu("demo", "--profile", profile, "--speed", "1000000", "--record", folder / profile)
    return lambda profile, *options: comparison(
        (folder / profile).read_text(), "--profile", profile, "--compare", "FanCommand.Relay1",
        *options)


def test_a_recording_agrees_with_its_own_relay_and_shows_the_profiles_thresholds(recordings):
    found = recordings("gm-3relay")
    assert (found["agreement"], found["mismatches"]) == (1, [])
    assert {edge["lag_s"] for edge in found["edges"]} == {0}
    assert found["on_estimate"]["degc"] == pytest.approx(106, abs=0.11)
    assert found["off_estimate"]["degc"] == pytest.approx(102, abs=0.11)


def test_edges_of_the_timer_the_ac_and_the_failsafe_are_left_out_of_the_estimate(recordings):
    found = recordings("l29")
    assert found["agreement"] == 1 and found["edge_count"] == 10
    assert found["on_estimate"] == {"degc": 107.1, "edges": 2, "min": 107.1, "max": 107.1}
    assert found["off_estimate"] is None


def test_a_lower_threshold_shows_as_a_lead(recordings):
    found = recordings("l29", "--set", "coolant_on=106")
    first, mismatch = found["edges"][0], found["mismatches"][0]
    assert first["lag_s"] == -mismatch["duration_s"] < -1 and not mismatch["real_on"]


@pytest.mark.parametrize("tolerance, status", [([], 1), (["--tolerance", "2.1s"], 0)])
def test_a_mismatch_fails_once_it_outlasts_the_tolerance(car, tolerance, status):
    result = fanecu("replay", "-", *car, "--compare", "Ecm.FanStep", "--fail-on", "mismatch",
                    *tolerance, input=log_of(20, hill, lambda seconds: 5 <= seconds < 18),
                    status=status)
    assert ("differ for 2.100 s from 5.000 s" in result.stdout) == bool(status)


def test_a_map_names_the_signal_and_a_log_without_it_still_replays(car, tmp_path):
    (tmp_path / "car.ini").write_text("[map]\ncompare = Ecm.FanStep > 2\n")
    options = (*car, "--map", tmp_path / "car.ini")
    assert comparison(log_of(5, hill, int), *options)["edges"][0]["time"] == 3
    without = log_of(5, hill, lambda _: None)
    replay = Replay(without, *options)
    assert "compare" not in replay.summary and "never comes" in replay.warnings
    fanecu("replay", "-", *options, "--fail-on", "mismatch", input=without, status=2)


@pytest.mark.parametrize("options, cause", [
    (["--compare", "Ecm.FanStpe"], "did you mean"),
    (["--compare", "Unsent.Fan"], "never comes: no frame has ID 101"),
    (["--compare", "Ecm.FanStep>high"], 'no value named "high"'),
    (["--compare", "Ecm.FanStep=20"], "cannot carry 20"),
    (["--fail-on", "mismatch"], "add --compare"),
    (["--fail-on", "dtcs"], "did you mean dtc"),
    (["--tolerance", "2"], "--fail-on mismatch"),
])
def test_a_comparison_that_cannot_be_made_is_refused(car, options, cause):
    assert cause in fanecu("replay", "-", *car, *options, input=log_of(2, hill, int),
                           status=2).stderr
