"""check, and binding a user's DBC file with --input and maps."""
import json
import os
import re
import shlex

import pytest

from harness import ROOT, fanecu

CAR = """\
VERSION "Müller's car"

BU_: Ecm

BO_ 256 Eng: 4 Ecm
 SG_ EngineCoolantTemp : 3|12@0+ (0.1,-40) [-40|215] "°C" Fan
 SG_ OilTemp : 16|8@1+ (1,-40) [0|0] "degC" Fan
 SG_ Key : 24|4@1+ (1,0) [0|15] "" Fan

BO_ 257 Veh: 8 Ecm
 SG_ Vss : 56|16@0+ (0.01,0) [0|300] "km/h" Fan
 SG_ RoadSpeed : 0|8@1+ (1,0) [0|0] "" Fan
 SG_ Odd : 8|8@1+ (1,0) [0|0] "furlong" Fan

BO_ 900 2024_misc: 1 Ecm
 SG_ One : 0|8@1+ (1,0) [0|0] "" Fan
 SG_ Overlapping : 0|4@1+ (1,0) [0|0] "" Fan

BA_DEF_ BO_ "GenMsgCycleTime" INT 0 65535;
BA_ "GenMsgCycleTime" BO_ 256 500;
VAL_ 256 Key 1 "Off" 4 "Run" ;
"""
COOLANT = "CoolantTemp=Eng.EngineCoolantTemp"
SECTION = "[CoolantTemp]\nfrom = Eng.EngineCoolantTemp\n"
MAP = SECTION + """\
offset = 0.5
timeout = 4.5 s

[Ignition]
from = Eng.Key
translate = 1 -> 0
translate = 4 -> 2
"""
LOG = "(0.0) can0 100#F5AA0004\n(0.5) can0 100#F5AA0004\n"  # 105 degC


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "car.dbc").write_text(CAR, encoding="utf-8")
    (tmp_path / "car.ini").write_text(MAP)


def listed(kind, *options):
    rows = map(json.loads, fanecu("check", "--json", *options).stdout.splitlines())
    return {row.get("name") or row["key"]: row for row in rows if row["type"] == kind}


def ranges(log, *options, **run_options):
    last = fanecu("replay", "-", "--json", *options, input=log, **run_options).stdout
    inputs = json.loads(last.splitlines()[-1])["summary"]["inputs"]
    return {name: (seen["min"], seen["max"]) for name, seen in inputs.items() if seen["frames"]}


def test_check_shows_what_feeds_each_input_and_what_the_node_sends():
    text = fanecu("check", "--dbc", "car.dbc", "--input", COOLANT, "--input", "AcRequest=1",
                  "--input", "Ignition=traffic").stdout

    for line in (r"CoolantTemp +Eng.EngineCoolantTemp +100 +timeout 2.5 s", "AcRequest +constant 1",
                 "Ignition +traffic", "VehicleSpeed +not bound", "6C0 +FanCommand, every 100 ms",
                 "7E8 +diagnostic replies", "coolant_on +107 degC +manual", "G200 +ground +lifted"):
        assert re.search(f"(?m)^  {line}$", text), line


def test_every_setting_and_fault_that_check_lists_is_accepted():
    settings = listed("setting")
    options = [word for key, row in settings.items() for word in ("--set", f"{key}={row['value']}")]

    assert {key: row["value"] for key, row in listed("setting", *options).items()} == {
        key: row["value"] for key, row in settings.items()}
    assert listed("setting", "--set", "coolant_on=110")["coolant_on"]["provenance"] == "user"
    assert listed("part")["ENG-BAT fuse"]["faults"] == ["blown"]
    assert {"ground", "battery"} <= listed("net").keys()


def test_with_no_binding_check_prints_options_that_work_when_pasted():
    os.rename("car.dbc", "my car's.dbc")
    result = fanecu("check", "--dbc", "my car's.dbc", status=2)
    options = shlex.split(result.stdout.splitlines()[-1])

    inputs = listed("input", *options)

    assert inputs["CoolantTemp"]["source"] == "Eng.EngineCoolantTemp"
    assert inputs["VehicleSpeed"]["source"] == "Veh.RoadSpeed"
    assert "OilTemp" not in result.stdout and "Vss" not in result.stdout


def test_unbound_coolant_is_an_error():
    result = fanecu("replay", "-", "--dbc", "car.dbc", input=LOG, status=2)

    assert "nothing feeds CoolantTemp" in result.stderr


def test_flaws_elsewhere_and_a_german_locale_change_nothing():
    german = {**os.environ, "LC_ALL": "de_DE.UTF-8"}

    assert ranges(LOG, "--dbc", "car.dbc", "--input", COOLANT, env=german) == {
        "CoolantTemp": (105, 105)}


