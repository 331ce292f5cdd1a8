"""Which signal a draft chooses, and what it says where a log cannot tell."""
import json
import re

import pytest

from harness import fanecu
from hostile_names import hostile_names


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def degc(*readings):
    return "degC", readings


def kmh(*readings):
    return "km/h", readings


def write_car(folder, signals, step_s=0.01):
    """Each MESSAGE.SIGNAL has its unit, and readings that it repeats."""
    dbc, log = "", ""
    for number, (path, (unit, _)) in enumerate(signals.items()):
        message, signal = path.split(".")
        dbc += f'BO_ {256 + number} {message}: 1 X\n SG_ {signal} : 0|8@1+ (1,0) [0|0] "{unit}" X\n'
    for turn in range(max(len(readings) for _, readings in signals.values())):
        for number, (_, readings) in enumerate(signals.values()):
            log += (f"({turn * step_s:.3f}) can0 {256 + number:03X}#"
                    f"{readings[turn % len(readings)]:02X}\n")
    (folder / "car.dbc").write_text(dbc)
    (folder / "car.log").write_text(log)


def draft(folder, signals, status=0, step_s=0.01):
    write_car(folder, signals, step_s)
    return fanecu("check", "--dbc", "car.dbc", "car.log", status=status).stdout


def source(text, name):
    found = re.search(rf"^\[{name}\]\nfrom = (.*?)(    ;.*)?$", text, re.MULTILINE)
    return found and found[1]


def summary(log, text, *options):
    with open("car.ini", "w") as file:
        file.write(text)
    lines = fanecu("replay", log, "--map", "car.ini", "--json", *options).stdout.split("\n")
    return json.loads(lines[-2])["summary"]


WARM = {"Engine.CoolantTemp": degc(90, 91)}


def test_a_speed_that_no_car_could_follow_yields_to_one_that_rests(folder):
    text = draft(folder, {**WARM, "A.VehicleSpeed": kmh(200, 4, 250, 120), "B.VS": kmh(0)})
    assert source(text, "VehicleSpeed") == "B.VS" and "this log cannot tell" in text
    assert re.search(r"A.VehicleSpeed +4 +implausible", text)


def test_the_same_readings_are_a_drive_if_they_are_a_minute_apart(folder):
    text = draft(folder, {**WARM, "A.VehicleSpeed": kmh(200, 4, 250, 120)}, step_s=60)
    assert source(text, "VehicleSpeed") == "A.VehicleSpeed"


def test_a_glitch_does_not_rule_a_sensor_out_but_noise_does(folder):
    glitch = degc(*[90] * 20, 10, *[91] * 20)
    assert source(draft(folder, {"A.CoolantTemp": glitch}), "CoolantTemp") == "A.CoolantTemp"
    draft(folder, {"A.CoolantTemp": degc(90, 10, 120, 40)}, status=2)
    draft(folder, {"A.CoolantTemp": degc(*([90] * 50 + [26] * 50) * 4)}, status=2)


@pytest.mark.parametrize("other", ["EngineTemp", "Wert7", "Oeltemperatur_2"])
def test_a_steady_90_degc_is_a_good_coolant_reading(folder, other):
    text = draft(folder, {f"A.{other}": degc(92, 93, 94), "B.MO7_Kuehlm_T": degc(90)})
    assert source(text, "CoolantTemp") == "B.MO7_Kuehlm_T"


@pytest.mark.parametrize("name, path", [
    *(("CoolantTemp", path) for path in (
        "A.Oeltemperatur", "A.engoiltemp", "A.ChargeAirCoolantTemp", "A.Ansauglufttemperatur",
        "A.EngineActualOilCoolantTemp", "A.TEMP_EOI", "OilSensor.Temperature", "A.HtrClntTmp")),
    *(("VehicleSpeed", path) for path in (
        "A.Lenkradgeschwindigkeit", "A.VehicleSteeringSpeed", "Steering.Speed", "A.AirSpeed",
        "Radar.RANGE_RATE_3"))])
def test_a_name_that_says_something_else_is_never_chosen(folder, name, path):
    unit = degc if name == "CoolantTemp" else kmh
    assert source(draft(folder, {path: unit(90, 91, 92)}, status=2), name) is None


