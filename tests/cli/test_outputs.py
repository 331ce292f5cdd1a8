"""--output and a map's [MESSAGE] and [MESSAGE.SIGNAL] sections. canmatrix reads what is sent."""
import json
import re

import canmatrix
import canmatrix.formats
import pytest

from harness import ROOT, fanecu
from logs import Replay, line, sent_lines, time_of

CAR = """\
BU_: Ecm Cluster
BO_ 256 Eng: 4 Ecm
 SG_ Ect : 0|8@1+ (1,-40) [-40|215] "degC" Cluster
 SG_ Alive : 8|4@1+ (1,0) [0|15] "" Cluster
 SG_ Sum : 24|8@1+ (1,0) [0|255] "" Cluster
BO_ 512 Fan: 8 Ecm
 SG_ Crc : 0|8@1+ (1,0) [0|255] "" Cluster
 SG_ Count : 8|4@1+ (1,0) [0|15] "" Cluster
 SG_ Mode : 12|2@1+ (1,0) [0|2] "" Cluster
 SG_ Bit : 14|1@1+ (1,0) [0|1] "" Cluster
 SG_ Duty : 16|8@1+ (0.5,0) [0|100] "%" Cluster
 SG_ DutyTop : 20|4@1+ (1,0) [0|0] "" Cluster
 SG_ Gauge : 31|12@0+ (0.25,-60) [-60|400] "degF" Cluster
 SG_ Spare : 40|8@1- (2,0) [0|0] "" Cluster
 SG_ Rpm : 48|16@1+ (1,0) [0|4000] "rpm" Cluster
BO_ 1728 Door: 1 Cluster
 SG_ Open : 0|1@1+ (1,0) [0|1] "" Ecm
BO_ 768 Long: 12 Ecm
 SG_ Odd : 4|8@1+ (1,0) [0|0] "" Cluster
BA_DEF_ BO_ "GenMsgCycleTime" INT 0 65535;
BA_DEF_ BO_ "VFrameFormat" ENUM "StandardCAN","StandardCAN_FD";
BA_DEF_ SG_ "GenSigStartValue" INT 0 65535;
BA_ "GenMsgCycleTime" BO_ 512 250;
BA_ "GenSigStartValue" SG_ 512 Spare 253;
VAL_ 512 Mode 0 "Idle" 1 "Slow" 2 "Full blast" ;
VAL_ 512 Spare 1 "Reserved" 2 "Reserved" ;
"""
COOLANT = "[CoolantTemp]\nfrom = Eng.Ect\n"
PROTECTED = COOLANT + "[Eng]\ncounter = Alive\nchecksum = Sum\nscheme = sum\n"
HOT = line(0, "100#96000096") + line(1, "100#96010097")  # 110 degC


@pytest.fixture(autouse=True)
def in_a_folder_with_the_dbc(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "car.dbc").write_text(CAR)


def options(map_text, *outputs):
    with open("car.ini", "w") as file:
        file.write(map_text)
    return ["--dbc", "car.dbc", "--map", "car.ini", *(f"--output={text}" for text in outputs)]


def ids_in(lines):
    return {re.search(r"(\w+)#", text)[1] for text in lines}


def decoded(text, dbc="car.dbc", name="Fan"):
    message = canmatrix.formats.loadp_flat(str(dbc)).frame_by_name(name)
    signals = message.decode(bytes.fromhex(text.partition("#")[2]))
    return {name: float(signal.phys_value) for name, signal in signals.items()}


def test_outputs_inputs_and_numbers_go_out_in_the_signals_own_units():
    sent = sent_lines(HOT, *options(COOLANT, "Fan.Duty=Fan1Speed", "Fan.Gauge=CoolantTemp",
                                    "fan.mode=full blast", "Fan.Rpm=1200 rpm"))
    seen = decoded(sent[-1])

    assert ids_in(sent) == {"200"}
    assert [seen[name] for name in ("Duty", "Gauge", "Mode", "Rpm")] == [100, 230, 2, 1200]
    assert (seen["Spare"], seen["Bit"]) == (-6, 0)
    assert [time_of(text) for text in sent[-4:]] == [0.25, 0.5, 0.75, 1]


