"""A fanecu whose clock the test moves, with your own nodes on its bus. Copy it beside your tests.

    with Ecu("--profile", "l29") as ecu:
        ecu.set(CoolantTemp=110, AcRequest="off")
        ecu.wait(50)
        assert ecu.outputs["Relay1"] == 1

It needs python-can 4.1 or newer. FANECU names the program if it is not on PATH. FANECU_BUS names a
SocketCAN interface; without it the bus is on TCP, which needs no kernel CAN and no root.
"""
import json
import os
import re
import subprocess
import sys
import threading
from contextlib import closing
from http.client import HTTPConnection
from typing import IO, Any, Optional, Protocol, Union

from can.bus import BusABC
from can.interfaces.socketcan.socketcan import SocketcanBus
from can.interfaces.socketcand.socketcand import SocketCanDaemonBus
from can.message import Message

PROGRAM = os.environ.get("FANECU", "fanecu")
BUS = os.environ.get("FANECU_BUS", "socketcand:0")
SLICE_S = 1.0  # the frames of one slice must fit a SocketCAN socket's buffer: some 250
PATIENCE_S = 60.0  # of real time, for what should come at once


class Node(Protocol):
    """Code of yours on the bus. Its times are seconds on the ECU's clock."""

    def receive(self, message: Message) -> None:
        """A frame has come off the bus, at `message.timestamp`."""

    def advance(self, time_s: float) -> None:
        """All frames up to this time have been received."""


class Ecu:
    def __init__(self, *options: str, program: str = PROGRAM, bus: str = BUS) -> None:
        """Starts `fanecu run` with these options. Its timeline goes to standard output."""
        self.slice_s = SLICE_S
        self.state: dict[str, Any] = {}
        self._buses: list[BusABC] = []
        self._nodes: list[tuple[Node, BusABC]] = []
        command = [program, "run", bus, "--stepped", "--http", "0", *options]
        self._process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        assert self._process.stderr is not None
        said = ""
        while not (ready := re.search(r"^ready on (\S+)$", said, re.MULTILINE)):
            if not (line := self._process.stderr.readline()):
                self._process.communicate()
                raise RuntimeError(f"fanecu did not start:\n{said}")
            said += line
        self.bus_name = ready[1]
        self._http_address = re.findall(r"http://([^/\s]+)", said)[0]
        self._warnings = threading.Thread(target=_pass_on, args=(self._process.stderr,))
        self._warnings.start()
        self.play("")

    def __enter__(self) -> "Ecu":
        return self

    def __exit__(self, *failure: object) -> None:
        for bus in self._buses:
            bus.shutdown()
        self._process.terminate()
        self._process.wait(PATIENCE_S)
        self._warnings.join()

    def open_bus(self) -> BusABC:
        """A python-can bus of its own. The ECU takes in what you send before its time moves."""
        protocol, _, address = self.bus_name.partition(":")
        host, _, port = address.rpartition(":")
        bus: BusABC
        if protocol == "socketcand":
            bus = SocketCanDaemonBus("can0", host or "127.0.0.1", int(port))  # type: ignore
        else:
            bus = SocketcanBus(self.bus_name)
        self._buses.append(bus)
        return bus

    def attach(self, node: Node, bus: Optional[BusABC] = None) -> None:
        """From now on, each step ends only when the node has read its frames from the bus."""
        self._nodes.append((node, self.open_bus() if bus is None else bus))

    def set(self, **inputs: Union[float, str]) -> None:
        """Sends each on its cycle: CoolantTemp=110, VehicleSpeed="55 mph", Ignition="off"."""
        self.play("set " + " and ".join(f"{name} = {value}" for name, value in inputs.items()))

    def stop(self, *inputs: str) -> None:
        self.play("stop " + " and ".join(inputs))

    def wait(self, seconds: float) -> None:
        """In the ECU's time, a slice at a time, so that your nodes keep up."""
        left_us, slice_us = round(seconds * 1e6), round(self.slice_s * 1e6)
        for done_us in range(0, left_us, slice_us):
            self.play(f"wait {min(slice_us, left_us - done_us) / 1e6:.6f} s")

    def fault(self, part: str, fault: str) -> None:
        """A part, a message or "ECU", as in --fault."""
        self.play(f'fault "{part}" = {fault}')

    def repair(self, part: str) -> None:
        self.play(f'repair "{part}"')

    def clear_codes(self) -> None:
        self.play("clear codes")

    @property
    def time_s(self) -> float:
        return float(self.state["time"])

    @property
    def outputs(self) -> dict[str, int]:
        return dict(self.state["outputs"])

    @property
    def active_codes(self) -> list[str]:
        return list(self.state["active_dtcs"])

    @property
    def stored_codes(self) -> list[str]:
        return list(self.state["stored_dtcs"])

    def play(self, steps: str) -> None:
        """Any lines of a scenario, in one slice. A bad one is a ValueError, and a failed
        expectation an AssertionError."""
        with closing(HTTPConnection(self._http_address, timeout=PATIENCE_S)) as http:
            http.request("POST", "/api/steps", json.dumps({"steps": steps}).encode(),
                         {"Content-Type": "application/json"})
            answer = json.load(http.getresponse())
        if "error" in answer:
            raise ValueError(f"{steps!r}: {answer['error']}")
        before_s, self.state = self.state.get("time", 0.0), answer["state"]
        for node, bus in self._nodes:
            _deliver(answer["frames"], before_s, bus, node)
            node.advance(self.time_s)
        if answer["failure"] is not None:
            raise AssertionError(f"{steps!r}: {answer['failure']}")


def _deliver(sent: list[dict[str, Any]], time_s: float, bus: BusABC, node: Node) -> None:
    """Reads the bus up to the last frame that fanecu has `sent`, which tells each one's time."""
    for frame in sent:
        data, arrived = bytes.fromhex(frame["data"]), False
        while not arrived:
            message = bus.recv(PATIENCE_S)
            if message is None:
                raise TimeoutError(f"{frame} never arrived; on SocketCAN, lower Ecu.slice_s")
            arrived = message.arbitration_id == frame["id"] and message.data == data
            if arrived:
                time_s = frame["time"]
                message.is_extended_id = frame["extended"]  # python-can 4.1 sets it always
            message.timestamp = time_s
            node.receive(message)


def _pass_on(warnings: IO[str]) -> None:
    with warnings:
        sys.stderr.writelines(warnings)