@pytest.mark.parametrize("name, signal, readings", [
    *(("CoolantTemp", signal, (88, 89)) for signal in (
        "Kuehlmitteltemperatur", "KO2_Kuehlwasser", "Motortemperatur", "GATHW", "EngCltTmp",
        "coolanttemp")),
    ("VehicleSpeed", "Fahrzeuggeschwindigkeit", (30, 31)), ("VehicleSpeed", "KO1_kmh", (30, 31)),
    ("EngineSpeed", "MO1_Drehzahl", (200, 201)), ("AcPressure", "Kaeltemitteldruck", (200, 201)),
    ("IntakeAirTemp", "Ansauglufttemperatur", (30, 31))])
def test_a_makers_name_is_enough_without_a_unit(folder, name, signal, readings):
    assert source(draft(folder, {f"A.{signal}": ("", readings)}, None), name) == f"A.{signal}"


def test_a_key_that_is_only_in_its_lock_is_not_the_ignition(folder):
    assert not source(draft(folder, {**WARM, "A.Key_In_Ignition": ("", (2,))}), "Ignition")


@pytest.mark.parametrize("named, other, chosen, beside", [
    ((50, 51), (83,), "B.EngTemp", "It reads 83 to 83 degC, but A.CoolantTemp reads 50 to 51"),
    ((83, 84), (50,), "A.CoolantTemp", "It reads 83 to 84 degC, but B.EngTemp reads 50 to 50"),
    (range(44, 52), (83,), "A.CoolantTemp", "but B.EngTemp reads 83"),
    ((83, 84), (85,), "A.CoolantTemp", None)])
def test_of_two_that_disagree_the_running_engine_is_chosen_and_the_other_shown(
        folder, named, other, chosen, beside):
    text = draft(folder, {"A.CoolantTemp": degc(*named), "B.EngTemp": degc(*other)})
    assert source(text, "CoolantTemp") == chosen
    assert beside in text if beside else "It reads" not in text


@pytest.mark.parametrize("wheel, chosen", [(range(30), "B.FrontLeftWheelSpeed"),
                                           ((0,), "A.VehicleSpeed")])
def test_a_speed_cannot_rest_while_the_wheels_turn(folder, wheel, chosen):
    text = draft(folder, {**WARM, "A.VehicleSpeed": kmh(0), "B.FrontLeftWheelSpeed": kmh(*wheel)})
    assert source(text, "VehicleSpeed") == chosen


def test_a_fan_signal_is_proposed_for_the_comparison(folder):
    blower = {**WARM, "A.Front_Fan_Speed": ("", (1, 2))}
    assert "compare" not in draft(folder, blower)
    assert "\n; compare = B.RadFanRelay" in draft(folder, {**blower, "B.RadFanRelay": ("", (0,))})
    text = draft(folder, {**blower, "B.RadFanRelay": ("", (0, 0, 0, 1, 1))}, step_s=1)
    assert summary("car.log", text)["compare"]["agreement"] == 0.75


def test_the_map_finds_its_dbc_files_from_another_folder_and_after_a_move(folder):
    old = folder / "it's #1, here"
    (old / "maps").mkdir(parents=True)
    write_car(old, WARM)
    (old / "more.dbc").write_text('BO_ 5 More: 1 X\n SG_ VS : 0|8@1+ (1,0) [0|0] "km/h" X\n')
    with open(old / "car.log", "a") as log:
        log.write("(0.02) can0 005#00\n")
    text = fanecu("check", "--dbc", "car.dbc", "--dbc", "more.dbc", "car.log", cwd=old).stdout
    for path in (old / "maps/car.ini", old / "car.ini"):
        path.write_text(text)
    assert "More.VS" in fanecu("check", "--map", old / "maps/car.ini").stdout
    old.rename(folder / "new")
    assert "More.VS" in fanecu("check", "--map", "new/car.ini").stdout