@pytest.mark.parametrize("section, name, value", [
    ("[Fan.Rpm]\nfrom = Fan1Speed\nscale = 25\noffset = 500\n", "Rpm", 3000),
    ("[Fan.Duty]\nfrom = Fan1Speed\nscale = -0.8\noffset = 90\n", "Duty", 10),
    ("[Fan.Gauge]\nfrom = CoolantTemp\noffset = -10\n", "Gauge", 212),
    ("[Fan.Gauge]\nfrom = CoolantTemp\nunit = degC\n", "Gauge", 110),
    ("[Fan.Gauge]\nfrom = 100 degC\n", "Gauge", 212),
    ("[Fan.Duty]\nfrom = FanLevel\ntranslate = 0 -> 10\ntranslate = 1, 2 -> 90\n", "Duty", 90),
    ("[Fan.Mode]\nfrom = Fan1Speed\ntranslate = 0 -> Idle\ntranslate = 1..100 -> Slow", "Mode", 1),
    ("[Fan.Mode]\nfrom = 3\nrange = none\n", "Mode", 3),
])
def test_a_map_scales_and_translates_from_the_source_to_the_signal(section, name, value):
    assert decoded(sent_lines(HOT, *options(COOLANT + section))[-1])[name] == value


def test_an_option_replaces_the_maps_section_or_completes_one_with_no_source():
    replaced = options(COOLANT + "[Fan.Duty]\nfrom = Fan1Speed\nscale = 0.5\n", "Fan.Duty=FanLevel")
    assert decoded(sent_lines(HOT, *replaced)[-1])["Duty"] == 2
    completed = options(COOLANT + "[Fan.Duty]\nscale = 10\n", "Fan.Duty=FanLevel")
    assert decoded(sent_lines(HOT, *completed)[-1])["Duty"] == 20


def test_a_message_that_is_taken_over_is_no_clash_and_has_a_default_cycle():
    taken = options(COOLANT, "Door.Open=Relay1")

    assert "6C0" in fanecu("run", "-", *options(COOLANT), status=2).stderr
    fanecu("run", "-", *taken)
    assert sent_lines(HOT, *taken)[-2:] == [line(0.9, "6C0#01").strip(), line(1, "6C0#01").strip()]


def test_a_map_keeps_the_built_in_frames_and_can_change_them():
    kept = "[map]\nbuiltin_frames = on\n" + COOLANT + "[FanDiagnostics]\nfd = yes\n"
    sent = sent_lines(HOT, *options(kept, "Fan.Bit=Relay1"))

    assert ids_in(sent) == {"200", "6C0", "6C1"}
    assert all("##" in text for text in sent if " 6C1#" in text)


def test_the_built_in_inputs_serve_beside_a_users_output():
    sent = sent_lines(line(0, "6E0#0640") + line(0.3, "6E0#0640"), "--dbc", "fanecu.dbc",
                      "--dbc", "car.dbc", "--output", "Fan.Mode=FanLevel")

    assert ids_in(sent) == {"200"}
    assert decoded(sent[-1])["Mode"] == 2


def test_fd_no_sends_classic_frames():
    with open("car.dbc", "a") as file:
        file.write('BA_ "VFrameFormat" BO_ 512 1;\n')

    assert "200##" in sent_lines(HOT, *options(COOLANT, "Fan.Bit=1"))[0]
    assert "##" not in sent_lines(HOT, *options(COOLANT + "[Fan]\nfd = no\n", "Fan.Bit=1"))[0]


def test_a_vw_frame_goes_out_with_its_counter_and_its_checksum():
    """The second is a real MQB frame."""
    with open("car.dbc", "a") as file:
        file.write('BO_ 289 Motor: 8 Ecm\n SG_ Crc : 0|8@1+ (1,0) [0|0] "" X\n'
                   ' SG_ Count : 8|4@1+ (1,0) [0|0] "" X\n SG_ A : 12|20@1+ (1,0) [0|0] "" X\n'
                   ' SG_ B : 32|32@1+ (1,0) [0|0] "" X\n')
    mqb = "[Motor]\ncounter = Count\nchecksum = Crc\nscheme = e2e-2\ndata_id = 0xE9, 0x65"
    sent = sent_lines(HOT, *options(COOLANT + mqb + ", 0" * 14, "Motor.A=0x203",
                                    "Motor.B=0xFE7E461A"))

    assert sent[1].endswith("121#853120001A467EFE")


def test_j1939_fan_drive_says_why_the_fan_runs():
    log = "".join(line(second, f"18FEEE00#{degc + 40:02X}FFFFFFFFFFFFFF")
                  + line(second, "18FEF10B#FF0000FFFFFFFFFF")
                  for second, degc in enumerate([90, 90, 110, 110, 90, 90]))
    sent = [text.split()[2] for text in sent_lines(log, "--map", "j1939-fan", "--tail", "6 s")
            if "18FEBD" in text]

    assert sent[1] == "18FEBD4E#00F0FFFFFFFFFFFF"
    assert sent[3] == "18FEBD4E#FAF4FFFFFFFFFFFF"  # coolant
    assert sent[5] == "18FEBD4E#FAFCFFFFFFFFFFFF"  # timer
    assert sent[11] == "18FEBD4E#FAF7FFFFFFFFFFFF"  # default after a fault
    assert decoded(sent[3], ROOT / "dbc/j1939-fan.dbc", "FD1")["EstPercentFanSpeed"] == 100


