"""Which line of a table is its headings, and which column feeds an input."""
import subprocess

import pytest

from harness import fanecu
from logs import Replay

COOLANT = ("--input", "CoolantTemp=Coolant")


def coolant_of(log, *options):
    summary = Replay(log, *options).summary
    own = summary["inputs"]["CoolantTemp"]
    assert summary["bad_lines"] == 0
    return own["frames"], own["min"], own["max"]


def refusal(log, *options):
    return fanecu("replay", "-", *options, input=log, status=2).stderr


def readings(*rows):
    return "SECONDS;PID;VALUE;UNITS\n" + "".join(
        f"{second};{row}\n" for second, row in enumerate(rows))


@pytest.mark.parametrize("log", [
    "Fix,Time,Coolant (C),A,B,C,D,E,F,G,H\n-,9:00:00,80,-,-,-,-,-,-,-,-\n-,9:00:01,90,1,2,3\n",
    "Time (s),Coolant (C),Gear,Loop,Mode,Lamp,Door,Belt,Seat,Wiper\n"
    "0,80,P,open,eco,off,shut,on,in,off\n1,90,D,closed,eco,off,shut,on,in,off\n",
    "Format,Logger CSV,Driver,Nobody\nSample rate,20\nDuration,1\n\n"
    "Time,Coolant\ns,C\n\n0,80\n1,90\n",
    "Time,Speed,Coolant\ns,1/min,°F\n0,800,176\n1,800,194\n",
    "Time (s),Coolant [Â°C]\n0,80\n1,90\n",
    "Time（s）,Coolant（°F）\n0,176\n1,194\n",
    "Time (s),Coolant [Â°F]\n0,176\n1,194\n",
], ids=["dashes", "words", "a preamble", "units", "mojibake C", "full-width", "mojibake F"])
def test_headings_are_known_by_what_they_are(log):
    assert coolant_of(log, *COOLANT) == (2, 80, 90)


STACKED = ("Marker,TIME,Group A,TIME,Group B\n,STAMP,Engine speed,STAMP,Temperature\n"
           ",, /min,, °F\n,0.1,900,0.3,176\n,0.6,900,1.8,194\n")


@pytest.mark.parametrize("options", [
    ("--headings", "2", "--input", "CoolantTemp=#5"),
    ("--headings", "2", "--input", "CoolantTemp=#5", "--time", "#4"),
    ("--headings", "1", "--input", "CoolantTemp=Group B")])
def test_headings_over_several_lines_are_named_by_number(options):
    assert "--headings 2" in refusal(STACKED) and "#N" in refusal(STACKED)
    assert coolant_of(STACKED, *options) == (2, 80, 90)
    assert Replay(STACKED, *options).summary["duration_s"] == 1.5


def test_a_number_tells_twins_apart_and_takes_a_unit(tmp_path):
    log = "Time (s),Coolant,Coolant\n0,1,176\n1,2,194\n"
    assert "'#2'" in refusal(log, *COOLANT)
    assert coolant_of(log, "--input", "CoolantTemp=#3 (degF)") == (2, 80, 90)
    (tmp_path / "car.ini").write_text('[CoolantTemp]\nfrom = "#2"\n')
    assert coolant_of(log, "--map", tmp_path / "car.ini") == (2, 1, 2)


@pytest.mark.parametrize("log, options, cause", [
    (STACKED, ["--headings", "0"], "from 1 to"),
    (STACKED, ["--headings", "9"], "line 9 (--headings) is not"),
    ("(0) can0 6E0#0578\n", ["--headings", "1"], "line 1 (--headings) is not"),
    (STACKED, ["--input", "CoolantTemp=#6"], "it has 5"),
    (STACKED.replace("1.8", "60"), ["--input", "CoolantTemp=#5"], "a time of its own"),
    (readings("Coolant;90;C"), ["--input", "CoolantTemp=#3"], "needs a name"),
    ("Time,ECT\n0,90\nTime,Oil,ECT\n1,60,90\n", ["--input", "CoolantTemp=#2"], 'is "Oil"'),
    (readings("Coolant (C);90;", "Coolant (F);194;"), COOLANT, "give the whole name"),
    (readings("Coolant (B);90;C"), COOLANT, 'no "Coolant"'),
], ids=range(9))
def test_a_column_in_doubt_is_refused(log, options, cause):
    assert cause in refusal(log, *options)