@pytest.mark.parametrize("option, notice", [
    ("VehicleSpeed=Veh.RoadSpeed", "12: notice: Veh.RoadSpeed has no unit; taking it as km/h"),
    ("Ignition=Eng.Key", "8: notice: Eng.Key has more states than the input"),
    ("AcPressure=2024_misc.One", "16: notice: 2024_misc.One has no unit; taking it as kPa"),
])
def test_what_is_assumed_gets_a_notice(option, notice):
    result = fanecu("check", "--dbc", "car.dbc", "--input", COOLANT, "--input", option)

    assert f"car.dbc:{notice}" in result.stderr


@pytest.mark.parametrize("option, message", [
    ("VehicleSpeed=Veh.Vss", "car.dbc:11: signal Veh.Vss: it runs off the frame"),
    ("VehicleSpeed=Veh.Odd", 'car.dbc:13: signal Veh.Odd: "furlong" is not a unit'),
    ("VehicleSpeed=Eng.OilTemp", '"degC" is not a unit that fits here'),
    ("VehicleSpeed=Veh.RoadSped", 'no signal "RoadSped" in message Veh; did you mean RoadSpeed?'),
    ("VehicleSpeed=RoadSpeed", "did you mean Veh.RoadSpeed?"),
    ("VehicleSped=1", "did you mean VehicleSpeed?"),
    ("VehicleSpeed=301", "give a value from 0 to 300 km/h"),
    ("VehicleSpeed=200 mph", "give a value from 0 to 300 km/h"),
    ("AcRequest=0.5", "give a whole number from 0 to 1"),
    ("AcRequest=traffic", "only Ignition"),
    ("AcRequest", "INPUT=MESSAGE.SIGNAL"),
    ("CoolantTemp=90", "given twice"),
])
def test_a_bad_input_option_is_refused(option, message):
    result = fanecu("check", "--dbc", "car.dbc", "--input", COOLANT, "--input", option, status=2)

    assert message in result.stderr


@pytest.mark.parametrize("lines, message", [
    ("timout = 5 s", '3: no key "timout" in [CoolantTemp]; did you mean timeout?'),
    ("[Ignitoin]\nfrom = 2", '4: in the heading above: no input "Ignitoin"; did you mean Ignition'),
    ("from = Eng.OilTemp", "3: from is already set on line 2"),
    ("unit = psi", '3: "psi" is not a unit that fits here'),
    ("unit =", "3: unit has no value"),
    ("scale = 0", "3: a scale of 0"),
    ("timeout = 0", "3: a timeout is above 0"),
    ("not_available = 143.25", '3: "143.25" is not a raw value'),
    ("not_available = 4096", "3: the signal's raw values run from 0 to 4095"),
    ("validity_signal = Key", "3: validity_signal needs valid_values"),
    ("validity_signal = Veh.Odd\nvalid_values = 1", "3: Veh.Odd must come in the same frames"),
    ("j1939_source = 11", "3: Eng has an 11-bit ID"),
    ("translate = 1 -> 90\nscale = 2", "4: scale cannot go with translate"),
    ("translate = 1 -> 90, 2 -> 95", "3: write one translation a line"),
    ("translate = 1 -> 90\ntranslate = 0..2 -> 95", "4: 1 is translated twice"),
    ("translate = 0..16 -> 90", "3: this is over the limit of 16"),
    ("translate = 1 -> 200", "3: 200 is not a valid CoolantTemp"),
    ("[VehicleSpeed]\nunit = mph", "4: unit needs a signal"),
    ("[map]\ndiagnostics = maybe", "4: diagnostics is on or off"),
])
def test_a_bad_map_is_refused_with_its_line(tmp_path, lines, message):
    (tmp_path / "car.ini").write_text(SECTION + lines + "\n")

    result = fanecu("check", "--dbc", "car.dbc", "--map", "car.ini", status=2)

    assert f"car.ini:{message}" in result.stderr


def test_an_option_replaces_the_maps_whole_section():
    options = "--dbc", "car.dbc", "--map", "car.ini", "--input", "CoolantTemp=Eng.OilTemp"

    assert ranges("(0.0) can0 100#F5AA8204\n", *options)["CoolantTemp"] == (90, 90)


def test_a_vehicles_map_says_which_dbc_file_it_needs():
    assert "hyundai_i30_2014.dbc; give its path with --dbc" in fanecu(
        "check", "--map", "genesis", status=2).stderr


SAVED_FORMS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "cp1252": lambda text: text.encode("cp1252"),
    "upper case": lambda text: text.upper().encode(),
    "lower case": lambda text: text.lower().encode(),
    "stray spaces": lambda text: text.replace(" ", " \t ").replace("\n", " \n  ").encode(),
    "blank lines": lambda text: text.replace("\n", "\n\n").encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "no semicolons": lambda text: text.replace(";", "").encode(),
    "more semicolons": lambda text: text.replace("\n", ";\n").encode(),
    "a remark above": lambda text: ("# My car\n" + text).encode(),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_dbc_file_and_a_map_may_be_saved_in_any_common_form(tmp_path, form):
    (tmp_path / "car.dbc").write_bytes(SAVED_FORMS[form](CAR))
    (tmp_path / "car.ini").write_bytes(SAVED_FORMS[form](MAP))

    assert ranges(LOG, "--dbc", "car.dbc", "--map", "car.ini") == {
        "CoolantTemp": (105.5, 105.5), "Ignition": (2, 2)}
    assert listed("input", "--dbc", "car.dbc", "--input", COOLANT)["CoolantTemp"][
        "timeout_s"] == 2.5


