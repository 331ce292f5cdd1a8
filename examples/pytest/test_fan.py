"""Tests of the 7.4L L29 fan, to start your own from. `fanecu show fanecu.dbc` has the layouts."""
import time
from collections.abc import Callable

import pytest
from can.bus import BusABC
from can.message import Message

COOLANT, FAN_COMMAND, OBD_REQUEST, OBD_REPLY = 0x6E0, 0x6C0, 0x7DF, 0x7E8


def send(bus: BusABC, identifier: int, data: bytes) -> None:
    bus.send(Message(arbitration_id=identifier, is_extended_id=False, data=data))


def send_coolant(bus: BusABC, degc: float) -> None:
    send(bus, COOLANT, round((degc + 50) * 10).to_bytes(2, "big"))


def expect(bus: BusABC, identifier: int, wanted: Callable[[bytes], bool] = lambda data: True,
           within_s: float = 30) -> bytes:
    """Waits for a frame, and returns its data."""
    limit = time.monotonic() + within_s
    while (left_s := limit - time.monotonic()) > 0:
        frame = bus.recv(left_s)
        if frame is not None and frame.arbitration_id == identifier and wanted(bytes(frame.data)):
            return bytes(frame.data)
    raise AssertionError(f"no such frame {identifier:X} within {within_s} s")


def fan_level(data: bytes) -> int:
    return data[0] & 3


def test_the_fan_runs_above_107_degc(bus: BusABC) -> None:
    send_coolant(bus, 107.1)
    command = expect(bus, FAN_COMMAND, lambda data: fan_level(data) == 2)
    assert command[2] == 100  # Fan1Speed, in percent


def test_the_fan_stays_off_at_107_degc(bus: BusABC) -> None:
    """The last test left a fan that must run for 50 s. This one has a node of its own."""
    send_coolant(bus, 107)
    send(bus, OBD_REQUEST, bytes.fromhex("020105"))
    assert expect(bus, OBD_REPLY)[:4] == bytes([3, 0x41, 0x05, 107 + 40])
    assert fan_level(expect(bus, FAN_COMMAND)) == 0


@pytest.mark.parametrize("options", [["--fault", "Fan1=open"]])
def test_a_failed_motor_is_commanded_but_stands_still(bus: BusABC) -> None:
    send_coolant(bus, 110)
    assert expect(bus, FAN_COMMAND, lambda data: fan_level(data) == 2)[2] == 0


@pytest.mark.parametrize("options", [["--profile", "l29"]])
def test_a_silent_coolant_sensor_gives_full_fan_and_u0100(bus: BusABC) -> None:
    expect(bus, FAN_COMMAND, lambda data: fan_level(data) == 2)
    send(bus, OBD_REQUEST, bytes.fromhex("0103"))
    assert expect(bus, OBD_REPLY)[:5] == bytes.fromhex("044301C100")
