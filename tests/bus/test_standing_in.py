"""The node as Ford's PCM and gateway on a real CAN stack, as canmatrix reads Ford's DBC file."""
import contextlib
import os
import re
import socket
from pathlib import Path

import canmatrix.formats
import pytest

from harness import fanecu
from kernel_can import CanClient, ip
from running import Feeder, Running, wait_until

SO_RCVBUFFORCE, CANFD_BRS = 33, 1
FORD = Path(os.environ.get("FANECU_CORPUS", "")) / "dbc/opendbc/ford_lincoln_base_pt.dbc"
needs_ford = pytest.mark.skipif(not FORD.exists(),
                                reason="FANECU_CORPUS does not name the folder of real files")


@needs_ford
def test_the_fan_step_follows_the_coolant():
    ford = canmatrix.formats.loadp_flat(str(FORD))

    def frame(name, **raw):
        message = ford.frame_by_name(name)
        return f"{message.arbitration_id.id:03X}#{message.encode(raw).hex()}"

    def inputs(degc):
        return (frame("EngineData_6", EngClnt_Te_Actl=degc + 60, EngClntTe_D_Qf=3),
                frame("EngVehicleSpThrottle2", VehVActlEng_D_Qf=3),
                frame("Compressor_Req_FD1", HvacAirCond_B_Rq=0))

    def newest():
        data = bytes.fromhex([text for text in car.lines if text.startswith("421#")][-1][4:])
        signals = ford.frame_by_name("PowertrainData_1").decode(data)
        return {name: signal.raw_value for name, signal in signals.items()}

    with CanClient() as car, Feeder(car.send, *inputs(90)) as feeder, Running(
            "run", "vcan0", "--dbc", FORD, "--map", "mustang-pcm", "--set", "min_on_time=0"):
        car.wait_for("421#")
        for degc, step in ((90, 0), (110, 24), (90, 0)):
            feeder.frames = inputs(degc)
            wait_until(lambda: newest()["CoolantFanStepAct"] == step, f"step {step}")
        assert (newest()["ECMMILRequest"], newest()["FUEL_ALCOHOL_PERCNT"]) == (0, 255)
    assert {text.partition("#")[0] for text in car.lines} == {"421"}


@pytest.fixture(params=["vcan", "controller"])
def ends(request):
    """Ours and the peer's. The controller is classic, and has the driver's own queue of ten."""
    if request.param == "vcan":
        return "vcan0", "vcan0"
    request.getfixturevalue("controllers")
    ip("link set can0 txqueuelen 10")
    return "can0", "can1"


def run_gateway(folder, ends, frame_count):
    """The frames that the peer got, those that the node recorded, and what the node said."""
    log = folder / "sent.log"
    with CanClient(ends[1]) as peer:
        peer.socket.setsockopt(socket.SOL_SOCKET, SO_RCVBUFFORCE, 1 << 20)
        with Running("run", ends[0], "--dbc", FORD, "--node", "GWM", "--map", folder / "gwm.ini",
                     "--record", log) as node:
            wait_until(lambda: len(peer.lines) > frame_count, "three rounds")
        sent = [re.sub("##.", "#", line.split()[2]) for line in log.read_text().splitlines()]
        with contextlib.suppress(AssertionError):
            wait_until(lambda: len(peer.lines) >= len(sent))
    return peer.lines, sent, node.err.text


@needs_ford
@pytest.mark.parametrize("cycle_for_all", [False, pytest.param(True, marks=pytest.mark.heavy)])
def test_fords_gateway_loses_no_frame(tmp_path, ends, cycle_for_all):
    text = FORD.read_text(errors="replace")
    cycles = dict(re.findall(r'"GenMsgCycleTime" BO_ (\d+) ([1-9]\d*)', text))
    names = {number: name for number, name in re.findall(r"(?m)^BO_ (\d+) (\w+): 8 GWM$", text)
             if cycle_for_all or number in cycles}
    (tmp_path / "gwm.ini").write_text("[CoolantTemp]\nfrom = 90\n" + "".join(
        f"[{name}]\ncycle = 1 s\n" for number, name in names.items() if number not in cycles))
    # After a stall of the guest the node sends only its newest frames, as it should. A queue that
    # is too short would lose some in every run.
    for _ in range(3):
        received, sent, said = run_gateway(tmp_path, ends, 3 * len(names))
        if sorted(received) == sorted(sent):
            break
    assert sorted(received) == sorted(sent)
    assert {int(frame.split("#")[0], 16) for frame in sent} == {
        int(number) & 0x1FFFFFFF for number in names}
    assert len(names) > (100 if cycle_for_all else 10)
    assert ("go out as classic" in said) == (ends[0] == "can0")


def test_a_frame_switches_its_bit_rate_in_the_kernel_too(tmp_path):
    (tmp_path / "car.dbc").write_text('BO_ 256 M: 12 Ecm\n SG_ A : 0|8@1+ (1,0) [0|0] "" X\n'
                                      'BA_ "CANFD_BRS" BO_ 256 1;\n')
    with socket.socket(socket.PF_CAN, socket.SOCK_RAW, socket.CAN_RAW) as peer:
        peer.setsockopt(socket.SOL_CAN_RAW, socket.CAN_RAW_FD_FRAMES, 1)
        peer.bind(("vcan0",))
        peer.settimeout(10)
        fanecu("send", "vcan0", "--once", "--dbc", tmp_path / "car.dbc", "M.A=1")
        assert peer.recv(72)[5] & CANFD_BRS
