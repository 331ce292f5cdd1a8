"""Two adapters that can be made to misbehave. Each has .name, its interface, and .peer, another
node on its bus. Neither emulation knows acknowledgements, so jam() holds frames in the transmit
queue, which is what a missing acknowledgement does."""
import os
import select
import subprocess
import threading
import time
import tty
from pathlib import Path

from harness import ROOT
from kernel_can import CanClient, ip
from running import Lines, from_slcan, to_slcan, wait_until


def run(*command):
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)


def exists(name):
    return Path("/sys/class/net", name).exists()


class Controller:
    """An emulated SJA1000 behind the real kvaser_pci driver."""
    name = "can0"

    def __init__(self):
        self.peer = CanClient("can1")
        self._slot = Path("/sys/class/net/can0/device").resolve().name

    def jam(self):
        run("tc", "qdisc", "add", "dev", self.name, "root", "plug")

    def unjam(self):
        run("tc", "qdisc", "change", "dev", self.name, "root", "plug", "release_indefinite")

    def unplug(self):
        Path("/sys/bus/pci/drivers/kvaser_pci/unbind").write_text(self._slot)

    def plug(self):
        Path("/sys/bus/pci/drivers/kvaser_pci/bind").write_text(self._slot)
        run(ROOT / "scripts/setup-adapter", self.name)

    def close(self):
        self.peer.__exit__()
        subprocess.run(["tc", "qdisc", "del", "dev", self.name, "root"], capture_output=True)


class SerialAdapter(Lines):
    """The kernel's slcan driver on a pty, whose other end plays the adapter and the peer."""
    name = "slcan0"

    def __init__(self):
        self.peer = self
        self.commands = []
        self._port = None
        self._port_lock = threading.Lock()
        self._reading = True
        self._open = True
        super().__init__(self._frames())
        self.plug()

    def _read_port(self):
        with self._port_lock:
            port = self._port if self._reading else None
            if port is not None and select.select([port], [], [], 0.1)[0]:
                return os.read(port, 4096)
        time.sleep(0.01)
        return b""

    def _frames(self):
        rest = ""
        while self._open:
            *lines, rest = (rest + self._read_port().decode()).split("\r")
            self.commands += [line for line in lines if not line.startswith("t")]
            yield from (from_slcan(line) for line in lines if line.startswith("t"))

    def send(self, *frames):
        os.write(self._port, to_slcan(*frames))

    def go_bus_off(self):
        """The adapter's report of its state: bus-off, with both error counters at 256."""
        os.write(self._port, b"sb256256\r")
        wait_until(lambda: "NO-CARRIER" in subprocess.getoutput(f"ip link show {self.name}"))

    def jam(self):
        """The driver sends its next frame only when the last one has been read."""
        self._reading = False

    def unjam(self):
        self._reading = True

    def unplug(self):
        port, self._port = self._port, None
        with self._port_lock:
            os.close(port)
        os.close(self._tty)
        wait_until(lambda: not exists(self.name))

    def plug(self):
        port, self._tty = os.openpty()
        tty.setraw(self._tty)
        self._port = port
        run(ROOT / "scripts/setup-adapter", os.ttyname(self._tty), 500000, self.name)

    def close(self):
        self._open = False
        self.join()
        ip(f"link set {self.name} down")
        self.unplug()
