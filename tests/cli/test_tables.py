"""Tables of decoded values. Each says the same in its own way: 100 degC, then 110 degC at 2.5 s.
The L29's manual turns the fan on above 107 degC; 212 and 230 degF are those two readings."""
import gzip
import json

import pytest

from harness import fanecu

PLAIN = "Time (s),CoolantTemp (degC)\n0,100\n2.5,110\n4,110\n"
ECT = ["--input", "CoolantTemp=ECT"]


@pytest.fixture
def run(tmp_path):
    def run(table, *options, status=0):
        path = tmp_path / "trip.csv"
        path.write_bytes(table if isinstance(table, bytes) else table.encode())
        return fanecu("replay", path, "--json", *options, status=status)
    return run


def parse(result):
    *timeline, last = map(json.loads, result.stdout.splitlines())
    starts = [row["time"] for row in timeline if row["outputs"]["Relay1"]]
    return starts[:1], last["summary"]


def assert_is_the_trip(result):
    starts, summary = parse(result)
    coolant = summary["inputs"]["CoolantTemp"]
    assert (starts, summary["duration_s"], summary["dtcs"]) == ([2.5], 4, {})
    assert (coolant["min"], coolant["max"], summary["bad_lines"]) == (100, 110, 0)


def timed(*times):
    return "Time;CoolantTemp (C)\n" + "".join(f"{t};{c}\n" for t, c in zip(times, (100, 110, 110)))


@pytest.mark.parametrize("table, options", [
    (PLAIN, []),
    (PLAIN.replace(",", "\t"), []),
    (PLAIN.replace(",", "|"), []),
    (PLAIN.replace(",", ";").replace(".", ","), []),
    (PLAIN.replace("\n", "\r"), []),
    (PLAIN.encode("utf-16"), []),
    (gzip.compress(PLAIN.encode()), []),
    ("sep=,\n" + PLAIN.replace("\n", ",,\r\n") + ",,,\n", []),
    ('"Time (s)","CoolantTemp (degC)"\n"0","100,0"\n"2,5","110,0"\n"4","110,0"\n', []),
    ("time(ms);Coolant Temp [°F]\n1000;212\n3500;230\n5000;230\n".encode("cp1252"), []),
    ("time_ms,coolant_temp_degF\n0,212\n\"2,500\",230.0\n\"4,000\",230\n", []),
    ("t [s],CoolantTemp (K)\n1,373.15\n3.5,383.15\n5,383.15\n", []),
    ("Time (s),CoolantTemp (C)\n0,100 °C\n2500 ms,230 °F\n4,1.1e2\n", []),
    ("Time\tRPM\tECT\ns\trpm\t°F\n0.000\t800\t212.000\n2.500\t0\t230.000\n4.000\t0\t230\n", ECT),
    ("Time (s),ECT\n0,212\n2.5,230\n4,230\n", ["--input", "CoolantTemp=ECT (degF)"]),
    ("Time,ECT (C)\n0,100\n2500,110\n4000,110\n", [*ECT, "--time-unit", "ms"]),
    ("Row,ECT (C),Time (s)\n1,100,0\n2,110,2.5\n3,110,4\n", [*ECT, "--time", "time"]),
    ("Time (s),Engine Coolant Temperature(°F),Engine Coolant Temperature(°C),Trip\n"
     "0,212,1,∞\n1,-,1,∞\n2,,1\n2.5,230,1\n3,NaN,1\n4,230,1\n",
     ["--input", "CoolantTemp=Engine Coolant Temperature(°F)"]),
    ('"SECONDS";"PID";"VALUE";"UNITS";\n"10";"ECT";"100";"℃";\n"11";"Fuel";"x";"l";\n'
     '"12,5";"ECT";"230";"°F";\n"14";"ECT";"110";"℃";\n', ECT),
    ("Time (s),Name,Value\n0,ECT (F),212\n2.5,ECT (F),230\n4,ECT (F),230\n", ECT),
    ("Time (s),CoolantTemp (C)\n0,100\nTime (s),Fuel,CoolantTemp (F)\n2.5,1,230\n4,1,230\n", []),
    ("Time,ECT\ns,C\n\n[Channel Data]\n0,100\n2.5,110\n4,110\n", ECT),
    (timed("14:07:52", "14:07:54.500", "14:07:56"), []),
    (timed("23:59:58", "0:00:00,5", "0:00:02"), []),
    (timed("12:59:58 PM", "1:00:00.5 PM", "1:00:02 PM"), []),
    (timed("59:58.0", "00:00.5", "00:02.0"), []),
    (timed("2026-12-31T23:59:58Z", "2027-01-01T00:00:00.5Z", "2027-01-01T00:00:02Z"), []),
    (timed("01/02/2026 23:59:58", "02/02/2026 00:00:00.5", "02/02/2026 00:00:02"), []),
    (timed("05-Aug-2026 14:07:52.000", "05-Aug-2026 14:07:54.500", "05-Aug-2026 14:07:56.000"), []),
    (timed(*(f"Wed Aug 05 14:07:{s} GMT+02:00 2026" for s in ("52", "54.5", "56"))), []),
])
def test_each_form_gives_the_same_trip_with_nothing_to_say(run, table, options):
    result = run(table, "--strict", *options)
    assert_is_the_trip(result)
    assert result.stderr == ""