def engine_log(counter, checksum_error=0):
    frames = ((tenth, counter(tenth) % 16) for tenth in range(80))
    return "".join(line(tenth / 10, f"100#82{count:02X}00{0x82 + count + checksum_error:02X}")
                   for tenth, count in frames)


@pytest.mark.parametrize("log, set_at_s", [
    (engine_log(lambda tenth: tenth), None),
    (engine_log(lambda tenth: 3 * tenth), None),
    (engine_log(lambda tenth: min(tenth, 50)), 6.1),
    (engine_log(lambda tenth: tenth, checksum_error=1), 4),
], ids=["intact", "jumping", "stuck", "bad checksum"])
def test_a_spoilt_input_sets_its_code_but_only_if_a_map_says_to_check(log, set_at_s):
    codes = Replay(log, *options(PROTECTED)).summary["dtcs"]

    assert {code: seen["first_s"] for code, seen in codes.items()} == (
        {"P0115": set_at_s} if set_at_s else {})
    assert Replay(log, *options(COOLANT)).summary["dtcs"] == {}


def test_an_edited_copy_is_told_that_its_inputs_counters_are_not_checked():
    text = fanecu("show", "fanecu.dbc").stdout.replace(
        "Coolant: 2 Vehicle\n",
        'Coolant: 3 Vehicle\n SG_ CoolantCounter : 16|4@1+ (1,0) [0|15] "" FanEcu\n')
    with open("car.dbc", "w") as file:
        file.write(text)

    assert "CoolantCounter is not checked" in fanecu("check", "--dbc", "car.dbc").stderr
    assert fanecu("check", *options("[Coolant]\ncounter = CoolantCounter\n")).stderr == ""


def test_check_lists_the_bindings_and_warns_of_an_input_in_a_message_that_we_send():
    result = fanecu("check", "--json", *options(PROTECTED + "[EngineSpeed]\nfrom = Fan.Rpm\n",
                                                "Fan.Duty=Fan1Speed"))
    rows = list(map(json.loads, result.stdout.splitlines()))

    assert {"type": "output", "name": "Fan.Duty", "source": "Fan1Speed"} in rows
    assert {"type": "protection", "name": "Eng", "counter": "Alive", "checksum": "Sum",
            "scheme": "sum"} in rows
    assert "only Fan would feed EngineSpeed" in result.stderr


def test_check_says_when_nothing_uses_a_messages_protection():
    unused = fanecu("check", *options(COOLANT + "[Fan]\ncounter = Count\n")).stderr

    assert "car.ini:4: notice: Fan feeds no input" in unused
    assert "notice" not in fanecu("check", *options(PROTECTED)).stderr


def test_a_stand_in_answers_on_its_ecus_diagnostic_id_only_if_its_map_says_so():
    with open("car.dbc", "a") as file:
        file.write("BO_ 2024 EcmReply: 8 Ecm\n")
    claimed = "[map]\ndiagnostics = on\n" + COOLANT

    assert "diagnostics = on" in fanecu("run", "-", *options(COOLANT, "Door.Open=1"),
                                        status=2).stderr
    fanecu("run", "-", *options(claimed, "Door.Open=1"))


FAN = "[Fan]\nchecksum = Crc\n"