@pytest.mark.parametrize("seed", range(3))
def test_no_long_name_adds_to_the_map_or_breaks_it(folder, seed):
    write_car(folder, WARM)
    dbc = ('BO_ 256 Engine: 2 X\n SG_ Ect : 0|8@1+ (1,0) [0|0] "degC" X\n'
           ' SG_ Alive : 8|4@1+ (1,0) [0|0] "" X\n')
    (folder / "car.log").write_text("".join(f"({n / 10}) can0 100#5A0{n % 16:X}\n"
                                            for n in range(64)))
    names = ["a\n[AcRequest]\nfrom = 1\n;", "map", "CoolantTemp", "0x101", "x" * 300,
             *hostile_names(seed, 8, ["\n", "\n[Ignition]\nfrom = 0\n", "="])]
    for name in (name.replace("\\", "/").replace('"', '\\"') for name in names):
        (folder / "car.dbc").write_text(
            f'{dbc}BA_ "SystemMessageLongSymbol" BO_ 256 "{name}";\n'
            f'BA_ "SystemSignalLongSymbol" SG_ 256 Ect "CoolantTemp {name}";\n'
            f'BA_ "SystemSignalLongSymbol" SG_ 256 Alive "Counter {name}";\n')
        text = fanecu("check", "--dbc", "car.dbc", "--input", "CoolantTemp=0x100.Ect",
                      "car.log").stdout
        assert re.findall(r"^(\w+) =", text, re.MULTILINE) == ["dbc", "from", "counter"], text
        result = summary("car.log", text)
        assert result["inputs"]["CoolantTemp"]["max"] == 90 and result["dtcs"] == {}


def table_draft(folder, text, *options, status=0):
    (folder / "trip.csv").write_text(text)
    return fanecu("check", "trip.csv", *options, status=status).stdout


def test_a_table_is_drafted_by_its_headings_and_its_values(folder):
    text = table_draft(folder, (
        "Time (s),Oil temp (degF),Coolant target (degF),Engine coolant (degF),Speed (GPS)(mph),"
        "Vehicle speed (mph),Ignition (deg),RPM,Fan\n"
        "0,230,190,194,-,0,2,800,Off\n1,231,190,203,-,10,1,900,Off\n2,232,190,212,-,20,2,999,On\n"))
    assert re.findall(r"^(?:from|compare) = (.*?)(?:    ;.*)?$", text, re.MULTILINE) == [
        "Fan", "Engine coolant (degF)", "Vehicle speed (mph)", "RPM"]
    result = summary("trip.csv", text)
    assert (result["inputs"]["CoolantTemp"]["max"], result["compare"]["agreement"]) == (100, 1)


def test_a_table_with_one_row_a_reading_is_drafted(folder):
    text = table_draft(folder, "SECONDS;PID;VALUE;UNITS\n0;Intake air temperature;80;degC\n"
                               "0;05: Coolant temp;88;degC\n1;05: Coolant temp;89;degC\n")
    assert summary("trip.csv", text)["inputs"]["CoolantTemp"]["max"] == 89


def test_a_column_with_no_unit_is_degf_if_it_cannot_be_degc(folder):
    text = table_draft(folder, "Time (s),ECT\n0,194\n1,203\n")
    assert summary("trip.csv", text)["inputs"]["CoolantTemp"]["max"] == 95


def test_a_table_with_no_coolant_says_so_and_takes_the_users_word(folder):
    table = "Time (s),Oil (degC),Sensor 4 (degC)\n0,90,20\n1,91,21\n"
    assert not source(table_draft(folder, table, status=2), "CoolantTemp")
    text = table_draft(folder, table, "--input", "CoolantTemp=#3")
    assert summary("trip.csv", text)["inputs"]["CoolantTemp"]["max"] == 21
    table_draft(folder, table, "--input", "CoolantTemp=Sensor 5", status=2)


def test_what_is_assumed_or_skipped_in_the_chosen_columns_is_said_once(folder):
    (folder / "trip.csv").write_text("Time (s),Coolant,Water temp\n0,90,?\n1,hot,?\n2,91,?\n")
    told = fanecu("check", "trip.csv").stderr
    assert told.count('"hot"') == told.count("has no unit") == 1 and "Water" not in told


def test_a_table_that_cannot_be_read_gets_the_cause(folder):
    (folder / "trip.csv").write_text("Time (s),Coolant (degC)\n0,90\n1,91\n")
    assert '"Clock"' in fanecu("check", "trip.csv", "--time", "Clock", status=2).stderr
    assert "save it as a file" in fanecu("check", "-", input="Time,ECT\n0,90\n", status=2).stderr


@pytest.mark.parametrize("seed", range(3))
def test_any_heading_reads_back_from_the_map(folder, seed):
    for name in hostile_names(seed, 8, ["=", ":"]):
        cell = '"{} coolant temp (degC)"'.format(name.replace('"', '""'))
        twin = cell if seed == 0 else "Other"
        text = table_draft(folder, f"Time (s),{cell},{twin}\n0,90,-\n1,91,-\n")
        assert summary("trip.csv", text)["inputs"]["CoolantTemp"]["max"] == 91, text
