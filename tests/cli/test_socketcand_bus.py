"""socketcand:PORT, as python-can, scapy and SavvyCAN use it."""
import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import can
import pytest

from diagnostics import VIN
from harness import fanecu
from running import PATIENCE_S, Running


@pytest.fixture
def node():
    with Running("run", "socketcand:0", "--set", f"vin={VIN}") as running:
        yield running


def python_can_options(node):
    return {"interface": "socketcand", "channel": "can0", "host": "127.0.0.1", "port": node.port}


class Client:
    def __init__(self, node):
        self.socket = socket.create_connection(("127.0.0.1", node.port), timeout=PATIENCE_S)
        self.text = ""
        assert self.socket.recv(256) == b"< hi >"
        for command in (b"< open can0 >", b"< rawmode >"):
            self.socket.sendall(command)
            assert self.socket.recv(256) == b"< ok >"

    def wait_for(self, pattern):
        limit = time.monotonic() + PATIENCE_S
        while not re.search(pattern, self.text):
            assert time.monotonic() < limit, pattern
            self.text += self.socket.recv(4096).decode()

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.socket.close()


def test_it_listens_on_loopback_alone(node):
    with open("/proc/net/tcp") as table:
        listening = [row[1] for row in map(str.split, table) if row[3] == "0A"]
    assert node.bus == f"socketcand:{node.port}" and f"0100007F:{node.port:04X}" in listening


@pytest.mark.parametrize("sent, heard", [
    ("< send 123 2 1 f1 >", "frame 123 T 01F1"),
    ("< send 123 0  >", "frame 123 T "),
    ("< send 00000123 1 0 >", "frame 00000123 T 00"),
    ("< sendrtr 123 4 >", "rtr 123 T 4"),
    ("< send 123 C 0 1 2 3 4 5 6 7 8 9 a b >", "frame 123 T 000102030405060708090A0B"),
    pytest.param("< send 123 2  >", "rtr 123 T 2", id="python-can's remote frame"),
    pytest.param("< send 123 12" + " 7" * 12 + " >", "frame 123 T " + "07" * 12,
                 id="SavvyCAN's decimal length"),
    pytest.param("< send 123 20" + " 7" * 20 + " >", "frame 123 T " + "07" * 20, id="decimal 20"),
    pytest.param("< send 123 20" + " 7" * 32 + " >", "frame 123 T " + "07" * 32, id="hex 20"),
    pytest.param("< send CF00400 1 0 >", "frame 0CF00400 T 00", id="python-can 4.1"),
    pytest.param("< send ffffffff98db33f2 1 ffffffffffffff80 >", "frame 18DB33F2 T 80",
                 id="SavvyCAN on Qt 5"),
    pytest.param("< send -6724cc0e 1 -80 >", "frame 18DB33F2 T 80", id="SavvyCAN on Qt 6")])
def test_a_client_hears_anothers_frame(node, sent, heard):
    with Client(node) as listener, Client(node) as sender:
        sender.socket.sendall(sent.encode())
        listener.wait_for("< {} >".format(heard.replace(" T ", r" \d+\.\d{6} ")))
    assert node.warnings() == []


@pytest.mark.parametrize("mode, errors", [(b"< bcmmode >", 12), (b"", 0)], ids=["bcm", "raw"])
def test_what_could_only_be_guessed_at_is_refused_and_reported_once(node, mode, errors):
    bad = [b"t6E020640\r", b"< send 6E0 2 6 >", b"< send 6E0 1 6 40 >", b"< send 6E0 1 100 >",
           b"< send 20000000 0 >", b"< send >", b"< send 6E0 9 0 0 0 0 0 0 0 0 0 >",
           b"< send 6E0 12 >", b"< sendrtr 6E0 1 6 >",
           b"< isotpmode >", b"<>", b"<" + b"x" * 9000 + b">"]
    with Client(node) as client:
        client.socket.sendall(mode + b"".join(bad) + b"< echo >")
        client.wait_for("< echo >")
    node.stop()
    assert client.text.count("< error ") == errors
    [warning] = node.warnings()
    assert "t6E020640" in warning and "socketcand" in warning


