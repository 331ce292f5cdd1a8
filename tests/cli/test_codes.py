"""fanecu codes, against our node and against ECUs that a table plays."""
import json
from contextlib import contextmanager

import pytest

from diagnostics import HASTY, SENSOR_OPEN
from harness import fanecu
from running import COOL, Running, SlcanClient

ENGINE = {"7E0": "7E8", "7DF": "7E8"}
OBD_ONLY = {"03": "43 02 0118 4035", "07": "47 02 0118 0300", "020200": "42 02 00 0118",
            "020000": "42 00 00 48100000", "020500": "42 05 00 7B", "020C00": "42 0C 00 1AF9",
            "04": "44"}


def codes(bus, *options):
    return list(map(json.loads, fanecu("codes", bus, "--json", *options).stdout.splitlines()))


class TableEcu(SlcanClient):
    """Answers single-frame requests from a table, and notes them in .asked."""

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
            frames = [bytes([0x21 + at // 7]) + self._rest[at:at + 7]
                      for at in range(0, len(self._rest), 7)]
        else:
            request = data[1:1 + data[0]].hex().upper()
            self.asked.append(f"{identifier} {request}")
            reply = bytes.fromhex(self.replies.get(request, ""))
            self._rest = reply[6:]
            frames = ([bytes([0x10, len(reply)]) + reply[:6]] if len(reply) > 7 else
                      [bytes([len(reply)]) + reply] if reply else [])
        self.send(*(f"{self.addresses[identifier]}#{frame.ljust(8, bytes(1)).hex()}"
                    for frame in frames))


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
