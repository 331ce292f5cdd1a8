"""check with a log: the guesses are ranked by it, and all that it prints is a map."""
import json
from functools import reduce
from operator import xor

import pytest
from harness import fanecu

ECT = ' SG_ EngCoolantTemp : 16|8@1+ (1,-40) [-40|215] "degC" X\n'
CAR = f"""BO_ 256 Eng: 8 ECM
{ECT} SG_ EngineCoolantTemp : 24|8@1+ (1,-40) [-40|215] "degC" X
 SG_ AcPressure : 32|8@1+ (0.125,0) [0|31] "bar" X
 SG_ IgnitionState : 40|4@1+ (1,0) [0|0] "" X
 SG_ OdoCount : 48|8@1+ (1,0) [0|0] "" X
BO_ 257 Veh: 8 ABS
 SG_ VehicleSpeed : 0|8@1+ (1,0) [0|0] "mph" X
 SG_ RoadSpeedEstimate : 8|8@1+ (1,0) [0|0] "km/h" X
BO_ 258 Hybrid: 8 HCU
 SG_ EngActualCoolantTemp : 0|8@1+ (1,-40) [-40|215] "degC" X
VAL_ 256 IgnitionState 1 "Off" 2 "Accessory" 4 "Run" 8 "Start" 15 "Invalid" ;
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "car.dbc").write_text(CAR)
    return tmp_path


def log_of(frames):
    """Each frame is (tenths of a second, ID, bytes)."""
    return "".join(f"({tenth / 10:.1f}) can0 {identifier:03X}#{bytes(data).hex()}\n"
                   for tenth, identifier, data in frames)


def drive(coolant=lambda tenth: 125 + tenth // 30, tenths=range(300)):
    return log_of(frame for tenth in tenths for frame in (
        (tenth, 256, [0, 0, coolant(tenth), 0, 80, 4, tenth % 256, 0]),
        (tenth, 257, [0, tenth // 10, 0, 0, 0, 0, 0, 0])))


def guesses(name, *arguments, **options):
    lines = fanecu("check", "--dbc", "car.dbc", "--json", *arguments, **options).stdout
    return [line for line in map(json.loads, lines.splitlines()) if line.get("name") == name]


def draft(folder, log, *options):
    """Returns the map's lines that count, once it has replayed its log with no trouble code."""
    text = fanecu("check", "--dbc", "car.dbc", "-", *options, input=log).stdout
    (folder / "car.ini").write_text(text)
    timeline = fanecu("replay", "-", "--map", "car.ini", "--json", input=log).stdout
    assert json.loads(timeline.splitlines()[-1])["summary"]["dtcs"] == {}, text
    return [line for line in (line.partition(";")[0].strip() for line in text.splitlines()) if line]


def test_absent_implausible_and_constant_signals_sink():
    shown = [(guess["source"], guess["frames"], guess["min"], guess["max"], guess["standing"])
             for name in ("CoolantTemp", "VehicleSpeed")
             for guess in guesses(name, "-", input=drive())]
    assert shown == [("Eng.EngCoolantTemp", 300, 85, 94, "varying"),
                     ("Eng.EngineCoolantTemp", 300, -40, -40, "implausible"),
                     ("Hybrid.EngActualCoolantTemp", 0, None, None, "absent"),
                     ("Veh.RoadSpeedEstimate", 300, 0, 29, "varying"),
                     ("Veh.VehicleSpeed", 300, 0, 0, "constant")]
    assert guesses("CoolantTemp", status=2)[0]["source"] == "Hybrid.EngActualCoolantTemp"


def test_the_map_has_every_input_that_was_found_and_nothing_else(folder):
    assert draft(folder, drive()) == [
        "[map]", f"dbc = {folder}/car.dbc", "[CoolantTemp]", "from = Eng.EngCoolantTemp",
        "[VehicleSpeed]", "from = Veh.RoadSpeedEstimate", "[AcPressure]", "from = Eng.AcPressure",
        "[Ignition]", "from = Eng.IgnitionState", "translate = 1 -> 0", "translate = 2 -> 1",
        "translate = 4 -> 2", "translate = 8 -> 3"]


def test_a_timeout_rides_out_the_logs_gaps(folder):
    assert "timeout = 13 s" in draft(folder, drive(tenths=[*range(100), *range(160, 300)]))


def test_all_ones_at_key_on_is_no_temperature(folder):
    log = drive(lambda tenth: 255 if tenth < 3 else 130)
    assert "not_available = 0xFF" in draft(folder, log)
    assert guesses("CoolantTemp", "-", input=log)[0]["max"] == 90


def test_a_range_that_the_log_contradicts_is_lifted(folder):
    (folder / "car.dbc").write_text(CAR.replace("[-40|215]", "[0|255]"))
    assert "range = none" in draft(folder, drive(lambda tenth: 30))


def test_a_sign_that_the_log_contradicts_is_turned(folder):
    (folder / "car.dbc").write_text(CAR.replace("16|8@1+", "16|8@1-"))
    assert "signed = no" in draft(folder, drive())
    assert guesses("CoolantTemp", "-", input=drive())[0]["max"] == 94


