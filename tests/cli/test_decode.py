"""decode prints every signal of every known frame."""
import json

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