@pytest.mark.parametrize("table, notice", [
    ("My trip, hot day\nCar,Truck\n\n" + PLAIN, "headings are on line 4"),
    (PLAIN.replace(" (degC)", ""), '"CoolantTemp" has no unit, and is taken as degC'),
    (timed(0, 2.5, 4), "taken as seconds; if it is not, add --time-unit"),
    (timed("-1 s", "1.5 s", "3 s"), "first stamp is negative"),
    (timed(1700000000000, 1700000002500, 1700000004000), "taken as milliseconds"),
    (PLAIN.replace("Time", "Lap"), '"Lap (s)", is taken as the time; if it is not, add --time'),
])
def test_each_guess_is_announced(run, table, notice):
    result = run(table)
    assert_is_the_trip(result)
    assert notice in result.stderr


def test_a_new_date_is_never_lost_in_the_time_of_day(run):
    result = run(timed("1.2.2026 10:00:00", "3.2.2026 10:00:05", "3.2.2026 10:00:06"))
    assert "line 3 has a new date" in result.stderr
    assert parse(result)[0] == [900]  # the longest gap that is run


def test_other_columns_bind_by_name_and_no_input_times_out(run):
    table = ("Time (s),CoolantTemp (C),Vehicle speed (mph),A/C request,AcPressure (psi),Ignition\n"
             "0,90,10,On,100,run\n600,90,,,,\n")
    summary = parse(run(table))[1]
    highest = {name: own["max"] for name, own in summary["inputs"].items() if own["frames"]}
    assert highest == pytest.approx({"CoolantTemp": 90, "VehicleSpeed": 16.09344, "AcRequest": 1,
                                     "AcPressure": 689.4757, "Ignition": 2})
    assert summary["dtcs"] == {}
    assert list(parse(run(table, "--set", "CoolantTemp.timeout=10s"))[1]["dtcs"]) == ["U0100"]


def test_a_constant_outranks_a_column_and_a_map_names_one(run, tmp_path):
    table = ("Time (s),ECT (C),CoolantTemp (C),VehicleSpeed (km/h)\n"
             "0,100,0,5\n2.5,110,0,5\n4,110,0,5\n")
    (tmp_path / "car.ini").write_text("[CoolantTemp]\nfrom = ECT\n")
    assert_is_the_trip(run(table, "--map", tmp_path / "car.ini"))
    assert parse(run(table, "--input", "CoolantTemp=120"))[0] == [0]


def test_a_column_can_be_the_real_fan(run):
    table = "Time (s),CoolantTemp (C),Fan duty (%)\n0,100,10\n2.5,110,10\n3,110,80\n4,110,80\n"
    compare = parse(run(table, "--compare", "Fan duty>20"))[1]["compare"]
    assert [(edge["time"], edge["on"]) for edge in compare["edges"]] == [(3, True)]
    assert compare["agreement"] == pytest.approx(3.5 / 4)


