"""fanecu send. The frames are worked out from dbc/fanecu.dbc."""
import signal

import pytest

from harness import fanecu
from running import AC_OFF, COOL, HOT, RELAYS, Running, SlcanClient, wait_until


@pytest.fixture
def node():
    with Running("run", "tcp:0", "--no-timeouts") as running:
        yield running


def once(*arguments):
    lines = fanecu("send", "-", "--once", *arguments).stdout.splitlines()
    return sorted(line.split()[-1] for line in lines)


@pytest.mark.parametrize("words", [
    ["CoolantTemp=110", "AcRequest=on"],
    ["AcRequest=1", "CoolantTemp=230degF"],
    ["CoolantTemp=110,0 °C", "AcRequest=ON"],
    ["CoolantTemp", "=", "110", "degC", "and", "AcRequest", "=", "on"],
    ["CoolantTemp=110,", "AcRequest=on"]])
def test_once_sends_each_frame_once(words):
    assert once(*words) == [HOT, "6E1#01"]


def test_two_inputs_of_one_message_share_a_frame():
    assert once("Control1Voltage=1", "Control2Voltage=12") == ["6EA#006404B0"]


def test_it_takes_a_dbc(tmp_path):
    dbc = tmp_path / "car.dbc"
    dbc.write_text('BO_ 291 Engine: 1 X\n SG_ Ect : 0|8@1+ (1,-40) [-40|215] "degC" X\n')
    assert once("--dbc", dbc, "--input", "CoolantTemp=Engine.Ect", "CoolantTemp=110") == ["123#96"]


@pytest.mark.parametrize("words, complaint", [
    (["-", "CoolantTmp=110"], "did you mean CoolantTemp"),
    (["-", "CoolantTemp=110psi"], "psi"),
    (["-", "CoolantTemp="], "CoolantTemp|value"),
    (["-", "CoolantTemp=90", "CoolantTemp=110"], "two values"),
    (["CoolantTemp=110"], "the bus"),
    (["-"], "inputs")])
def test_a_mistake_sends_nothing(words, complaint):
    result = fanecu("send", *words, "--once", status=2)
    assert result.stdout == "" and any(each in result.stderr for each in complaint.split("|"))


@pytest.mark.parametrize("bus", ["tcp:0", "socketcand:0"])
def test_once_joins_a_tcp_bus(bus):
    with Running("run", bus, "--no-timeouts") as node:
        fanecu("send", node.bus, "CoolantTemp=110", "--once")
        node.out.wait_for("fan high.*coolant")
    assert node.warnings() == []


def test_it_sends_on_the_cycle_and_obeys_typed_lines_until_ctrl_c(node):
    with SlcanClient(node.port) as bus, Running("send", node.bus, "CoolantTemp=90") as sender:
        wait_until(lambda: bus.lines.count(COOL) >= 3)
        sender.send("CoolantTemp=110 Speed=3", "", "CoolantTemp = 230 degF  AcRequest=off")
        bus.wait_for(HOT)
        sender.process.stdin.write("stop CoolantTemp")
        sender.process.stdin.close()
        wait_until(lambda: bus.lines[-20:].count(AC_OFF) >= 5 and HOT not in bus.lines[-20:])
        sender.stop(signal.SIGINT)
        bus.wait_for(RELAYS, len(bus.lines))
    assert COOL not in bus.lines[bus.lines.index(HOT):]
    [warning] = sender.warnings()
    assert "line 1" in warning and "Speed" in warning


def test_it_fails_when_the_bus_goes_and_opens_none_of_its_own(node):
    with Running("send", node.bus, "CoolantTemp=90") as sender:
        node.stop()
        sender.wait(status=3)
    assert "nothing listens" in fanecu("send", node.bus, "CoolantTemp=90", status=3).stderr


@pytest.mark.parametrize("served, asked", [("tcp", "socketcand"), ("socketcand", "tcp")])
def test_the_wrong_protocol_is_an_error_that_names_the_right_one(served, asked):
    with Running("run", f"{served}:0") as node:
        result = fanecu("send", f"{asked}:{node.port}", "CoolantTemp=90", "--once", status=3)
    assert f"try {node.bus}" in result.stderr
