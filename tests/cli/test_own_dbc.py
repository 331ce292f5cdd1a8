"""Our DBC files as another tool reads them, and edited copies of fanecu.dbc."""
import json
import logging
import re

import canmatrix.formats
import pytest

from harness import ROOT, fanecu

OURS = (ROOT / "dbc" / "fanecu.dbc").read_text()
HOT = "(0.0) can0 6E0#0640\n(2.0) can0 6E0#0640\n"  # 110 degC


def load(path):
    return canmatrix.formats.loadp_flat(str(path))


def edited(tmp_path, *changes):
    text = OURS
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    path = tmp_path / "copy.dbc"
    path.write_text(text)
    return path


def line_of(text):
    return OURS[:OURS.index(text)].count("\n") + 1


def sent(log, *options):
    """(time, ID, data) of each frame that the node sends."""
    lines = fanecu("replay", "-", "--out", "-", *options, input=log).stdout
    return [(float(time), identifier, bytes.fromhex(data))
            for time, identifier, data in re.findall(r"\((.*)\) \S+ (\w+)#(?:#\w)?(\w*)", lines)]


@pytest.mark.parametrize("path", sorted(ROOT.glob("dbc/*.dbc")), ids=lambda path: path.name)
def test_canmatrix_loads_it_whole_and_without_complaint(path, capsys, caplog):
    with caplog.at_level(logging.WARNING):
        matrix = load(path)

    assert capsys.readouterr().out == ""
    assert caplog.records == []
    assert sum(len(message.signals) for message in matrix.frames) == len(
        re.findall(r"(?m)^ SG_ ", path.read_text()))


def test_canmatrix_decodes_obd2_replies_by_our_file():
    message = load(ROOT / "dbc" / "obd2.dbc").frame_by_name("EngineReply")

    assert message.decode(bytes.fromhex("04410C1AF8555555"))["EngineSpeed"].phys_value == 1726


@pytest.mark.parametrize("profile", ["geo", "gm-3relay", "l29"])
def test_canmatrix_decodes_the_nodes_frames_to_the_values_that_it_prints(profile):
    matrix = load(ROOT / "dbc" / "fanecu.dbc")
    coolant = [80] * 10 + [108] * 10 + [115] * 10 + [-45] * 10
    log = "".join(f"({tick / 2 + 1}) can0 {frame}\n" for tick, degc in enumerate(coolant)
                  for frame in (f"6E0#{(degc + 50) * 10:04X}", f"6E1#0{tick // 5 % 2}", "6E2#0000"))
    printed = fanecu("replay", "-", "--json", "--profile", profile, input=log).stdout
    *timeline, _ = map(json.loads, printed.splitlines())
    compared = set()

    for time, identifier, data in sent(log, "--profile", profile):
        if any(abs(line["time"] + 1 - time) < 0.01 for line in timeline):
            continue  # the frames of one instant may show it before or after its change
        outputs = [line["outputs"] for line in timeline if line["time"] + 1 < time][-1]
        message = matrix.frame_by_id(canmatrix.ArbitrationId(int(identifier, 16)))
        for name, signal in message.decode(data).items():
            if not name.endswith(("Counter", "Crc")):
                assert signal.phys_value == outputs[name], (time, name)
                compared.add((name, outputs[name]))

    assert {name for name, _ in compared} == timeline[0]["outputs"].keys()
    assert {("FanLevel", 0), ("FanLevel", 2), ("Mil", 1), ("DtcCode", 0x0118)} <= compared


def test_a_copy_with_other_ids_layouts_and_cycles_changes_the_wire(tmp_path):
    path = edited(tmp_path, ('BO_ 1728 100;', 'BO_ 1728 500;'), ("1728", "2566848513"),
                  ("FanCommand: 8", "FanCommand: 12"),
                  ("FanLevel : 0|2@1+", "FanLevel : 95|2@0+"),
                  ("1760", "291"), ("7|16@0+ (0.1,-50) [-50|200] \"degC\"",
                                    "0|16@1- (1,0) [0|0] \"degF\""))

    frames = sent("(0.0) can0 123#E600\n(2.0) can0 123#E600\n", "--dbc", path)  # 230 degF

    commands = [(time, data) for time, identifier, data in frames if identifier == "18FF0001"]
    assert {identifier for _, identifier, _ in frames} == {"18FF0001", "6C1"}
    assert [time for time, _ in commands if time > 0.1] == [0.5, 1, 1.5, 2]
    assert (commands[-1][1][0], commands[-1][1][11]) == (0x00, 0x80)


