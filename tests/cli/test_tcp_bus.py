"""tcp:PORT, as slcan clients use it."""
import re
import resource
import socket
import struct
import time
from contextlib import ExitStack

import can
import pytest

from running import FAN_HIGH, HOT, PATIENCE_S, RELAYS, Running, SlcanClient, to_slcan, wait_until


@pytest.fixture
def node():
    with Running("run", "tcp:0") as running:
        yield running


def connect(node):
    return socket.create_connection(("127.0.0.1", node.port), timeout=PATIENCE_S)


def test_the_ready_line_has_the_real_port_and_the_host_as_given():
    with Running("run", "tcp:0") as bare, Running("run", "tcp:localhost:0") as named:
        assert re.fullmatch(r"tcp:[1-9]\d*", bare.bus)
        assert re.fullmatch(r"tcp:localhost:[1-9]\d*", named.bus)


def test_it_listens_on_loopback_alone(node):
    with open("/proc/net/tcp") as table:
        listening = [row[1] for row in map(str.split, table) if row[3] == "0A"]
    assert f"0100007F:{node.port:04X}" in listening


def test_clients_hear_each_other_and_the_node_but_not_themselves(node):
    with ExitStack() as stack:
        sender, *others = [stack.enter_context(SlcanClient(node.port)) for _ in range(40)]
        sender.send("1FFFFFFF#0102030405060708", "123#", HOT)
        for client in [sender, *others]:
            client.wait_for(FAN_HIGH)
        for client in others:
            assert [line for line in client.lines if not line.startswith("6C")] == [
                "1FFFFFFF#0102030405060708", "123#", HOT]
        assert all(line.startswith("6C") for line in sender.lines)


def test_a_frame_split_by_a_pause_and_a_whole_one_are_two_frames(node):
    with SlcanClient(node.port) as listener, connect(node) as client:
        client.sendall(b"t1001")
        listener.wait_for(RELAYS, len(listener.lines) + 1)
        client.sendall(b"82\rt100183\r")
        listener.wait_for("100#83")
        assert [line for line in listener.lines if line.startswith("100")] == ["100#82", "100#83"]


@pytest.mark.parametrize("setup, replies, opening", [
    pytest.param(b"C\rS6\r", [b"\r", b"\r"], b"O\rO\r", id="python-can"),
    pytest.param(b"C\rS6\rF\r", [b"\r", b"\r", b"F00\r"], b"O\r", id="slcand")])
def test_no_frame_comes_before_open_and_no_z_after_a_frame(node, setup, replies, opening):
    with SlcanClient(node.port) as witness, connect(node) as client:
        client.sendall(setup)
        witness.wait_for(RELAYS, len(witness.lines) + 2)
        client.sendall(opening + to_slcan(HOT))
        received = b""
        while b"t6C0802" not in received:
            received += client.recv(4096)
    assert received.startswith(b"".join(replies) + b"\r" * opening.count(b"O") + b"t6C")
    assert b"z" not in received.lower() and b"\a" not in received


def test_python_can_asks_and_is_answered(node):
    with can.Bus(interface="slcan", channel=f"socket://127.0.0.1:{node.port}", bitrate=500000,
                 sleep_after_open=0) as bus:
        assert bus.recv(PATIENCE_S).arbitration_id in (0x6C0, 0x6C1)
        bus.send(can.Message(arbitration_id=0x7E0, is_extended_id=False, data=b"\x02\x3E\x00"))
        reply = wait_until(lambda: (frame := bus.recv(PATIENCE_S)).arbitration_id > 0x6C1 and frame)
        assert (reply.arbitration_id, reply.data[:3]) == (0x7E8, b"\x02\x7E\x00")


def test_a_bad_line_rings_the_bell_and_is_reported_once(node):
    with connect(node) as client:
        client.sendall(b"t6E0206\r6E0#0640\r" + b"t" * 9000 + b"\rV\r")
        assert client.makefile("rb").read(9) == b"\a\a\aV0101\r"
    node.stop()
    assert len(node.warnings()) == 1 and "t6E0206" in node.warnings()[0]


def test_a_client_that_never_reads_holds_up_nobody_and_later_gets_whole_frames(node):
    with socket.socket() as slow, connect(node) as flooder:
        slow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        slow.connect(("127.0.0.1", node.port))
        slow.sendall(b"O\r")
        assert slow.recv(1) == b"\r"
        wait_until(lambda: flooder.sendall(to_slcan("123#1122334455667788") * 20000)
                   or node.warnings())
        flooder.sendall(b"V\r")
        assert flooder.recv(1) == b"V"
        with SlcanClient(node.port) as client:
            client.send(HOT)
            client.wait_for(FAN_HIGH)
        for line in slow.makefile(newline="\r"):
            assert re.fullmatch(r"t[0-9A-F]{3}(8[0-9A-F]{16}|20640)\r", line)
            if line.startswith("t6C0802"):
                break
    assert len(node.warnings()) == 1 and "not reading" in node.warnings()[0]


def test_clients_that_vanish_leave_nothing_behind(node):
    for _ in range(50):
        with connect(node) as client:
            client.sendall(b"O\rt6E")
            client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    with SlcanClient(node.port) as client:
        client.send(HOT)
        client.wait_for(FAN_HIGH)
    assert node.warnings() == []


def test_out_of_descriptors_it_stays_idle_and_takes_the_rest_later(node):
    resource.prlimit(node.process.pid, resource.RLIMIT_NOFILE, (24, 24))
    with SlcanClient(node.port) as first:
        with ExitStack() as crowd:
            for _ in range(30):
                crowd.enter_context(connect(node))
            cpu_s = node.cpu_s()
            first.wait_for(RELAYS, len(first.lines) + 5)
            assert node.cpu_s() - cpu_s < 0.1
        with SlcanClient(node.port) as late:
            late.wait_for(RELAYS)


def test_a_client_without_nodelay_is_not_kept_waiting_for_an_acknowledgement(node):
    def reply_time_s(client, lines):
        started = time.monotonic()
        client.sendall(to_slcan("123#00"))
        client.sendall(to_slcan("7E0#023E00"))
        next(line for line in lines if line.startswith("t7E8"))
        return time.monotonic() - started

    with connect(node) as client:
        client.sendall(b"O\r")
        lines = client.makefile(newline="\r")
        # A delayed acknowledgement takes 40 ms every time, once the first few are past.
        assert min([reply_time_s(client, lines) for _ in range(60)][30:]) < 0.03


def test_an_id_with_bit_31_set_as_savvycan_sends_it_is_a_29_bit_id(node):
    with SlcanClient(node.port) as listener, connect(node) as client:
        client.sendall(b"T98DB33F180201050000000000\r")
        listener.wait_for("^18DB33F1#0201050000000000")
        listener.wait_for("^18DAF110#034105")
