"""decode prints every signal of every known frame."""
import csv
import json
import re

import pytest

from harness import fanecu

DBC = """\
BO_ 258 Eng: 2 X
 SG_ Speed : 0|8@1+ (1,0) [0|0] "km/h" X
 SG_ Ect : 8|8@1+ (0.1,-4) [0|0] "<\x1b[2J>" X
BO_ 2147483906 Wide: 16 X
 SG_ Serial : 0|64@1+ (1,0) [0|0] "" X
 SG_ Float : 64|32@1- (1,0) [0|0] "" X
 SG_ Fine : 96|32@1- (1E-007,0) [0|0] "deg" X
VAL_ 258 Speed 255 "Not available" ;
SIG_VALTYPE_ 2147483906 Float : 1;
"""


@pytest.fixture
def decode(tmp_path):
    def run(log, *options, dbc=DBC):
        (tmp_path / "car.dbc").write_text(dbc)
        return fanecu("decode", "-", "--dbc", tmp_path / "car.dbc", *options, input=log)

    return run


def test_json_has_one_object_for_each_known_data_frame(decode):
    log = "(1.5) can0 102#322B\n(1.6) can0 103#00\n(1.7) can0 102#R\n"

    assert decode(log, "--json").stdout == (
        '{"time": 1.500000, "id": 258, "extended": false, "message": "Eng", '
        '"signals": {"Speed": 50, "Ect": 0.3}}\n')


def test_a_signal_that_the_frame_is_too_short_for_is_left_out(decode):
    assert json.loads(decode("(1.5) can0 102#32\n", "--json").stdout)["signals"] == {"Speed": 50}


def test_no_digit_is_lost_and_a_float_that_is_no_number_is_null(decode):
    log = "(1700000000.123456) can0 00000102##0" "0100000000000020" "0000C07F" "FFFFFFFF\n"

    assert json.loads(decode(log, "--json").stdout) == {
        "time": 1700000000.123456, "id": 258, "extended": True, "message": "Wide",
        "signals": {"Serial": 2**61 + 1, "Float": None, "Fine": -1e-7}}


def test_text_has_units_and_descriptions_but_nothing_that_a_terminal_obeys(decode):
    assert decode("(1.5) can0 102#FF2B\n").stdout == (
        "1.500000  102  Eng  Speed=255 (Not available)  Ect=0.3 <?[2J>\n")


def test_a_signal_that_cannot_be_read_is_left_out_with_a_warning(decode):
    result = decode("(1.5) can0 102#322B\n", dbc=DBC.replace("0.1,", "0,1,"))

    assert result.stdout == "1.500000  102  Eng  Speed=50 km/h\n"
    assert "car.dbc:3: signal Eng.Ect" in result.stderr


def test_a_log_with_no_known_frame_says_so(decode):
    assert "none of its frames is in" in decode("(1.5) can0 123#00\n").stderr


def test_the_built_in_file_is_the_default():
    assert "CoolantTemp=110 degC" in fanecu("decode", "-", input="(1.5) can0 6E0#0640\n").stdout


@pytest.mark.parametrize("layout, data, value", [
    ("0|64@1+ (1,0)", "0100000000000080", "9223372036854775809"),
    ("0|64@1- (1,0)", "0100000000000080", "-9223372036854775807"),
    ("0|64@1- (1,0)", "0000000000000080", "-9223372036854775808"),
    ("0|64@1+ (1,-40)", "2900000000000040", "4611686018427387905"),
    ("0|64@1+ (2,0)", "FFFFFFFFFFFFFFFF", "3.68934881474191e"),
    ("0|8@1- (0.25,0)", "FF", "-0.25"),
    ("0|8@1+ (0.333333333333333,0)", "02", "0.66666666666667"),
])
@pytest.mark.parametrize("options", [[], ["--json"], ["--csv"]])
def test_a_value_is_exact_to_64_bits(decode, layout, data, value, options):
    dbc = f'BO_ 1 M: 8 X\n SG_ S : {layout} [0|0] "" X\n'
    assert re.search(rf"S(=|\": |,){value}(?!\d*\.)",
                     decode(f"(1.5) can0 001#{data}\n", *options, dbc=dbc).stdout)


LOG = "(1.0) can0 102#322B\n(2.0) can0 102#322C\n(3.0) can0 102#322C\n(4.0) can0 102#332C\n"


@pytest.mark.parametrize("name", ["Speed", "Eng.Speed", "0x102.Speed"])
def test_signal_prints_only_that_one(decode, name):
    log = LOG + "(5.0) can0 00000102#0000000000000000\n"
    assert [text.split()[3:] for text in decode(log, "--signal", name).stdout.splitlines()] == [
        [f"Speed={speed}", "km/h"] for speed in (50, 50, 50, 51)]


def test_a_wrong_or_absent_signal_is_told(decode):
    assert "did you mean" in fanecu("decode", "-", "--signal", "CoolantTmp", status=2).stderr
    assert "holds a signal that --signal names" in decode(LOG, "--signal", "Serial").stderr


def test_changes_prints_the_first_value_and_each_new_one(decode):
    rows = map(json.loads, decode(LOG, "--changes", "--json").stdout.splitlines())
    assert [(row["time"], row["signals"]) for row in rows] == [
        (1, {"Speed": 50, "Ect": 0.3}), (2, {"Ect": 0.4}), (4, {"Speed": 51})]


def test_each_j1939_source_changes_by_itself(decode):
    dbc = ('BO_ 2566843904 ET1: 8 X\n SG_ T : 0|8@1+ (1,-40) [0|0] "" X\n'
           'BA_ "ProtocolType" "J1939";\n')
    log = "(1.0) can0 18FEEE00#80\n(1.0) can0 18FEEE01#70\n" * 3
    assert re.findall(r"T=(\d+)", decode(log, "--changes", dbc=dbc).stdout) == ["88", "72"]


def test_csv_has_a_row_for_each_signal_and_no_formula(decode):
    text = decode("(1.5) can0 102#3200\n", "--csv", dbc=DBC.replace("km/h", "=1,2")).stdout
    assert list(csv.reader(text.splitlines())) == [
        ["time", "id", "message", "signal", "value", "unit"],
        ["1.500000", "0x102", "Eng", "Speed", "50", "'=1,2"],
        ["1.500000", "0x102", "Eng", "Ect", "-4", "<?[2J>"]]


def test_raw_prints_every_frame_as_candump_does():
    log = "".join(f"(0000000001.500000) can1 {frame}\n" for frame in (
        "123#AABB", "00000123#", "123#R4", "123##1AA", "20000004#0004000000000000"))
    assert fanecu("decode", "-", "--raw", input=log).stdout == log
    assert fanecu("decode", "-", "--raw", input="1) 250 0100 1 82\n").stdout == (
        "(0000000000.250000) can0 100#82\n")


def test_options_that_contradict_each_other_are_refused():
    assert "keep one" in fanecu("decode", "-", "--raw", "--signal", "X", status=2).stderr
    assert "keep one" in fanecu("decode", "-", "--csv", "--json", status=2).stderr
