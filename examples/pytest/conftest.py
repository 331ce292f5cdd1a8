"""Gives each test a fresh fanecu, and a python-can bus that reaches it.

    pytest                     on a TCP bus: no kernel CAN, no root
    FANECU_BUS=vcan0 pytest    on SocketCAN

FANECU names the program if it is not on PATH. It needs pytest, python-can and pyserial.
"""
import os
import subprocess
from collections.abc import Iterator

import pytest
from can.bus import BusABC
from can.interfaces.slcan import slcanBus
from can.interfaces.socketcan.socketcan import SocketcanBus


@pytest.fixture
def options() -> list[str]:
    """For `fanecu run`. A test changes them with @pytest.mark.parametrize("options", [[...]])."""
    return ["--profile", "l29", "--no-timeouts"]


@pytest.fixture
def bus_name(options: list[str]) -> Iterator[str]:
    """Starts the node and waits until it listens. Its timeline shows when a test fails."""
    command = [os.environ.get("FANECU", "fanecu"), "run", os.environ.get("FANECU_BUS", "tcp:0")]
    with subprocess.Popen(command + options, stderr=subprocess.PIPE, text=True) as node:
        assert node.stderr is not None
        try:
            said = ""
            for line in node.stderr:
                if line.startswith("ready on "):
                    break
                said += line
            else:
                pytest.fail(f"fanecu did not start:\n{said}", pytrace=False)
            yield line.split()[-1]
        finally:
            node.terminate()
            print(node.stderr.read(), end="")


@pytest.fixture
def bus(bus_name: str) -> Iterator[BusABC]:
    opened: BusABC
    if bus_name.startswith("tcp:"):
        port = bus_name.rpartition(":")[2]
        opened = slcanBus(f"socket://127.0.0.1:{port}", sleep_after_open=0)
    else:
        opened = SocketcanBus(bus_name)
    with opened:
        yield opened
