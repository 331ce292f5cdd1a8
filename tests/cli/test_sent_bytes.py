"""Frames that a receiver would reject or misread if we took the DBC carelessly."""
import pytest

from harness import fanecu
from panel_client import Panel
from whole_node import car_options, frames_in

HOT = "[CoolantTemp]\nfrom = 120\n"


def signal(name, place, scale="(1,0)", limits="[0|0]"):
    return f' SG_ {name} : {place} {scale} {limits} "" X\n'


def payloads(folder, dbc, map_text, status=0):
    """What the node sends in two seconds; or its complaint."""
    result = fanecu("replay", "-", "--out", "-", *car_options(folder, HOT + map_text, dbc),
                    input="(0.0) can0 7FF#\n(2.0) can0 7FF#\n", status=status)
    return [payload for _, _, payload in frames_in(result.stdout)] if status == 0 else result.stderr


WIDE = "BO_ 256 M: 12 Ecm\n" + signal("A", "0|8@1+") + 'BA_DEF_ BO_ "CANFD_BRS" ENUM "0","1";\n'
DEFAULT_BRS = 'BA_DEF_DEF_ "CANFD_BRS" "1";\n'


@pytest.mark.parametrize("attributes, key, flags", [
    ("", "", "0"), (DEFAULT_BRS, "", "1"), ('BA_ "CANFD_BRS" BO_ 256 1;\n', "", "1"),
    (DEFAULT_BRS + 'BA_ "CANFD_BRS" BO_ 256 0;\n', "", "0"), (DEFAULT_BRS, "brs = no\n", "0"),
    ("", "brs = yes\n", "1")])
def test_the_bit_rate_switches_as_the_map_or_else_the_dbc_says(tmp_path, attributes, key, flags):
    assert payloads(tmp_path, WIDE + attributes, "[M]\nsend = yes\n" + key)[0][:2] == "#" + flags


def test_a_classic_frame_has_no_bit_rate_switch(tmp_path):
    dbc = "BO_ 256 M: 1 Ecm\n" + DEFAULT_BRS
    assert payloads(tmp_path, dbc, "[M]\nsend = yes\n")[0] == "00"
    assert "add fd = yes" in payloads(tmp_path, dbc, "[M]\nsend = yes\nbrs = yes\n", status=2)


@pytest.mark.parametrize("limits", ["[0|1]", "[0|0]"])
@pytest.mark.parametrize("source", ["Relay1", "1", "-1"])
def test_a_signed_flag_is_set(tmp_path, limits, source):
    dbc = "BO_ 256 M: 1 Ecm\n" + signal("Flag", "3|1@1-", limits=limits)
    assert payloads(tmp_path, dbc, f"[M.Flag]\nfrom = {source}\n")[-1] == "08"


@pytest.mark.parametrize("limits, key, counts", [
    ("[0|14]", "", range(15)), ("[1|15]", "", range(1, 16)), ("[0|1]", "", range(16)),
    ("[0|255]", "", range(16)), ("[1|14]", "counter_last = 15\n", range(16))])
def test_a_counter_keeps_to_a_range_that_is_meant(tmp_path, limits, key, counts):
    dbc = "BO_ 256 M: 1 Ecm\n" + signal("Alive", "0|4@1+", limits=limits)
    sent = payloads(tmp_path, dbc, "[M]\nsend = yes\ncounter = Alive\n" + key)
    assert [int(payload, 16) for payload in sent] == [*counts, *counts][:21]


E2E = "BO_ 256 M: 8 Ecm\n" + signal("Crc", "0|8@1+") + signal("Count", "8|4@1+")
PROFILE_1 = "[M]\nsend = yes\nchecksum = Crc\nscheme = e2e-1\ncounter = Count\ndata_id = 0x123\n"


@pytest.mark.parametrize("mode, starts", [
    ("both", ["CC00", "9101"]), ("ALT", ["CE00", "0201"]), ("low", ["CE00", "9301"]),
    ("nibble", ["2A10", "7711"])])
def test_each_data_id_mode_gives_autosars_example(tmp_path, mode, starts):
    sent = payloads(tmp_path, E2E, PROFILE_1 + f"data_id_mode = {mode}\n")
    assert sent[:2] == [start + "00" * 6 for start in starts]


@pytest.mark.parametrize("old, new, mode, message", [
    ("", "", "high", "both, alt, low or nibble"), ("e2e-1", "e2e-11", "alt", "only the modes"),
    ("e2e-1\ncounter = Count\ndata_id = 0x123", "sum", "low", "only e2e-1 and e2e-11"),
    ("counter = Count\n", "", "alt", "add counter"),
    ("counter = Count\n", "", "nibble", "add counter"),
    ("0x123", "0x1123", "nibble", "12 bits")])
def test_a_data_id_mode_that_cannot_work_is_refused(tmp_path, old, new, mode, message):
    text = PROFILE_1.replace(old, new) + f"data_id_mode = {mode}\n"
    assert message in payloads(tmp_path, E2E, text, status=2)


@pytest.mark.parametrize("place, data", [
    ("7|32@2-", "42DC0000"), ("7|64@3-", "405B800000000000"), ("0|32@5-", "0000DC42"),
    ("0|64@6-", "0000000000805B40")])
def test_savvycans_floats_are_sent_and_read(tmp_path, place, data):
    dbc = f"BO_ 256 M: {len(data) // 2} Ecm\n" + signal("A", place)
    assert payloads(tmp_path, dbc, "[M.A]\nfrom = 110\n")[0] == data
    assert "A=110" in fanecu("decode", "-", "--dbc", tmp_path / "car.dbc",
                             input=f"(0.0) can0 100#{data}\n").stdout