@pytest.mark.parametrize("other_cell, pressure, kpa", [
    ("90,5", "1.323", 1323), ("90,5", "1,323", 1.323), ("90.5", "1,323", 1323),
    ("90", "1 323", 1323), ("90", "1.323,5", 1323.5), ("90", "1'323.5", 1323.5),
    ("90", "900,125", 900.125),
])
def test_the_other_cells_say_what_marks_decimals(run, other_cell, pressure, kpa):
    table = f"Time (s);CoolantTemp (C);AcPressure (kPa)\n0;{other_cell};{pressure}\n"
    assert parse(run(table, "--strict"))[1]["inputs"]["AcPressure"]["max"] == kpa


@pytest.mark.parametrize("row, cause", [
    ("3;110;1.323", "could mark thousands or decimals"),
    ("3;hot;1", '"hot" is no value of CoolantTemp'),
    ("3;110 kPa;1", "is no value of CoolantTemp"),
    ("3;1.1.0;1", "is no value of CoolantTemp"),
    ("3;110;1;5", "more cells than there are headings"),
    ("-;110;1", "--time COLUMN"),
    ("0:00:03;110;1", "not of the same kind"),
    ("1e300;110;1", "too large"),
])
def test_a_bad_row_is_skipped_with_its_line_and_cause(run, row, cause):
    table = f"Time (s);CoolantTemp (C);AcPressure (kPa)\n0;100;1\n{row}\n4;100;1\n"
    result = run(table)
    assert "trip.csv:3: " in result.stderr and cause in result.stderr
    assert (parse(result)[0], parse(result)[1]["bad_lines"]) == ([], 1)
    assert cause in run(table, "--strict", status=2).stderr


@pytest.mark.parametrize("table, options, cause", [
    ("Time,Engine Coolant (C)\n0,90\n", [], '--input CoolantTemp="Engine Coolant (C)"'),
    ("Time,PID,Value\n0,Engine Coolant,90\n", [], '--input CoolantTemp="Engine Coolant"'),
    ("Time,Engine Coolant\n0,90\n", ["--input", "CoolantTemp=Engine Colant"],
     "did you mean Engine Coolant?"),
    ("Time,PID,Value\n0,CoolantTemp,90\n", ["--input", "AcRequest=A/C"], 'no "A/C" for AcRequest'),
    ("Time,ECT (C),ECT (F)\n0,90,194\n", ECT, 'could be column 2, "ECT (C)", or column 3'),
    ("Time,ECT (V)\n0,2.5\n", ECT, '"V" is not a unit that fits here'),
    ("CoolantTemp (C),RPM\n90,800\n", [], "in the place of the time"),
    (timed("14:07", "14:08"), [], "must show seconds"),
    ("Date,CoolantTemp (C)\n2026-08-05,90\n", [], "--time COLUMN"),
    ("", ECT, "it is empty"),
    (PLAIN, ["--time", "Clock"], 'no "Clock" for --time'),
    (PLAIN, ["--on", "-"], "no frames to play"),
    ("(0.0) can0 6E0#0578\n", ["--time", "Time"], "the log is none"),
])
def test_refusals_say_what_to_do(run, table, options, cause):
    assert cause in run(table, *options, status=2).stderr


def test_tables_come_from_a_pipe_and_make_one_drive_but_not_with_can_logs(tmp_path):
    first, log = tmp_path / "first.csv", tmp_path / "a.log"
    first.write_text("Time (s),CoolantTemp (C)\n0,100\n")
    log.write_text("(0.0) can0 6E0#0578\n")
    rest = "t (s);CoolantTemp (F)\n2,5;230\n4;230\n"
    assert_is_the_trip(fanecu("replay", first, "-", "--json", input=rest))
    assert "is no table" in fanecu("replay", first, log, status=2).stderr
    assert "is a table" in fanecu("replay", log, first, status=2).stderr
    assert "no CAN frames" in fanecu("decode", first, status=2).stderr