def test_what_the_user_has_bound_stays(folder):
    lines = draft(folder, drive(), "--input", "VehicleSpeed=Veh.VehicleSpeed",
                  "--input", "AcRequest=1", "--input", "Ignition=traffic")
    assert {"from = Veh.VehicleSpeed", "from = 1", "from = traffic"} <= set(lines)


def test_a_log_of_another_car_gives_no_map_to_trust():
    result = fanecu("check", "--dbc", "car.dbc", "-", input="(0.0) can0 555#00\n", status=2)
    assert "[CoolantTemp]" not in result.stdout and "no signal in it looks like" in result.stderr


def test_no_file_name_can_add_a_line_to_the_map(folder):
    name = "a\n[AcRequest]\nfrom = 1"
    (folder / name).write_text(drive())
    assert "\n[AcRequest]" not in fanecu("check", "--dbc", "car.dbc", name).stdout


@pytest.mark.parametrize("name, signal, unit, found", [
    ("CoolantTemp", "Kuehlmittel_Temp", "", True),
    ("CoolantTemp", "MO_Wert7", "degC", True),
    ("VehicleSpeed", "v_Signal", "km/h", True),
    ("VehicleSpeed", "VehicleSpeed_CRC", "", False),
    ("VehicleSpeed", "SteeringSpeed", "", False),
    ("CoolantTemp", "PwrElecCoolLpTemp", "degC", False),
    ("CoolantTemp", "AmbientTemp", "degC", False),
])
def test_names_and_units(folder, name, signal, unit, found):
    (folder / "car.dbc").write_text(
        f'BO_ 256 M: 8 X\n SG_ {signal} : 0|8@1+ (1,0) [0|0] "{unit}" X\n')
    assert bool(guesses(name, status=2)) == found


def test_a_guess_by_unit_alone_needs_the_log_to_bear_it_out(folder):
    (folder / "car.dbc").write_text("BO_ 256 M: 8 X\n" + ECT.replace("EngCoolantTemp", "Wert7"))
    assert "--input CoolantTemp=M" not in fanecu("check", "--dbc", "car.dbc", status=2).stdout
    fanecu("check", "--dbc", "car.dbc", "-", input=drive(lambda tenth: 60 + tenth // 99), status=2)
    assert "from = M.Wert7" in draft(folder, drive())


def crc8(data, polynomial, value):
    for byte in data:
        value ^= byte
        for _ in range(8):
            value = (value << 1 ^ (polynomial if value & 0x80 else 0)) & 0xFF
    return value


# Each gives byte 0 from the others, by its maker's or AUTOSAR's rule. The ID is 0x100.
DATA_IDS = list(range(0x40, 0x50))
RULES = {
    "j1850": lambda data: crc8(data, 0x1D, 0xFF) ^ 0xFF,
    "sum": lambda data: sum(data) & 0xFF,
    "xor": lambda data: reduce(xor, data),
    "toyota": lambda data: (sum(data) + 0x01 + 0x00 + 8) & 0xFF,
    "e2e-1": lambda data: crc8([0x23, 0x00, *data], 0x1D, 0),
    "e2e-2": lambda data: crc8([*data, DATA_IDS[data[0]]], 0x2F, 0xFF) ^ 0xFF,
}


def protected_draft(folder, rule, names=("Crc", "Alive"), moves=True, counts=16):
    (folder / "car.dbc").write_text(
        f'BO_ 256 Eng: 8 ECM\n SG_ {names[0]} : 0|8@1+ (1,0) [0|0] "" X\n'
        f' SG_ {names[1]} : 8|4@1+ (1,0) [0|0] "" X\n{ECT}')
    payloads = ([tenth % counts, 100 + moves * tenth // 7, 1, 2, 3, 4, 5] for tenth in range(200))
    lines = draft(folder, log_of((tenth, 256, [rule(data), *data])
                                 for tenth, data in enumerate(payloads)))
    return lines[lines.index("[Eng]") + 1:]


@pytest.mark.parametrize("scheme, more", [
    *((scheme, []) for scheme in ("j1850", "sum", "xor", "toyota")),
    ("e2e-2", ["data_id = " + ", ".join(f"0x{each:02X}" for each in DATA_IDS)]),
])
def test_a_scheme_is_found(folder, scheme, more):
    assert protected_draft(folder, RULES[scheme]) == [
        "counter = Alive", "checksum = Crc", f"scheme = {scheme}", *more]


def test_a_data_id_and_a_counter_that_wraps_early_are_learnt(folder):
    assert protected_draft(folder, RULES["e2e-1"], counts=15) == [
        "counter = Alive", "checksum = Crc", "scheme = e2e-1", "data_id = 0x23"]
    assert "counter_last = 14" in protected_draft(folder, RULES["sum"], counts=15)


def test_signals_are_found_by_what_they_do_if_not_by_name(folder):
    assert protected_draft(folder, RULES["j1850"], names=("NEW_1", "NEW_2")) == [
        "counter = NEW_2", "checksum = NEW_1", "scheme = j1850"]


@pytest.mark.parametrize("moves", [True, False])
def test_a_rule_that_is_not_ours_is_not_turned_on(folder, moves):
    """With only the counter moving, a list of 16 data IDs would fit any rule."""
    assert protected_draft(folder, lambda data: crc8(data, 0x07, 0), moves=moves) == [
        "counter = Alive"]
