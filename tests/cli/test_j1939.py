"""J1939 in maps, logs and scenarios: long messages, destinations, and a log's DM1."""
import json

import pytest

from harness import ROOT, fanecu
from j1939_frames import COOL, STANDING, broadcast
from logs import Replay, line, sent_lines
from scenario_files import write_scenario

DBC = """\
BU_: Engine Fan
BO_ 2566844158 ET1: 8 Engine
 SG_ Coolant : 0|8@1+ (1,-40) [-40|210] "degC" Fan
BO_ 2565820158 Command: 8 Engine
 SG_ Coolant : 0|8@1+ (1,-40) [-40|210] "degC" Fan
BO_ 2564817150 Any: 8 Engine
 SG_ Coolant : 0|8@1+ (1,-40) [-40|210] "degC" Fan
BO_ 2566841342 Long: 10 Engine
 SG_ Coolant : 72|8@1+ (1,-40) [-40|210] "degC" Fan
BO_ 2564574974 Letter: 10 Engine
 SG_ Coolant : 72|8@1+ (1,-40) [-40|210] "degC" Fan
BO_ 2566848766 State: 12 Fan
 SG_ Level : 88|8@1+ (1,0) [0|2] "" Engine
BO_ 2564751102 Report: 8 Fan
 SG_ Level : 0|8@1+ (1,0) [0|2] "" Engine
BA_DEF_ "ProtocolType" STRING;
BA_ "ProtocolType" "J1939";
"""  # Command is 18EF4EFE, Any 18E000FE, Long 18FEE3FE, Letter 18DC4EFE and Report 18DEFEFE.

# From CSS-Electronics/api-examples (MIT): a truck's DM1.
REAL_DM1 = ["1CECFF00#20120003FFCAFE00", "1CEBFF00#0143FFD403097E90",
            "1CEBFF00#020C140261020901", "1CEBFF00#0361020C03FFFFFF"]


@pytest.fixture
def truck(tmp_path):
    def options(*lines):
        (tmp_path / "truck.dbc").write_text(DBC)
        (tmp_path / "truck.ini").write_text("\n".join(lines) + "\n")
        return "--dbc", tmp_path / "truck.dbc", "--map", tmp_path / "truck.ini"
    return options


def log_of(*frames, gap_s=0.05):
    return "".join(line(number * gap_s, frame) for number, frame in enumerate(frames))


def frames_sent(log, *options):
    return [text.split()[2] for text in sent_lines(log, *options)]


def long_coolant(source, degc):
    return broadcast(source, 0xFEE3, b"\xFF" * 9 + bytes([degc + 40]))


def test_a_real_dm1_by_bam_is_listed_with_its_four_faults():
    log = log_of(COOL, *REAL_DM1, "18FECA0B#00FF00000000FFFF")
    faults = Replay(log, "--map", "j1939-fan").summary["dm1"]
    assert [(each["source"], each["spn"], each["fmi"], each["occurrences"]) for each in faults] == [
        (0, 980, 9, 126), (0, 3216, 20, 2), (0, 609, 9, 1), (0, 609, 12, 3)]
    text = fanecu("replay", "-", "--map", "j1939-fan", input=log).stdout
    assert "source 00, SPN 3216 FMI 20: drifted high; first at 0.200 s" in text
    assert "no fault from 0B" in text


def test_a_transfer_that_lacks_a_packet_gives_nothing_and_is_counted():
    summary = Replay(log_of(COOL, *REAL_DM1[:2], REAL_DM1[3]), "--map", "j1939-fan").summary
    assert "dm1" not in summary and summary["broken_transfers"] == 1


def test_decode_puts_together_each_source_s_and_each_bus_s_own(truck):
    lines = [[line(0, frame, iface) for frame in long_coolant(source, degc)]
             for iface, source, degc in (("can0", 0, 90), ("can0", 1, 91), ("can1", 0, 92))]
    log = "".join(line(at / 100, text.split()[2], text.split()[1]) for at, text in
                  enumerate(text for group in zip(*lines) for text in group))
    text = fanecu("decode", "-", *truck()[:2], "--csv", input=log).stdout
    assert [row.count(str(degc)) > 0 and "Coolant" in row
            for row, degc in zip(text.splitlines()[1:], (90, 91, 92))] == [True] * 3
    broken = fanecu("decode", "-", *truck()[:2], input=log_of(*long_coolant(0, 90)[::2])).stderr
    assert "1 lack a packet" in broken