def test_an_id_changed_on_its_own_line_alone_keeps_the_usual_cycle(tmp_path):
    path = edited(tmp_path, ("BO_ 1728 FanCommand", "BO_ 1024 FanCommand"))

    result = fanecu("check", "--dbc", path)

    assert re.search(r"400 +FanCommand, every 100 ms", result.stdout)
    assert "no message has this line's ID" in result.stderr


def test_a_copy_may_drop_signals_and_sit_beside_a_vehicles_file(tmp_path):
    ours = tmp_path / "ours.dbc"
    ours.write_text('BU_: FanEcu\nBO_ 16 Fan: 1 FanEcu\n SG_ Relay1 : 4|1@1+ (1,0) [0|1] "" X\n')
    car = tmp_path / "car.dbc"
    car.write_text('BO_ 1728 Eng: 1 X\n SG_ Ect : 0|8@1+ (1,-40) [0|0] "C" X\n')

    frames = sent("(0.0) can0 6C0#A0\n(0.5) can0 6C0#A0\n", "--dbc", ours, "--dbc", car,
                  "--input", "CoolantTemp=Eng.Ect")

    assert frames[-1] == (0.5, "010", b"\x10")


def test_a_vehicles_frame_is_never_taken_for_an_input_of_ours(tmp_path):
    car = tmp_path / "car.dbc"
    car.write_text("BO_ 1764 Wipers: 8 Bcm\n")

    result = fanecu("check", "--dbc", edited(tmp_path), "--dbc", car, status=2)

    assert f"Key has the same ID as Wipers at {car}:1" in result.stderr


def test_a_renamed_input_binds_by_option(tmp_path):
    path = edited(tmp_path, ("CoolantTemp", "Ect"))

    assert sent(HOT, "--dbc", path, "--input", "CoolantTemp=Coolant.Ect") == sent(HOT)


@pytest.mark.parametrize("old, new, message", [
    ("SG_ Relay2 :", "SG_ Realy2 :", 'no output "Realy2"; did you mean Relay2?'),
    ("SG_ AcRequest :", "SG_ AcReqest :", 'no input "AcReqest"; did you mean AcRequest?'),
    ("SG_ Relay2 :", "SG_ Relay1 :", "Relay1 repeats an earlier signal"),
    ("Relay2 : 9|1", "Relay2 : 8|1", "Relay2 overlaps"),
    ("Fan2Speed : 24|8", "Fan2Speed : 60|8", "signal FanCommand.Fan2Speed: it runs off the frame"),
    ("VehicleSpeed : 7|16", "VehicleSpeed : 8|16", "signal Speed.VehicleSpeed: it runs off"),
    ("CommandCrc : 56|8", "CommandCrc : 52|8", "CommandCrc must fill one whole byte"),
    ("FanCommand: 8 FanEcu", "FanCommand: 9 FanEcu", "no frame has the length of FanCommand"),
    ("FanCommand: 8 FanEcu", "FanCommand: 8 FanEco", "message FanCommand holds FanLevel"),
    ("BO_ 1729 FanDiagnostics:", "BO_ 1761 FanDiagnostics:", "FanDiagnostics has the same ID as"),
    ("BO_ 1760 Coolant:", "BO_ 1761 Coolant:", "Coolant has the same ID as AcSwitch"),
    ("BO_ 1762 Speed:", "BO_ 6E2 Speed:", "message Speed: cannot read this line"),
    ('(0.1,0) [0|400] "km/h"', '(0.1,0) [0|400] "knots"', 'signal Speed.VehicleSpeed: "knots"'),
    ("FanLevel : 0|2", "FanLevel : 0|1", "FanLevel cannot hold the value 2"),
    ("Fan1Speed : 16|8", "Fan1Speed : 16|4", "Fan1Speed cannot hold the value 100"),
    ("DtcCode : 23|16@0+", "DtcCode : 23|16@0-", "DtcCode cannot hold the value 50212"),
    ("Relay1 : 8|1@1+ (1,0)", "Relay1 : 8|1@1+ (2,0)", "Relay1 cannot hold the value 1"),
])
def test_a_slip_in_a_copy_is_refused_with_its_line(tmp_path, old, new, message):
    path = edited(tmp_path, (old, new))

    assert f"{path}:{line_of(old)}: {message}" in fanecu("check", "--dbc", path, status=2).stderr


@pytest.mark.parametrize("old, new", [("BO_ 1762 Speed:", "BO 1762 Speed:"),
                                      ("SG_ VehicleSpeed :", "SG VehicleSpeed :")])
def test_a_misspelt_keyword_in_a_copy_loses_no_input_silently(tmp_path, old, new):
    path = edited(tmp_path, (old, new))

    assert f"{path}:{line_of(old)}: " in fanecu("check", "--dbc", path, status=2).stderr
