"""fanecu a2l. No A2L parser is packaged, so this checks the structure, names and addresses."""
import json
import re
import struct

import pytest

from a2l_files import addresses, read_a2l
from harness import ROOT, fanecu

PROFILES = [*sorted(path.stem for path in (ROOT / "ecu" / "profiles").glob("*.ini")),
            ROOT / "examples" / "project-car.ini"]
IDENTIFIER = r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*"


def a2l_of(*options):
    return read_a2l(fanecu("a2l", *options).stdout)


def replies_to(commands, *options):
    frames = ["6E0#0578", "7F0#FF00", *(f"7F0#{command.hex()}" for command in commands)]
    log = "".join(f"({index / 1000}) can0 {frame}\n" for index, frame in enumerate(frames))
    sent = fanecu("replay", "-", "--xcp", "--out", "-", *options, input=log).stdout
    return [bytes.fromhex(data) for data in re.findall(r"7F1#(\w+)", sent)[1:]]


def read(address):
    return struct.pack("<BBxxI", 0xF4, 4, address)


def write(address, thousandths):
    return [struct.pack("<BxxxI", 0xF6, address), struct.pack("<BBi", 0xF0, 4, thousandths)]


def check_names(a2l):
    methods, tables = a2l.named("COMPU_METHOD"), a2l.named("COMPU_VTAB")
    measurements, characteristics = a2l.named("MEASUREMENT"), a2l.named("CHARACTERISTIC")
    assert a2l.words == ["ASAP2_VERSION", "1", "71"]
    assert not measurements.keys() & characteristics.keys()
    for name in [*methods, *tables, *measurements, *characteristics]:
        assert re.fullmatch(IDENTIFIER, name)
    for method in methods.values():
        assert method.words[2] == "LINEAR" or method.after("COMPU_TAB_REF") in tables
    for table in tables.values():
        assert table.words[4 + 2 * int(table.words[3])] == "DEFAULT_VALUE"
    for block in measurements.values():
        _, _, kind, method, _, _, lowest, highest, _, _ = block.words
        assert kind == "SLONG" and method in methods and float(lowest) < float(highest)
    for block in characteristics.values():
        _, _, _, _, layout, _, method, lowest, highest = block.words
        assert layout in a2l.named("RECORD_LAYOUT") and method in methods
        assert -2**31 <= float(lowest) * 1000 <= float(highest) * 1000 < 2**31


@pytest.mark.parametrize("profile", PROFILES, ids=str)
def test_each_name_exists_and_each_address_can_be_read(profile):
    a2l = a2l_of("--profile", profile)
    check_names(a2l)
    places = addresses(a2l)
    assert len(set(places.values())) == len(places)
    replies = replies_to(map(read, places.values()), "--profile", profile)
    assert [(reply[0], len(reply)) for reply in replies] == [(0xFF, 5)] * len(places)

    start, size = (int(word, 0) for word in a2l.all("MEMORY_SEGMENT")[0].words[5:7])
    assert ([places[name] for name in a2l.named("CHARACTERISTIC")]
            == list(range(start, start + size, 4)))


def test_it_has_every_calibration_input_and_output():
    options = ("--profile", PROFILES[-1])
    listed = map(json.loads, fanecu("check", "--json", *options).stdout.splitlines())
    keys = {row["key"] for row in listed if row["type"] == "setting" and row["provenance"]}
    state = json.loads(fanecu("replay", "-", "--json", *options,
                              input="(0) can0 6E0#0578\n").stdout.splitlines()[0])
    a2l = a2l_of(*options)
    assert a2l.named("CHARACTERISTIC").keys() == keys
    assert a2l.named("MEASUREMENT").keys() > state["outputs"].keys() | state["inputs"].keys()


def test_a_value_has_the_manuals_number_its_unit_and_true_limits():
    a2l = a2l_of("--profile", "l29")
    places, methods = addresses(a2l), a2l.named("COMPU_METHOD")
    for key, unit, value in (("coolant_on", "degC", 107), ("min_on_time", "s", 50),
                             ("pressure_on", "kPa", 225 * 6.894757)):
        method = methods[a2l.named("CHARACTERISTIC")[key].words[6]]
        [reply] = replies_to([read(places[key])])
        assert method.words[4] == f'"{unit}"'
        assert (struct.unpack("<i", reply[1:])[0] * float(method.after("COEFFS_LINEAR"))
                == pytest.approx(value, abs=0.001))

    highest = 1000 * int(a2l.named("CHARACTERISTIC")["coolant_on"].words[8])
    assert replies_to(write(places["coolant_on"], highest))[1] == b"\xFF"
    assert replies_to(write(places["coolant_on"], highest + 1))[1] == b"\xFE\x22"

    level = methods[a2l.named("MEASUREMENT")["FanLevel"].words[3]]
    assert (a2l.named("COMPU_VTAB")[level.after("COMPU_TAB_REF")].words[4:10]
            == ["0", '"off"', "1000", '"low"', "2000", '"high"'])


def test_it_and_the_docs_list_just_the_commands_that_exist():
    from scapy.contrib.automotive.xcp.xcp import CTORequest

    codes = [code for code in range(0xC0, 0xFE) if code in CTORequest.pids]
    replies = replies_to(bytes([code]) for code in codes)
    served = {CTORequest.pids[code] for code, reply in zip(codes, replies) if reply != b"\xFE\x20"}
    words = a2l_of().all("PROTOCOL_LAYER")[0].words
    listed = {name for keyword, name in zip(words, words[1:]) if keyword == "OPTIONAL_CMD"}
    assert listed == served - {"GET_STATUS", "SYNCH", "DOWNLOAD"}  # these are not optional
    page = next((ROOT / "docs").rglob("calibrating.md")).read_text()
    assert [name for name in served if f"`{name}`" not in page] == []


def test_the_node_serves_the_same_file():
    text = fanecu("a2l").stdout.encode()
    uploads = [bytes([0xF5, min(7, len(text) - at)]) for at in range(0, len(text), 7)]
    announced, *pieces = replies_to([b"\xFA\x04", *uploads])
    assert struct.unpack("<4xI", announced) == (len(text),)
    assert b"".join(piece[1:] for piece in pieces) == text


def test_the_ids_follow_the_settings():
    [default] = a2l_of().all("XCP_ON_CAN")
    [moved] = a2l_of("--set", "xcp.request_id=123",
                     "--set", "xcp.reply_id=18FF0002").all("XCP_ON_CAN")
    assert (default.after("CAN_ID_MASTER"), default.after("CAN_ID_SLAVE")) == ("0x7F0", "0x7F1")
    assert (moved.after("CAN_ID_MASTER"), moved.after("CAN_ID_SLAVE")) == ("0x123", "0x98FF0002")


def test_a_profiles_own_words_cannot_break_the_file(tmp_path):
    text = (fanecu("show", "l29").stdout.partition("\n")[2].replace("coolant_on", "a-b")
            .replace("coolant_off", "a.b").replace("ram_air_on", "2nd")
            .replace("ram_air_off", "kühl"))
    path = tmp_path / "odd.ini"
    path.write_text('; My "Ä" truck \\" /end MODULE\n' + text)
    a2l = a2l_of("--profile", path)
    check_names(a2l)
    assert {"a_b", "a_b_", "_2nd", "k__hl"} < a2l.named("CHARACTERISTIC").keys()
    assert len(a2l.all("MODULE")[0].words) == 2