def test_a_long_message_feeds_an_input_and_shows_the_real_fan(truck):
    state = broadcast(0x21, 0xFF00, b"\xFF" * 11 + b"\x02")
    replay = Replay(log_of(*long_coolant(0, 110), *state, *long_coolant(0, 111), *state),
                    *truck("[CoolantTemp]", "from = Long.Coolant"), "--compare", "State.Level")
    coolant = replay.summary["inputs"]["CoolantTemp"]
    assert (coolant["frames"], coolant["min"], coolant["max"]) == (2, 110, 111)
    assert replay.summary["compare"]["agreement"] == 1


def test_a_long_output_goes_by_bam_unless_the_map_asks_for_can_fd(truck):
    lines = ("[CoolantTemp]", "from = ET1.Coolant", "[State.Level]", "from = FanLevel",
             "[State]", "j1939_source = 0x21", "cycle = 1 s")
    log = log_of(COOL, COOL, gap_s=0.5)
    assert frames_sent(log, *truck(*lines)) == broadcast(0x21, 0xFF00, b"\xFF" * 11 + b"\0")
    assert frames_sent(log, *truck(*lines, "fd = yes"))[0].startswith("18FF0021##")


def test_send_gives_a_long_message_whole(truck):
    result = fanecu("send", "-", "--once", *truck("[CoolantTemp]", "from = Long.Coolant",
                                                  "j1939_source = 0"), "CoolantTemp=90")
    assert [text.split()[2] for text in result.stdout.splitlines()] == long_coolant(0, 90)


@pytest.mark.parametrize("message", ["Long", "Letter", "Any"])
@pytest.mark.parametrize("j1939", ["on", "off"])
def test_a_scenario_sets_and_sees_messages_of_each_kind(truck, tmp_path, message, j1939):
    scenario = write_scenario(tmp_path, "set CoolantTemp = 70", "expect FanLevel = 0 for 5 s",
                              "set CoolantTemp = 110", "expect FanLevel = 2 within 1 s",
                              "expect State.Level = 2", "expect no stored DTC for 5 s")
    fanecu("test", scenario, *truck(
        "[map]", f"j1939 = {j1939}", "[CoolantTemp]", f"from = {message}.Coolant",
        "j1939_source = 0", "[State.Level]", "from = FanLevel"))


@pytest.mark.parametrize("message, lines, taken", [
    ("Command", [], {0x4E, 0xFF}),
    ("Command", ["j1939_destination = 3"], {0x03, 0xFF}),
    ("Command", ["j1939_destination = any"], {0x00, 0x03, 0x4E, 0xFF}),
    ("Any", [], {0x00, 0x03, 0x4E, 0xFF}),
    ("Any", ["[map]", "j1939 = on"], {0x4E, 0xFF}),
    ("Any", ["[Any]", "j1939_destination = 0", "[map]", "j1939 = on"], {0x00, 0xFF}),
])
def test_which_destinations_feed_an_input(truck, message, lines, taken):
    pf = {"Command": "EF", "Any": "E0"}[message]
    weights = {0x00: 1, 0x03: 2, 0x4E: 4, 0xFF: 8}
    log = log_of(*(f"18{pf}{destination:02X}00#80FFFFFFFFFFFFFF"
                   for destination, weight in weights.items() for _ in range(weight)))
    summary = Replay(log, *truck("[CoolantTemp]", f"from = {message}.Coolant", *lines)).summary
    assert summary["inputs"]["CoolantTemp"]["frames"] == sum(weights[each] for each in taken)


def test_decode_heeds_destinations_too(truck):
    log = log_of(*(f"18{pgn}00#80FFFFFFFFFFFFFF" for pgn in ("EF03", "EF4E", "EFFF", "E003")))
    text = fanecu("decode", "-", *truck()[:2], input=log).stdout
    assert (text.count("Command"), text.count("Any")) == (2, 1)


@pytest.mark.parametrize("lines, identifier", [([], "18DEFF21"),
                                               (["j1939_destination = 0x17"], "18DE1721")])
def test_a_placeholder_is_sent_as_ff(truck, lines, identifier):
    options = truck("[CoolantTemp]", "from = ET1.Coolant", "[Report.Level]", "from = FanLevel",
                    "[Report]", "j1939_source = 0x21", *lines)
    assert frames_sent(log_of(COOL, COOL), *options)[0] == f"{identifier}#00FFFFFFFFFFFFFF"


