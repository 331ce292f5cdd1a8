"""The kernel's CAN stack, for tests that run inside scripts/can-guest. vcan0 is always up."""
import socket
import struct
import subprocess

from running import Lines

CLASSIC_BYTES, FD_BYTES = 16, 72
SO_TIMESTAMP = 29


def ip(*commands):
    subprocess.run(["ip", "-batch", "-"], input="\n".join(commands), text=True, check=True)


class CanClient(Lines):
    """Another node. It sends, and collects in .lines, frames like "6E0#0640". .times holds the
    kernel's stamp for each line."""

    def __init__(self, interface="vcan0"):
        self.socket = socket.socket(socket.PF_CAN, socket.SOCK_RAW, socket.CAN_RAW)
        self.socket.setsockopt(socket.SOL_CAN_RAW, socket.CAN_RAW_FD_FRAMES, 1)
        self.socket.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMP, 1)
        self.socket.settimeout(0.1)
        self.socket.bind((interface,))
        self.times = []
        self._open = True
        super().__init__(self._frames())

    def _frames(self):
        while self._open:
            try:
                raw, [(_, _, stamp)], _, _ = self.socket.recvmsg(FD_BYTES, 64)
            except OSError:  # nothing came, or the interface is away
                continue
            seconds, microseconds = struct.unpack("@ll", stamp)
            self.times.append(seconds + microseconds / 1e6)
            identifier, length = struct.unpack_from("=IB", raw)
            digits = 8 if identifier & socket.CAN_EFF_FLAG else 3
            data = raw[8:8 + length].hex().upper()
            yield f"{identifier & socket.CAN_EFF_MASK:0{digits}X}#{data}"

    def send(self, *frames):
        for name, text in (frame.split("#") for frame in frames):
            identifier, data = int(name, 16), bytes.fromhex(text)
            if len(name) > 3 and not identifier & socket.CAN_ERR_FLAG:
                identifier |= socket.CAN_EFF_FLAG
            raw = struct.pack("=IB3x", identifier, len(data)) + data
            self.socket.send(raw.ljust(CLASSIC_BYTES if len(data) <= 8 else FD_BYTES, b"\0"))

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self._open = False
        self.join()
        self.socket.close()
