"""Usage, help, and the options that all commands share."""
import json
import subprocess

import pytest
from harness import FANECU, fanecu

COMMANDS = ["run", "replay", "demo", "test", "check", "decode", "show"]


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_with_examples(command):
    text = fanecu(command, "--help").stdout
    assert text.startswith(f"Usage: fanecu {command}")
    assert f"fanecu {command}" in text.split("Examples:")[1]
    assert max(map(len, text.splitlines())) <= 100
    assert f"\n  {command} " in fanecu("--help").stdout


@pytest.mark.parametrize(
    "arguments, complaint",
    [
        ("", "Usage: fanecu COMMAND"),
        ("repaly x", "did you mean replay?"),
        ("--profile geo run -", "options come after the command"),
        ("run", "run needs BUS"),
        ("run - extra", 'no use for "extra"'),
        ("run - --profil geo", "did you mean --profile?"),
        ("run - --profile", "--profile needs a value"),
        ("run - --profile --json", "--profile needs a value"),
        ("run - --json=1", "takes no value"),
        ("run - --profile geo --profile l29", "given twice"),
        ("run - --profile lumina", "did you mean lumina-apv?"),
        ("run - --profile ./nothing.ini", "./nothing.ini: cannot open it"),
        ("run - --profile /", "cannot read it"),
        ("run - --set coolant_on", "KEY=VALUE"),
        ("run - --set coolant_onn=100", "did you mean coolant_on?"),
        (
            "run - --set coolant_on=100",
            "--set: coolant_off (103 degC) must be below coolant_on (100 degC)",
        ),
        ("run - --set coolant_on=110kPa", "not a unit that fits"),
        ("run - --set pressure_on=250", "needs a unit, because the profile has it as 225 psi"),
        ("run - --set CoolantTemp.timeout=0", "above 0 s"),
        ("run - --set assumed_pressure=1.600", "could mark thousands"),
        ("run - --input EngineSpeed=2.000rpm", "could mark thousands"),
        ("run - --set min_on_time=5.000ms", "could mark thousands"),
        ("run - --set vin=123", "17 letters and digits"),
        ("run - --set diag.reply_id=800", "up to 7FF"),
        ("run - --set diag.reply_id=7E0", "two uses for the ID 7E0"),
        ("run - --set diag.request_id=6C0", "two uses for the ID 6C0"),
        ("run - --profile geo --set min_on_time=5", "does nothing without"),
        ("run - --fault ENG-BAT=blown", "did you mean ENG-BAT fuse?"),
        ("run - --fault Fan1=blown", "it can be failed, or ok"),
        ("run - --fault Fan1=failed --fault fan1=ok", "one fault at a time"),
        ("run - --fault coolant_sensor=skew", "by how much"),
        ("show l92", "did you mean"),
    ],
)
def test_bad_usage_is_refused_before_any_frame_is_sent(arguments, complaint):
    result = fanecu(*arguments.split(), status=2)
    assert result.stdout == ""
    assert complaint in result.stderr


@pytest.mark.parametrize(
    "setting, level",
    [
        ("coolant_on=110", 0),
        ("coolant_on=109.9", 2),
        ("COOLANT-ON = 230 °F", 0),
        ("coolant_on=229F", 2),
    ],
)
def test_set_moves_a_threshold(setting, level):
    log = "(0.0) can0 6E0#0640\n"  # 110 degC, which is 230 degF
    lines = fanecu("replay", "-", "--json", f"--set={setting}", input=log).stdout.splitlines()
    assert [row for row in map(json.loads, lines) if "outputs" in row][-1]["outputs"][
        "FanLevel"
    ] == level


def test_output_that_cannot_be_written_is_status_3():
    with open("/dev/full", "w") as full:
        result = subprocess.run([FANECU, "show"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 3
    assert "cannot write to standard output" in result.stderr


@pytest.mark.parametrize("stamp, noticed", [(1700000000000, True), (1700000000000000, False)])
def test_csv_stamps_that_look_like_milliseconds_get_a_notice(stamp, noticed):
    log = f"Time Stamp,ID,Extended,Bus,LEN,D1,D2\n{stamp},6E0,false,0,2,06,40\n"
    assert ("milliseconds" in fanecu("replay", "-", input=log).stderr) == noticed