def test_a_node_has_one_source_address_and_says_so(truck):
    options = truck("[map]", "j1939 = on", "[CoolantTemp]", "from = ET1.Coolant",
                    "[Report.Level]", "from = FanLevel", "[Report]", "j1939_source = 0x21")
    assert "to keep 21, add --set j1939.address=21" in fanecu("check", *options).stderr
    assert "18DEFF4E#00FFFFFFFFFFFFFF" in frames_sent(log_of(*[COOL] * 8), *options)


def test_destination_00_is_no_placeholder_where_the_dbc_has_its_pgn_for_others(truck, tmp_path):
    options = truck("[CoolantTemp]", "from = Any.Coolant")
    (tmp_path / "truck.dbc").write_text(f"BO_ {0x98E003FE} ToGearbox: 8 Engine\n" + DBC)
    log = log_of(*(f"18E0{destination}00#80FFFFFFFFFFFFFF" for destination in ("00", "03", "03")))
    assert Replay(log, *options).summary["inputs"]["CoolantTemp"]["frames"] == 1


def test_the_address_and_the_name_can_be_set():
    sent = frames_sent(log_of(COOL, COOL), "--map", "j1939-fan", "--set", "j1939.address=0x21",
                       "--set", "j1939.name=1122334455667788")
    assert sent[0] == "18EEFF21#8877665544332211" and all(each[6:8] == "21" for each in sent)


def test_a_rival_in_a_log_takes_the_address_though_its_claim_has_our_id():
    log = log_of(COOL, "18EEFF4E#0000000000000000", COOL, COOL, gap_s=0.6)
    assert frames_sent(log, "--map", "j1939-fan")[3:] == ["18EEFFFE#01000000003A0000"]


@pytest.mark.parametrize("given, record", [
    ("", "26F5FF01"), ("P0526 = SPN 1639 FMI 2", "67060201"), ("p0526 = 1639/2", "67060201"),
    ("P0526 = spn: 1639, fmi: 2", "67060201")])
def test_a_profile_can_give_a_code_its_spn(tmp_path, given, record):
    path = tmp_path / "own.ini"
    path.write_text((ROOT / "ecu/profiles/l29.ini").read_text()
                    + f"[codes]\nP0526 = key_on for 0.1 s\n[j1939]\n{given}\n")
    sent = frames_sent(log_of(*[COOL, STANDING] * 8, gap_s=0.25), "--map", "j1939-fan",
                       "--profile", path)
    assert f"18FECA4E#04FF{record}FFFF" in sent


@pytest.mark.parametrize("given, words", [
    ("P0118 = 110", "like \"SPN 1639 FMI 2\""), ("P0118 = 110/32", "FMI from 0 to 31"),
    ("P0118 = 110/4", "P0117 and P0118 are both SPN 110 FMI 4"), ("P0119 = 1/1", "P0119"),
    ("P0118 = 1/1\np0118 = 1/2", "keep one")])
def test_a_wrong_spn_is_refused(tmp_path, given, words):
    path = tmp_path / "own.ini"
    path.write_text((ROOT / "ecu/profiles/l29.ini").read_text() + f"[j1939]\n{given}\n")
    assert words in fanecu("check", "--map", "j1939-fan", "--profile", path, status=2).stderr


@pytest.mark.parametrize("lines, options, words", [
    (["j1939_destination = 3"], [], "truck.ini:3: ET1 has PGN FEEE, which always goes to all"),
    (["j1939_destination = first"], [], "truck.ini:3: \"first\" is not a destination"),
    (["[map]", "j1939 = maybe"], [], "j1939 is on or off"),
    ([], ["--set", "j1939.address=FE"], "from 00 to FD"),
    ([], ["--set", "j1939.name=11223344556677889"], "up to 16 hexadecimal digits"),
])
def test_mistakes_are_refused(truck, lines, options, words):
    result = fanecu("check", *truck("[CoolantTemp]", "from = ET1.Coolant", *lines), *options,
                    status=2)
    assert words in result.stderr


def test_a_released_fault_memory_shows_in_dm2():
    """It holds P0118 (5 times), P0480 as a short to battery (twice) and P0500 (once)."""
    sent = frames_sent(log_of(COOL, "18EAFFF9#CBFE00", COOL, gap_s=0.4), "--map", "j1939-fan",
                       "--nvm", ROOT / "tests/formats/v1/faults.nvm")
    assert sent[3:] == broadcast(0x4E, 0xFECB, bytes.fromhex("40FF 6E000305 2F040302 54000201"))


def test_check_lists_the_claim_and_dm1():
    listed = fanecu("check", "--json", "--map", "j1939-fan").stdout.splitlines()
    assert {0x18EEFF4E, 0x18FECA4E} <= {json.loads(each).get("id") for each in listed}