@pytest.mark.parametrize("text, line_number, cause", [
    (FAN + "scheme = toyta", 3, "did you mean toyota?"),
    (FAN + "scheme = honda", 2, "Crc has 8 bits, but a checksum of honda has 4"),
    (FAN + "scheme = e2e-1", 3, "e2e-1 needs data_id"),
    (FAN + "scheme = e2e-2\ndata_id = 1, 2, 3", 4, "a list of 16, and this section gives 3"),
    (FAN + "scheme = e2e-2\ndata_id = 0x100", 4, "is one byte"),
    (FAN + "scheme = e2e-2\ndata_id = E9", 4, "0xE9 in hex"),
    (FAN + "scheme = e2e-2\ndata_id =" + " 1" * 16, 4, "add counter = SIGNAL"),
    (FAN + "scheme = sum\ndata_id = 1", 4, "takes no data ID"),
    (FAN + "scheme = ford", 3, "add covers ="),
    (FAN + "scheme = ford\ncovers = Crc", 4, "not the checksum itself"),
    (FAN + "scheme = sum\ncounter = Crc", 2, "has bits of the counter"),
    (FAN + "scheme = sum\n[Fan.Crc]\nfrom = 1", 5, "the counter's or the checksum's"),
    (FAN, 2, "checksum needs scheme"),
    ("[Long]\nchecksum = Odd\nscheme = j1850", 2, "straddles bytes"),
    ("[Long]\nfd = no", 2, "only CAN FD can carry"),
    ("[Fan]\ncounter = Cuont", 2, "did you mean Count?"),
    ("[Fan]\ncounter = Eng.Alive", 2, "name a signal of Fan"),
    ("[Fan]\ncounter = Count\ncounter_last = 16", 3, "from 1 to 15"),
    ("[Fan]\ncounter = Count\ncounter_step = 0", 3, "from 1 to 15"),
    ("[Fan]\ncycle = 100", 2, "needs its unit, like 100 ms"),
    ("[Fan]\ncycle = 0 ms", 2, "at least 1 ms"),
    ("[Fan]\ncylce = 1 s", 2, "did you mean cycle?"),
    ("[Fan]\nj1939_source = 3", 2, "11-bit"),
    ("[Fan]\nfd = no\n[0x200]\ncycle = 1 s", 4, "already has a section"),
    ("[Fna]\nfd = no", 2, "did you mean Fan?"),
    ("[Fan]\nfrom = FanLevel", 2, "[MESSAGE.SIGNAL]"),
    ("[Fan.Duty]\ncycle = 1 s", 2, "section of a message"),
    ("[Fan.Duty]\nscale = 2", 2, "needs a source"),
    ("[Fan.Duty]\nfrom = Fan1Sped", 2, "did you mean Fan1Speed?"),
    ("[Fan.Duty]\nfrom = 1\n[Fan.Duty]\nfrom = 2", 4, "already set on line 2"),
    ("[Fan.Duty]\nfrom = 1\n[0x200.Duty]\nfrom = 2", 4, "already has a source"),
    ("[Fan.Duty]\nfrom = 1\n[Fan.DutyTop]\nfrom = 2", 4, "already have a source"),
    ("[Fan.Duty]\nfrom = 1\nscale = 2", 3, "a constant is sent as it is"),
    ("[Fan.Duty]\nfrom = 101", 2, "cannot hold the value 101"),
    ("[Fan.Duty]\nfrom = Fan1Speed\nscale = 1.1", 2, "cannot hold the value 100"),
    ("[Fan.Spare]\nfrom = Reserved", 2, "several values named"),
    ("[Fan.Mode]\nfrom = 1.5", 2, "cannot hold the value 1.5"),
    ("[Fan.Bit]\nfrom = FanLevel", 2, "cannot hold the value 2"),
    ("[Fan.Spare]\nfrom = FanLevel", 2, "cannot hold the value 1"),
    ("[Fan.Count]\nfrom = CoolantTemp\nunit = degC", 2, "cannot hold the value 149"),
    ("[Fan.Rpm]\nfrom = Fan1Speed", 2, "is in rpm"),
    ("[Fan.Rpm]\nfrom = EngineSpeed", 2, "nothing feeds EngineSpeed"),
    ("[Fan.Mode]\nfrom = FanLevel\ntranslate = 0 -> 0\ntranslate = 2 -> 1", 4, "can be 1 too"),
    ("[Fan.Mode]\nfrom = FanLevel\ntranslate = 0..3 -> 0", 3, "runs from 0 to 2"),
    ("[Fan.Mode]\nfrom = Mil\ntranslate = 0, 1 -> 0\ntranslate = 1 -> 1", 4, "translated twice"),
    ("[Fan.Mode]\nfrom = Mil\ntranslate = 0, 1 -> 4", 3, "cannot hold the value 4"),
    ("[Fan.Mode]\nfrom = Mil\ntranslate = 0, 1 -> Sloww", 3, "did you mean Slow?"),
    ("[Fan.Mode]\nfrom = reasons\ntranslate = ReasonAc -> 1", 2, "none -> 0"),
    ("[Fan.Mode]\nfrom = reasons\ntranslate = ReasonAx -> 1", 3, "did you mean ReasonAc?"),
])
def test_a_bad_section_is_refused_with_its_line_before_any_frame(text, line_number, cause):
    result = fanecu("run", "-", *options(text + "\n" + COOLANT), status=2)

    assert f"car.ini:{line_number}: " in result.stderr
    assert cause in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize("outputs, cause", [
    (["Fan.Duty=1", "fan.duty=2"], "already has a source, from --output Fan.Duty=1"),
    (["Fan1Speed=Fan.Duty"], "write --output Fan.Duty=Fan1Speed"),
    (["Fan.Dutty=1"], "did you mean Duty?"),
    (["Fan.Duty"], "MESSAGE.SIGNAL=SOURCE"),
    (["Fan.Rpm=CoolantTemp"], "not a unit that fits here"),
])
def test_a_bad_option_is_refused(outputs, cause):
    assert cause in fanecu("check", *options(COOLANT, *outputs), status=2).stderr
