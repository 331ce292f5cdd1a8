"""replay: why an input was invalid or absent, and the cure that the summary names."""
import pytest

from harness import fanecu
from logs import Replay, line

ECT = ' SG_ Ect : 0|8@1+ (1,-40) [-40|215] "degC" X'
SPEED = ' SG_ Speed : 8|8@1+ (1,0) [0|255] "km/h" X'


@pytest.fixture
def car(tmp_path):
    def options(signals=ECT, cure="", message="256 Engine: 8 Ecm", more=""):
        (tmp_path / "car.dbc").write_text(f"BO_ {message}\n{signals}\n{more}")
        (tmp_path / "car.ini").write_text(f"[CoolantTemp]\nfrom = Engine.Ect\n{cure}\n")
        return "--dbc", tmp_path / "car.dbc", "--map", tmp_path / "car.ini"
    return options


def log_of(*frames):
    return "".join(line(tenth / 10, frames[tenth % len(frames)]) for tenth in range(100))


@pytest.mark.parametrize("signal, frames, seen, cure", [
    (ECT.replace("-40|215", "0|255"), ["100#1E"], "reads -10 degC", "range = none"),
    (ECT.replace("-40|215", "0|255"), ["100#1E"] * 80 + ["100#32"], "-10 degC", "range = none"),
    (ECT.replace("(1,-40) [-40|215]", "(1,0) [0|0]"), ["100#F6", "100#F8"],
     "246 to 248 degC in frames that are all invalid: with the other sign that is -10 to -8",
     "signed = yes"),
], ids=["range", "range at first", "sign"])
def test_the_summary_gives_the_rejected_values_and_the_key_that_cures_them(
        car, signal, frames, seen, cure):
    replay = Replay(log_of(*frames), *car(signal))
    assert seen in replay.hints and f"[CoolantTemp] {cure}" in replay.hints
    assert replay.summary["dtcs"] != {} == Replay(log_of(*frames),
                                                  *car(signal, cure)).summary["dtcs"]


@pytest.mark.parametrize("signal, frame, cause", [
    (' SG_ Ect : 0|16@1+ (1,0) [0|0] "degC" X', "100#8403", "900 degC in frames that are all "
     "invalid: only -39 to 149 degC is valid, so the scale"),
    (ECT, "100#FF", "the end of the signal's scale"),
    (ECT.replace("0|8@", "56|8@"), "100#00", "(short frame); they end before the signal"),
], ids=["scale", "stuck", "short"])
def test_it_names_other_likely_causes(car, signal, frame, cause):
    assert cause in Replay(log_of(frame), *car(signal)).hints


def test_a_sensor_that_fails_for_a_while_is_not_blamed_on_the_dbc(car):
    replay = Replay(log_of(*["100#82"] * 20, *["100#00"] * 80), *car())
    assert "P0118" in replay.summary["dtcs"] and replay.hints == ""


def test_an_input_whose_id_never_comes_points_to_the_dbc(car):
    options = car(more=f"BO_ 512 Wheels: 8 Ecm\n{SPEED}\n")
    hints = Replay(log_of("100#82"), *options, "--input", "VehicleSpeed=Wheels.Speed").hints
    assert "no frame has ID 200" in hints and "another model" in hints


def test_j1939s_ff_is_named_as_no_reading(car):
    j1939 = dict(message=f"{0x98FEEE00} Engine: 8 Ecm", cure="j1939_source = any")
    log = log_of("18FEEE00#FF20")
    hint = 'CoolantTemp is FF, "not available", in every frame'
    assert hint in fanecu("replay", "-", *car(**j1939), input=log, status=2).stderr
    replay = Replay(log, *car(f"{ECT}\n{SPEED}", **j1939), "--input", "VehicleSpeed=Engine.Speed")
    assert f"U0100: {hint}" in replay.hints


@pytest.mark.parametrize("reply_id, name", [("7E8", "obd2"), ("18DAF110", "obd2-29bit")])
def test_a_scan_tools_log_gets_the_map_that_reads_it(reply_id, name):
    log = log_of(f"{reply_id}#0341058200000000")
    assert fanecu("replay", "-", input=log, status=2).stderr.endswith(f"use --map {name}\n")
    assert Replay(log, "--map", name).summary["inputs"]["CoolantTemp"]["max"] == 90


PROTECTED = dict(
    signals=f'{ECT}\n SG_ Count : 8|8@1+ (1,0) [0|0] "" X\n SG_ Sum : 16|8@1+ (1,0) [0|0] "" X',
    message="256 Engine: 3 Ecm", cure="[Engine]\ncounter = Count\nchecksum = Sum\nscheme = xor")


def protected(count, flaw=0):
    return f"100#82{count:02X}{0x82 ^ count ^ flaw:02X}"


@pytest.mark.parametrize("frame, why", [(lambda count: protected(count, 1), "wrong checksum"),
                                        (lambda count: protected(19), "repeated counter")])
def test_the_timeline_and_the_summary_say_why_a_frame_was_invalid(car, frame, why):
    log = log_of(*map(protected, range(20)), *map(frame, range(20, 100)))
    replay = Replay(log, *car(**PROTECTED))
    assert replay.timeline[-1]["invalid"] == {"CoolantTemp": why}
    assert replay.summary["inputs"]["CoolantTemp"]["invalid_causes"] == {why: 80}
    text = fanecu("replay", "-", *car(**PROTECTED), input=log).stdout
    assert f"; {why}]" in text and f"CoolantTemp: {why} (80)" in text


def test_a_counter_that_jumps_is_only_counted(car):
    log = log_of(*map(protected, [*range(50), *range(60, 80), *range(90, 120)]))
    summary = Replay(log, *car(**PROTECTED)).summary
    assert (summary["inputs"]["CoolantTemp"]["counter_jumps"], summary["dtcs"]) == (2, {})
    assert "2 jumps of the counter" in fanecu("replay", "-", *car(**PROTECTED), input=log).stdout


def test_a_tables_hints_speak_of_columns():
    table = "Time,CoolantTemp,VehicleSpeed,Fan\n0,900,,\n5,400,,\n"
    hints = Replay(table, "--set", "VehicleSpeed.timeout=1s").hints
    assert "reads 400 to 900 degC" in hints and "no reading of VehicleSpeed" in hints
    assert "DBC" not in hints and "frame" not in hints
    assert "its column has no reading" in fanecu("replay", "-", "--compare", "Fan", input=table,
                                                 status=2).stderr
