"""DBC files whose range, sign, wording or IDs do not say what the data do."""
import json

import pytest

from harness import fanecu
from logs import Replay, line

ENG = "BO_ 256 Eng: 8 X\n"
ECT = ' SG_ Ect : 0|8@1+ (1,-40) [-40|215] "degC" X\n'
VSS = ' SG_ Vss : 8|8@1+ (1,0) [0|255] "km/h" X\n'
COOLANT = "[CoolantTemp]\nfrom = Eng.Ect\n"
SPEED = COOLANT + "[VehicleSpeed]\nfrom = Eng.Vss\n"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def options(dbc_text, map_text):
    for name, text in (("car.dbc", dbc_text), ("car.ini", map_text)):
        with open(name, "w", newline="") as file:
            file.write(text)
    return "--dbc", "car.dbc", "--map", "car.ini"


def replayed(dbc_text, map_text, *frames):
    log = "".join(line(tenth / 10, frame) for tenth in range(60) for frame in frames)
    return Replay(log, *options(dbc_text, map_text))


def range_of(replay, name="CoolantTemp"):
    return replay.summary["inputs"][name]["min"], replay.summary["inputs"][name]["max"]


@pytest.mark.parametrize("layout, frame, degc, cure", [
    ("0|8@1+ (1,-40) [0|255]", "100#1E", -10, "range = none"),
    ("0|8@1+ (1,-40) [0|1]", "100#82", 90, "range = none"),
    ("0|8@1- (1,-40) [-40|215]", "100#82", 90, "signed = no"),
    ("0|8@1+ (1,0) [-40|127]", "100#F6", -10, "signed = yes"),
])
def test_a_range_that_contradicts_the_signal_gets_a_notice_whose_cure_works(layout, frame, degc,
                                                                            cure):
    dbc = ENG + f' SG_ Ect : {layout} "degC" X\n'
    doubted = replayed(dbc, COOLANT, frame)
    cured = replayed(dbc, COOLANT + cure, frame)

    assert doubted.summary["dtcs"] != {}
    assert "car.dbc:2: notice: Eng.Ect" in doubted.warnings
    assert f"[CoolantTemp] {cure}" in doubted.warnings
    assert (range_of(cured), cured.summary["dtcs"]) == ((degc, degc), {})
    assert "notice" not in cured.warnings


def test_a_map_can_narrow_the_range_too():
    replay = replayed(ENG + ECT, COOLANT + "range = -40..90", "100#82", "100#83")

    assert range_of(replay) == (90, 90)


@pytest.mark.parametrize("words, taken_as, unsure", [
    ("Signal ungültig", "invalid", False),
    ("nicht verfuegbar", "invalid", False),
    ("kein Fehler", "valid", True),
    ("Not Used", "valid", True),
    ("255 km/h or more", "valid", False),
])
def test_check_says_how_it_takes_each_described_value(words, taken_as, unsure):
    bound = options(ENG + ECT + VSS + f'VAL_ 256 Vss 255 "{words}";\n', SPEED)
    rows = map(json.loads, fanecu("check", "--json", *bound).stdout.splitlines())
    text = fanecu("check", *bound)

    assert [row for row in rows if row["type"] == "value"] == [
        {"type": "value", "name": "VehicleSpeed", "raw": 255, "description": words,
         "taken_as": taken_as, "value": 255 if taken_as == "valid" else None, "unsure": unsure}]
    assert f'255 "{words}": ' in text.stdout
    assert ("cannot judge" in text.stdout) == ("not_available = 255" in text.stderr) == unsure


def test_a_map_declares_a_value_valid_that_the_table_seems_to_rule_out():
    dbc = ENG + ECT + VSS + 'VAL_ 256 Vss 0 "Standstill or no signal";\n'

    assert replayed(dbc, SPEED, "100#8200").summary["dtcs"].keys() == {"P0500"}
    assert replayed(dbc, SPEED + "available = 0", "100#8200").summary["dtcs"] == {}


def test_a_line_break_in_a_unit_loses_no_signal():
    replay = replayed(ENG + VSS.replace("km/h", "km/h\r\n") + ECT, SPEED, "100#8220")

    assert (range_of(replay), range_of(replay, "VehicleSpeed")) == ((90, 90), (32, 32))
    assert "car.dbc" not in replay.warnings


def test_a_signal_on_two_pages_feeds_its_input_from_both():
    dbc = (ENG + ' SG_ Page M : 16|8@1+ (1,0) [0|0] "" X\n' + ECT.replace("Ect", "Ect m0")
           + ECT.replace("Ect : 0", "Ect m1 : 8"))

    assert range_of(replayed(dbc, COOLANT, "100#820000", "100#008401", "100#999902")) == (90, 92)


def test_gmlan_matches_on_the_parameter_unless_another_message_has_the_very_id():
    dbc = f'BO_ {0x802E0000} Eng: 8 X\n{ECT}BA_ "ProtocolType" "GMLAN";\n'
    twin = f"BO_ {0x902E0041} Other: 8 X\n{VSS}"
    log = line(0, "102E0040#96") + line(0, "102E0041#0001") + line(0, "102E2040#00")

    assert range_of(replayed(dbc, COOLANT, "102E0040#96", "102E2040#00")) == (110, 110)
    lines = fanecu("decode", "-", "--json", *options(dbc + twin, "")[:2], input=log).stdout
    assert [json.loads(text)["message"] for text in lines.splitlines()] == ["Eng", "Other"]
    replay = replayed(dbc + twin, COOLANT, "002E0000#96", "102E0041#00")
    assert range_of(replay) == (110, 110)


def test_of_two_j1939_sources_one_is_followed_and_both_are_named():
    dbc = f'BO_ {0x98FEEEFE} Eng: 8 X\n{ECT}BA_ "ProtocolType" "J1939";\n'
    replay = replayed(dbc, COOLANT, "18FEEE00#98", "18FEEE01#78")

    assert range_of(replay) == (112, 112)
    assert replay.warnings.count("two sources, 00 and 01") == 1
    assert "j1939_source" in replay.warnings


def test_an_obd_engine_at_another_address_is_read_and_named():
    replay = Replay(line(0, "7EA#05410D20059B0000"), "--map", "obd2")

    assert (range_of(replay), range_of(replay, "VehicleSpeed")) == ((115, 115), (32, 32))
    assert "7EA is taken as the engine" in replay.warnings