@pytest.mark.parametrize("place, message", [("7|16@2-", "has 32 bits"), ("7|32@4-", "text")])
def test_what_else_savvycan_saves_is_named(tmp_path, place, message):
    dbc = "BO_ 256 M: 4 Ecm\n" + signal("A", place)
    assert message in payloads(tmp_path, dbc, "[M.A]\nfrom = 1\n", status=2)


def sent_once(folder, dbc, *settings, status=0):
    (folder / "car.dbc").write_text(dbc)
    result = fanecu("send", "-", "--once", "--dbc", folder / "car.dbc", *settings, status=status)
    return [payload for _, _, payload in frames_in(result.stdout)] if status == 0 else result.stderr


def start(name, raw):
    return f'BA_ "GenSigStartValue" SG_ 256 {name} {raw};\n'


PAIR = "BO_ 256 M: 2 Ecm\n" + signal("A", "0|8@1+") + signal("B", "8|8@1+")


@pytest.mark.parametrize("raw", [256, -1])
def test_a_start_value_beyond_its_bits_is_refused_until_something_takes_its_place(tmp_path, raw):
    dbc = PAIR + start("B", raw)
    complaint = payloads(tmp_path, dbc, "[M.A]\nfrom = 1\n", status=2)
    assert f"car.dbc:4: M.B has the raw start value {raw}" in complaint
    assert "[M.B] from = VALUE" in complaint and "[M] payload = HEX" in complaint
    assert payloads(tmp_path, dbc, "[M.A]\nfrom = 1\n[M.B]\nfrom = 2\n")[0] == "0102"
    assert payloads(tmp_path, dbc, "[M.A]\nfrom = 1\n[M]\npayload = 0003\n")[0] == "0103"
    assert "set it too" in sent_once(tmp_path, dbc, "M.A=1", status=2)
    assert sent_once(tmp_path, dbc, "M.A=1", "M.B=4") == ["0104"]


PAGED = ("BO_ 256 M: 4 Ecm\n" + signal("Page M", "0|8@1+") + signal("B m5", "8|8@1+")
         + signal("B2 m5", "16|8@1+") + signal("A m3", "8|8@1+") + signal("Plain", "24|8@1+")
         + start("A", 0xAA) + start("B2", 0xB2))


def test_a_plain_signal_rides_on_the_lowest_page_with_its_start_values(tmp_path):
    assert set(payloads(tmp_path, PAGED, "[M.Plain]\nfrom = 1\n")) == {"03AA0001"}
    assert set(payloads(tmp_path, PAGED + start("Page", 5), "[M]\nsend = yes\n")) == {"0500B200"}
    assert sent_once(tmp_path, PAGED, "M.Plain=1") == ["03AA0001"]


@pytest.mark.parametrize("settings", [["M.B=1"], ["M.Page=5", "M.B=1"], ["M.B=1", "M.Page=5"]])
def test_a_page_goes_out_once_with_its_own_start_values(tmp_path, settings):
    assert sent_once(tmp_path, PAGED, *settings) == ["0501B200"]


@pytest.mark.parametrize("settings", [["M.A=1", "M.Page=5"], ["M.Page=5", "M.A=1"]])
def test_a_multiplexor_cannot_name_another_page_than_a_signals(tmp_path, settings):
    assert "M.A is on page 3" in sent_once(tmp_path, PAGED, *settings, status=2)


def test_a_step_brings_out_a_page_of_our_own_message_while_it_is_set(tmp_path):
    options = car_options(tmp_path, HOT + "[M.A]\nfrom = 7\n", PAGED)
    with Panel("run", "tcp:0", "--stepped", *options) as node:
        def pages(*steps):
            answer = node.post("/api/steps", {"steps": "\n".join([*steps, "wait 1 s"])})
            return {frame["data"] for frame in answer["frames"]}

        assert pages() == {"03070000"}
        assert pages("set M.B = 1 and M.Plain = 2") == {"03070002", "0501B202"}
        assert pages("stop M.B") == {"03070002"}
        assert "is on page 3" in node.post("/api/steps", {"steps": "set M.Page = 5"}, 400)["error"]


@pytest.mark.parametrize("place, scale, value, data", [
    ("0|64@1+", "(1,0)", "9007199254740993", "0100000000002000"),
    ("0|64@1+", "(1,0)", "0xFFFFFFFFFFFFFFFE", "FEFFFFFFFFFFFFFF"),
    ("7|64@0-", "(1,0)", "-9007199254740993", "FFDFFFFFFFFFFFFF"),
    ("7|32@0-", "(1E-007,0)", "12.3456789", "075BCD1500000000"),
    ("7|32@2-", "(1,0)", "0.000000001", "3089705F00000000"),
    ("0|1@1-", "(1,0)", "1", "0100000000000000")])
def test_a_value_keeps_every_digit_that_its_signal_has(tmp_path, place, scale, value, data):
    dbc = "BO_ 256 M: 8 Ecm\n" + signal("A", place, scale)
    assert sent_once(tmp_path, dbc, f"M.A={value}") == [data]
    assert payloads(tmp_path, dbc, f"[M.A]\nfrom = {value}\n")[0] == data
    options = car_options(tmp_path, HOT + "[M]\nsend = yes\n", dbc)
    with Panel("run", "tcp:0", "--stepped", *options) as node:
        answer = node.post("/api/steps", {"steps": f"set M.A = {value}"})
    assert answer["frames"][-1]["data"] == data


def test_a_value_past_64_bits_is_refused(tmp_path):
    dbc = "BO_ 256 M: 8 Ecm\n" + signal("A", "0|64@1+")
    assert "cannot carry" in sent_once(tmp_path, dbc, f"M.A={2 ** 64}", status=2)