@pytest.mark.parametrize("log", [
    readings("Coolant;90;C", "Coolant (B);110;C"),
    readings(*["Coolant (B);110;C"] * 300, "Coolant;90;C"),
    readings("Coolant (C);110;", "Coolant;90;"),
    readings("coolant;110;C", "Coolant;90;C"),
    "Time (s),COOLANT,Coolant (F),Coolant\n0,110,230,90\n",
    "Time (s),Coolant (V),Coolant (C)\n0,2.5,90\n",
], ids=range(6))
def test_the_best_name_wins_and_no_other_is_merged_in(log):
    assert coolant_of(log, *COOLANT) == (1, 90, 90)


def key_of(heading, values, *options):
    log = f"Time (s),CoolantTemp (C),{heading}\n" + "".join(
        f"{second},112,{value}\n" for second, value in enumerate(values))
    return Replay(log, *options)


@pytest.mark.parametrize("heading, values, notice", [
    ("Ignition (deg)", [0, 0, 1], "its unit"), ("Ignition [°BTDC]", [0, 0, 1], "its unit"),
    ("Ignition", [0] * 250 + [12.5] * 50, "its values"), ("AcPressure (V)", [0, 0, 1], "its unit")])
def test_a_column_binds_by_itself_only_if_it_fits(heading, values, notice):
    replay = key_of(heading, values)
    assert replay.summary["outputs_on"]["Relay1"]["total_s"] == len(values) - 1
    assert f'"{heading}" is not taken' in replay.warnings and notice in replay.warnings


@pytest.mark.parametrize("heading, values, options, first_s", [
    ("Ignition", [0, 1, 1], [], 1), ("Ignition (on/off)", ["0.0", "1.0"], [], 1),
    ("Key", [0, 0, 1], ["--input", "Ignition=Key"], 2),
    ("Key", [0, 1], ["--input", "Ignition=#3"], 1),
    ("Ignition", ["false", "true"], [], 1), ("Ignition", [1] * 300 + [2], [], 300),
    ("Ignition", [0, "acc", "run"], [], 2)], ids=range(7))
def test_in_a_key_that_is_only_0_or_1_the_1_means_run(heading, values, options, first_s):
    summary = key_of(heading, values + values[-1:], *options).summary
    assert summary["outputs_on"]["Relay1"]["total_s"] == len(values) - first_s


def test_so_it_does_with_one_row_a_reading():
    log = readings("Ignition;0;", "CoolantTemp;112;C", "Ignition;1;")
    assert Replay(log).summary["outputs_on"]["Relay1"]["first_s"] == 2


@pytest.mark.parametrize("word", ["Length", "DLC", "Data Length"])
def test_savvycans_columns_may_have_another_word_for_the_length(word):
    log = f"Time Stamp,ID,Extended,Bus,{word},D1,D2\n0,6E0,false,0,2,05,78\n"
    assert coolant_of(log) == (1, 90, 90)


def test_the_dlc_of_a_can_fd_frame_is_not_taken_for_its_length():
    log = "Time Stamp,ID,Extended,DLC,D1,D2,D3,D4,D5,D6,D7,D8\n0,6E0,false,10" + ",05" * 16 + "\n"
    assert "not be the DLC" in refusal(log)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_haltech_log_is_named_and_the_way_to_convert_it_works(tmp_path, end):
    lines = ["%DataLog%", "Software : Haltech NSP", "Channel : RPM", "ID : 7", "Channel : Load",
             "Channel : Coolant Temperature", "Log : 1", "11:30:00.000,900,20,3532",
             "11:30:00.500,900,20,", "11:30:01.000,900,20,3632"]
    (tmp_path / "FILE").write_bytes(end.join(lines).encode())
    what, command = fanecu("replay", tmp_path / "FILE", status=2).stderr.splitlines()
    assert "is a Haltech log" in what
    subprocess.run(command, shell=True, cwd=tmp_path, check=True)
    assert coolant_of((tmp_path / "out.csv").read_text()) == (2, 80.05, 90.05)


@pytest.mark.parametrize("start, name", [(b"MLVLG\0\0\2", "TunerStudio"),
                                         (b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", "workbook")])
def test_other_files_of_tuning_tools_are_named(start, name):
    assert name.encode() in fanecu("replay", "-", input=start + b"\1" * 99, text=False,
                                   status=2).stderr
