"""fanecu codes, against our node and against ECUs that a table plays."""
import json
import subprocess
from contextlib import contextmanager

import pytest

from diagnostics import HASTY, SENSOR_OPEN
from harness import FANECU, fanecu
from running import COOL, Running, SlcanClient
from scenario_files import write_scenario

ENGINE = {"7E0": "7E8", "7DF": "7E8"}
OBD_ONLY = {"03": "43 02 0118 4035", "07": "47 02 0118 0300", "020200": "42 02 00 0118",
            "020000": "42 00 00 48100000", "020500": "42 05 00 7B", "020C00": "42 0C 00 1AF9",
            "04": "44"}


def codes(bus, *options):
    return list(map(json.loads, fanecu("codes", bus, "--json", *options).stdout.splitlines()))


class TableEcu(SlcanClient):
    """Answers single-frame requests from a table, and notes them in .asked.

    A comma parts replies that come in a row, and an iterator gives another answer each time."""

    def __init__(self, port, addresses, replies):
        self.addresses, self.replies, self.asked = addresses, replies, []
        self._rest = b""
        super().__init__(port)

    def _frames(self):
        for frame in super()._frames():
            identifier, data = frame.split("#")
            if identifier in self.addresses:
                self._answer(identifier, bytes.fromhex(data))
            yield frame

    def _answer(self, identifier, data):
        if data[0] == 0x30:
            frames = [bytes([0x20 + (at // 7 + 1) % 16]) + self._rest[at:at + 7]
                      for at in range(0, len(self._rest), 7)]
        else:
            request = data[1:1 + data[0]].hex().upper()
            self.asked.append(f"{identifier} {request}")
            answer = self.replies.get(request, "")
            answer = answer if isinstance(answer, str) else next(answer)
            frames = [frame for reply in answer.split(",")
                      for frame in self._opening(bytes.fromhex(reply))]
        self.send(*(f"{self.addresses[identifier]}#{frame.ljust(8, bytes(1)).hex()}"
                    for frame in frames))

    def _opening(self, reply):
        self._rest = reply[6:]
        if len(reply) > 7:
            return [(0x1000 + len(reply)).to_bytes(2, "big") + reply[:6]]
        return [bytes([len(reply)]) + reply] if reply else []


@contextmanager
def other_ecu(replies, addresses=ENGINE):
    with Running("run", "tcp:0", "--no-diag") as node, \
            TableEcu(node.port, addresses, replies) as ecu:
        yield node.bus, ecu


def test_it_prints_our_nodes_code_with_its_freeze_frame_and_clears_it():
    with Running("run", "tcp:0", *HASTY) as node, SlcanClient(node.port) as car:
        assert fanecu("codes", node.bus).stdout == "no codes in the ECU on 7E8 (UDS)\n"
        car.send("6E0#057D", "6E2#0370", SENSOR_OPEN)
        node.out.wait_for("P0118")
        text = fanecu("codes", node.bus).stdout
        assert text.startswith("P0118  coolant reading below its range\n")
        assert "failed, pending, confirmed, MIL" in text and "VehicleSpeed 88 km/h" in text
        assert "EngineSpeed" not in text and "1 code in" in text

        car.send(COOL, "7E0#023E00")
        car.wait_for("7E8#027E00")
        assert [code["code"] for code in codes(node.bus, "--clear")] == ["P0118"]
        assert codes(node.bus) == []


def test_it_reads_a_stepped_node_over_socketcand():
    with Running("run", "socketcand:0", "--stepped", "--http", "0", *HASTY) as node:
        fanecu("send", node.bus, "--once", "CoolantTemp=-40")
        [code] = codes(node.bus)
    assert code["code"] == "P0118" and "FanLevel" in code["freeze_frame"]


@pytest.mark.parametrize("addresses", [{"7DF": "7E8"}, pytest.param(
    {"18DB33F1": "18DAF110", "18DA10F1": "18DAF110"}, marks=pytest.mark.heavy)])
def test_an_ecu_that_speaks_only_obd(addresses):
    with other_ecu(OBD_ONLY, addresses) as (bus, ecu):
        found = codes(bus, "--clear")
    assert [(code["code"], code["status"], code["freeze_frame"]) for code in found] == [
        ("P0118", ["pending", "confirmed"], {"CoolantTemp": 83, "EngineSpeed": 1726.25}),
        ("C0035", ["confirmed"], {}), ("P0300", ["pending"], {})]
    assert ecu.asked[-1].endswith(" 04")


def test_another_makers_snapshot_is_shown_as_bytes_and_a_refused_clear_is_an_error():
    replies = {"19020F": "59 02 FF 048012 2F 9A0155 08", "020200": "7F 02 11",
               "1904048012FF": "59 04 048012 2F 01 01 0100 0514",
               "19049A0155FF": "7F 19 31", "14FFFFFF": "7F 14 22"}
    with other_ecu(replies, {"7E1": "7E9", "7DF": "7E9"}) as (bus, _):
        result = fanecu("codes", bus, "--clear", "--set", "diag.request_id=0x7E1",
                        "--set", "diag.reply_id=0x7E9", status=3)
    for words in ("P0480  fan control circuit 1: short to battery", "010101000514",
                  "B1A01  a body code", "failure type 55", "2 codes in the ECU on 7E9"):
        assert words in result.stdout
    assert "CoolantTemp" not in result.stdout and "cleared" not in result.stdout
    assert "NRC 22" in result.stderr


def test_a_list_that_is_cut_short_is_not_taken_for_no_codes():
    with other_ecu({"19020F": "7F 19 11", "03": "43 02 0118"}) as (bus, _):
        result = fanecu("codes", bus, status=3)
    assert result.stdout == "" and "cannot list its codes" in result.stderr


def test_no_reply_says_what_to_check_and_no_other_ecu_is_cleared_instead():
    with Running("run", "tcp:0") as node, SlcanClient(node.port) as bus:
        result = fanecu("codes", node.bus, "--clear", "--set", "diag.request_id=0x7E1",
                        "--set", "diag.reply_id=0x7E9", status=3)
    assert all(words in result.stderr for words in ("no reply on 7E9", "powered", "--no-diag"))
    assert not any(line.startswith("18D") for line in bus.lines)


NO_FREEZE_FRAME = {"1904011800FF": "7F 19 31", "020200": "42 02 00 0000"}
P0118 = "59 02 FF 011800 2F"


def test_a_list_as_long_as_iso_tp_allows_is_read_whole():
    records = [f"{0x1000 + number:04X}" for number in range(1023)]
    replies = {"19020F": "5902FF" + "".join(f"{record}0008" for record in records),
               "020200": "7F 02 11"}
    with other_ecu(replies) as (bus, _):
        assert [code["code"] for code in codes(bus)] == [f"P{record}" for record in records]


def test_zeroes_that_fill_up_an_obd_list_are_no_codes():
    replies = {"19020F": "7F 19 11", "03": "43 03 0118 0000 0000", "07": "47 01 0000"}
    with other_ecu({**replies, **NO_FREEZE_FRAME}) as (bus, _):
        assert [code["code"] for code in codes(bus)] == ["P0118"]


@pytest.mark.parametrize("answers", [
    pytest.param([f"7F 19 78, 7E 00, {P0118}"], id="another tester's, while ours is pending"),
    pytest.param([f"41 05 82, 7F 22 31, 59 01 FF 00 0001, {P0118}"], id="others' first"),
    pytest.param(["7F 19 21", "7F 19 21", P0118], id="busy"),
    pytest.param(["59 02 FF 011700 08 011500 08, 41 05 82", P0118], id="cut short by another's"),
    pytest.param(["59 02 FF 011700 08 011500 08, 62 F190 0102030405060708", P0118],
                 id="cut short by another's long one")])
def test_only_the_reply_to_our_request_counts(answers, tmp_path):
    scenario = write_scenario(tmp_path, f"request 19 02 0F expecting {P0118}")
    with other_ecu({"19020F": iter(answers * 2), **NO_FREEZE_FRAME}) as (bus, ecu):
        assert [code["code"] for code in codes(bus)] == ["P0118"]
        assert ecu.asked.count("7E0 19020F") == len(answers)
        fanecu("test", scenario, "--on", bus, "--no-diag")


def test_a_scenario_can_expect_busy_and_sees_a_reply_that_fits_no_request(tmp_path):
    scenario = write_scenario(tmp_path, "request 3E 00 expecting 7F 3E 21",
                              "request 10 03 expecting no reply")
    with other_ecu({"3E00": iter(["7F 3E 21", "7E 00"]), "1003": "51 03"}) as (bus, _):
        result = fanecu("test", scenario, "--on", bus, "--no-diag", status=1)
    assert "actual    51 03" in result.stdout


def test_with_the_engine_silent_the_ecu_that_answers_the_broadcast_is_read():
    addresses = {"18DB33F1": "18DAF111", "18DA11F1": "18DAF111"}
    with other_ecu({**OBD_ONLY, "19020F": "7F 19 11"}, addresses) as (bus, ecu):
        text = fanecu("codes", bus, "--clear").stdout
    assert "3 codes in the ECU on 18DAF111 (OBD-II)" in text and ecu.asked[-1] == "18DA11F1 04"


def test_codes_that_could_not_be_printed_are_not_cleared():
    with other_ecu({"19020F": P0118, "14FFFFFF": "54", **NO_FREEZE_FRAME}) as (bus, ecu), \
            open("/dev/full", "w") as full:
        result = subprocess.run([FANECU, "codes", bus, "--clear"], stdout=full,
                                stderr=subprocess.PIPE, text=True)
    assert result.returncode == 3 and "not cleared" in result.stderr
    assert "7E0 14FFFFFF" not in ecu.asked