def test_decimal_commas_are_read_in_a_map_and_named_in_a_dbc_file(tmp_path):
    (tmp_path / "car.ini").write_text(MAP.replace(".5", ",5"))
    assert ranges(LOG, "--dbc", "car.dbc", "--map", "car.ini")["CoolantTemp"] == (105.5, 105.5)

    (tmp_path / "car.dbc").write_text(CAR.replace("0.1", "0,1"), encoding="utf-8")
    assert re.search("car.dbc:6: .* decimal points",
                     fanecu("check", "--dbc", "car.dbc", "--input", COOLANT, status=2).stderr)


def test_a_title_is_skipped_in_a_dbc_file_and_named_in_a_map(tmp_path):
    (tmp_path / "car.dbc").write_text("My car\n" + CAR, encoding="utf-8")
    assert "car.dbc:1: warning" in fanecu("check", "--dbc", "car.dbc", "--map", "car.ini").stderr

    (tmp_path / "car.ini").write_text("My car\n" + MAP)
    assert re.search("car.ini:1: .* title",
                     fanecu("check", "--dbc", "car.dbc", "--map", "car.ini", status=2).stderr)


def test_a_dbc_file_over_the_size_limit_is_refused():
    os.truncate("car.dbc", 32 * 1024 * 1024 + 1)

    assert "over the limit" in fanecu("check", "--dbc", "car.dbc", status=2).stderr


@pytest.mark.parametrize("number, way_out, advice", [
    (0x6C0, ["--listen-only"], "fanecu show fanecu.dbc"),
    (0x7E8, ["--no-diag"], "--no-diag"),
    (0x7E8, ["--set", "diag.reply_id=7EF"], "--set diag.reply_id="),
])
def test_run_refuses_to_send_on_an_id_of_the_users(tmp_path, number, way_out, advice):
    (tmp_path / "more.dbc").write_text(f"BO_ {number} Brakes: 8 Abs\n")
    options = "--dbc", "car.dbc", "--dbc", "more.dbc", "--input", COOLANT

    refused = fanecu("run", "-", *options, status=2)

    assert refused.stdout == ""
    assert f"more.dbc:1: Brakes has ID {number:X}" in refused.stderr and advice in refused.stderr
    assert "Brakes" in fanecu("check", *options).stderr
    fanecu("run", "-", *options, *way_out)


def test_slow_obd2_polling_replays_with_no_dbc_file_no_code_and_no_reply_of_ours():
    log = "".join(f"({time}.0) can0 7DF#0201050000000000\n({time}.01) can0 7E9#0341053C00000000\n"
                  f"({time}.02) can0 7E8#034105{degc + 40:02X}00000000\n"
                  for time, degc in ((20, 90), (40, 109), (60, 110)))
    log = "(0.0) can0 7DF#0201000000000000\n" + log

    summary = json.loads(fanecu("replay", "-", "--map", "obd2", "--json", "--out", "sent.log",
                                input=log).stdout.splitlines()[-1])["summary"]

    assert ranges(log, "--map", "obd2") == {"CoolantTemp": (90, 110)}
    assert summary["dtcs"] == {}
    assert summary["outputs_on"]["FanLevel"]["first_s"] == 40.02
    with open("sent.log") as sent:
        assert set(re.findall(r"(\w+)#", sent.read())) == {"6C0", "6C1"}


def test_the_version_1_map_and_its_dbc_file_still_mean_the_same():
    path = ROOT / "tests/formats/v1/map.ini"
    log = ("(0.0) can0 18FF120B#6F13138805\n"  # 212 degF, 50 mph, cold
           "(0.1) can0 18FF1200#0123000001\n"  # from another source: 0 mph, vent
           "(0.2) can0 18FF120B#FB03000001\n(0.3) can0 18FF120B#0102000001\n")  # not to be used

    assert ranges(log, "--map", path) == {
        "CoolantTemp": (100, 100), "VehicleSpeed": (0, 80.4672), "AcRequest": (0, 1)}
    assert {name: (row["source"], row["timeout_s"])
            for name, row in listed("input", "--map", path).items() if row["source"]} == {
        "CoolantTemp": ("Engine.Water", 7), "VehicleSpeed": ("Engine.RoadSpeed", None),
        "AcRequest": ("Engine.Climate", 2.5), "AcPressure": ("constant 1034.21 kPa", None),
        "Ignition": ("traffic", None)}
    assert listed("sent", "--map", path).keys() == {"FanCommand", "FanDiagnostics"}