def test_python_can_sends_a_remote_frame(node):
    with Client(node) as listener, can.Bus(**python_can_options(node)) as bus:
        bus.send(can.Message(arbitration_id=0x123, is_extended_id=False, is_remote_frame=True,
                             dlc=2))
        listener.wait_for(r"< rtr 123 \S+ 2 >")
    assert node.warnings() == []


def serve_only_can1(server):
    """As linux-can's socketcand does. Returns what the client said."""
    with server.accept()[0] as client:
        client.sendall(b"< hi >")
        said = client.recv(4096)
        client.sendall(b"< ok >< ok >< echo >" if said.startswith(b"< open can1 >")
                       else b"< error could not open bus >")
        return said + client.makefile("rb").read()


@pytest.mark.parametrize("name, status", [("/can1", 0), ("/vcan7", 3), ("", 3)])
def test_our_client_opens_the_bus_that_is_named_and_shows_a_refusal(name, status):
    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor() as pool:
        server.settimeout(10)
        said = pool.submit(serve_only_can1, server)
        bus = f"socketcand:127.0.0.1:{server.getsockname()[1]}{name}"
        result = fanecu("send", bus, "--once", "CoolantTemp=110", status=None)
        assert said.result().startswith(f"< open {name[1:] or 'can0'} >".encode())
    if status == 0:
        assert b"< send " in said.result() and "< error" not in result.stderr
    else:
        assert result.returncode == status and "< error could not open bus >" in result.stderr


def test_a_bus_name_cannot_carry_a_command(node):
    result = fanecu("codes", f"{node.bus}/can0 >< bcmmode", status=2)
    assert "is not the name of a bus" in result.stderr


def test_python_can_joins_a_busy_bus():
    with Running("run", "socketcand:0", "--speed", "1000") as node:
        for _ in range(10):
            with can.Bus(**python_can_options(node)) as bus:
                assert bus.recv(PATIENCE_S).arbitration_id in (0x6C0, 0x6C1)


def test_python_can_reads_the_vin_three_times_3_s_apart_and_misses_no_frame(node, caplog):
    counters = []

    def ask(request, frame_count):
        bus.send(can.Message(arbitration_id=0x7E0, is_extended_id=False,
                             data=bytes.fromhex(request)))
        replies = []
        while len(replies) < frame_count:
            frame = bus.recv(PATIENCE_S)
            if frame.arbitration_id == 0x7E8:
                replies.append(frame.data[1:])
            elif frame.arbitration_id == 0x6C0:
                counters.append(frame.data[6])
        return b"".join(replies)

    with can.Bus(**python_can_options(node)) as bus:
        for pause_s in (0, 3, 3):
            time.sleep(pause_s)
            assert ask("020902", 1) + ask("300000", 2) == b"\x14\x49\x02\x01" + VIN.encode()
    assert len(counters) > 30
    assert [record for record in caplog.records if record.name.startswith("can.")] == []


def test_scapy_reads_the_vin_three_times_3_s_apart(node):
    from scapy.config import conf
    conf.contribs["CANSocket"] = {"use-python-can": True}
    from scapy.contrib.automotive.obd.obd import OBD, OBD_S09
    from scapy.contrib.cansocket_python_can import PythonCANSocket
    from scapy.contrib.isotp.isotp_soft_socket import ISOTPSoftSocket

    with PythonCANSocket(bustype="socketcand", channel="can0", host="127.0.0.1",
                         port=node.port) as bus, \
            ISOTPSoftSocket(bus, tx_id=0x7E0, rx_id=0x7E8, basecls=OBD, padding=True) as tester:
        for pause_s in (0, 3, 3):
            time.sleep(pause_s)
            reply = tester.sr1(OBD() / OBD_S09(iid=[2]), timeout=PATIENCE_S, verbose=False)
            assert reply.data_records[0].vehicle_identification_numbers == [VIN.encode()]
