"""A node to test: a relay box that obeys FanCommand, and distrusts it. Put your own in its place.

`fanecu show fanecu.dbc` has the layout."""
from typing import Optional

from can.message import Message

FAN_COMMAND = 0x6C0
TIMEOUT_S = 0.5


def crc8_j1850(data: bytes) -> int:
    crc = 0xFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = (crc << 1 ^ 0x11D) if crc & 0x80 else crc << 1
    return crc ^ 0xFF


class RelayBox:
    def __init__(self) -> None:
        self.noticed: set[str] = set()
        self.in_failsafe = False
        self._commanded = False
        self._counter: Optional[int] = None
        self._trusted_s = 0.0

    @property
    def fan_runs(self) -> bool:
        """With no command to trust, it cools."""
        return self._commanded or self.in_failsafe

    def receive(self, message: Message) -> None:
        self.advance(message.timestamp)
        if message.arbitration_id != FAN_COMMAND or message.is_extended_id:
            return
        data = bytes(message.data)
        if len(data) != 8:
            self.noticed.add("short frame")
        elif data[7] != crc8_j1850(data[:7]):
            self.noticed.add("bad checksum")
        elif data[6] & 0x0F == self._counter:
            self.noticed.add("stuck counter")
        else:
            self._obey(data, message.timestamp)

    def advance(self, time_s: float) -> None:
        if time_s - self._trusted_s > TIMEOUT_S:
            self.noticed.add("timeout")
            self.in_failsafe = True

    def _obey(self, data: bytes, time_s: float) -> None:
        counter = data[6] & 0x0F
        # A reboot hides if the counter was about to wrap anyway.
        if counter == 0 and self._counter not in (None, 15):
            self.noticed.add("reboot")
        self._counter = counter
        self._commanded = bool(data[1] & 1)
        self._trusted_s = time_s
        self.in_failsafe = False
