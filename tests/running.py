"""A fanecu that keeps running while a test talks to it, and the frames to talk with."""
import os
import re
import signal
import socket
import subprocess
import threading
import time
from pathlib import Path

from harness import FANECU

PATIENCE_S = 60

# From dbc/fanecu.dbc. Coolant is in tenths of a degree above -50 degC.
COOL, HOT, AC_OFF, STANDING = "6E0#0578", "6E0#0640", "6E1#00", "6E2#0000"
RELAYS, DIAGNOSTICS = "6C0#", "6C1#"
FAN_OFF, FAN_HIGH = "6C0#00", "6C0#02"


def wait_until(condition, what="the condition"):
    """Returns the condition's first true value. `what` may be a function, asked on failure."""
    limit = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < limit, f"gave up on {what() if callable(what) else what}"
        time.sleep(0.01)
    return value


class Lines:
    """Collects a stream's lines in the background."""

    def __init__(self, stream):
        self.lines = []
        self._reader = threading.Thread(target=self._read, args=(stream or (),), daemon=True)
        self._reader.start()

    def _read(self, stream):
        for line in stream:
            self.lines.append(line.rstrip("\n"))

    @property
    def text(self):
        return "\n".join(self.lines)

    def wait_for(self, pattern, start=0):
        """Returns the first match of a regular expression, from line `start` on."""
        def search():
            ended = not self._reader.is_alive()
            matches = (re.search(pattern, line) for line in self.lines[start:])
            match = next(filter(None, matches), None)
            assert match or not ended, f"it ended without {pattern!r}:\n{self.text[-3000:]}"
            return match
        return wait_until(search, lambda: f"{pattern!r} in:\n{self.text[-3000:]}")

    def join(self):
        self._reader.join(PATIENCE_S)


class Process:
    """Any program, with its lines in .out and .err. Leaving the `with` block kills it."""

    def __init__(self, *command, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.process = subprocess.Popen(list(map(str, command)), text=True, errors="replace",
                                        **{**pipes, **options})
        self.out, self.err = Lines(self.process.stdout), Lines(self.process.stderr)

    def send(self, *lines):
        self.process.stdin.write("".join(line + "\n" for line in lines))
        self.process.stdin.flush()

    def wait(self, status=0):
        self.process.wait(PATIENCE_S)
        self.out.join()
        self.err.join()
        assert status is None or self.process.returncode == status, self.err.text

    def stop(self, number=signal.SIGTERM, status=0):
        self.process.send_signal(number)
        self.wait(status)

    def status_count(self, field):
        """A number from /proc/PID/status, such as VmHWM in kB or voluntary_ctxt_switches."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(rf"^{field}:\s*(\d+)", status, re.MULTILINE)[1])

    def cpu_s(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.stop(signal.SIGKILL, status=None)


class Running(Process):
    """`with Running("run", "tcp:0") as node:` starts fanecu and waits for its ready line.
    Leaving the block stops it with SIGTERM, and checks that it ended cleanly."""

    def __init__(self, *arguments, **options):
        super().__init__(FANECU, *arguments, **options)
        try:
            self.bus = self.err.wait_for(r"^ready on (\S+)$")[1]
        except AssertionError:
            super().__exit__()
            raise

    @property
    def port(self):
        return int(self.bus.rpartition(":")[2])

    def warnings(self):
        return [line for line in self.err.lines if line.startswith("fanecu:")]

    def __exit__(self, failure, *rest):
        try:
            if failure is None and self.process.returncode is None:
                self.stop()
        finally:
            super().__exit__()


def to_slcan(*frames):
    parts = (frame.split("#") for frame in frames)
    return "".join(f"{'T' if len(identifier) > 3 else 't'}{identifier}{len(data) // 2}{data}\r"
                   for identifier, data in parts).encode()


def from_slcan(line):
    digits = 8 if line[0] == "T" else 3
    return f"{line[1:1 + digits]}#{line[2 + digits:].rstrip()}"


class SlcanClient(Lines):
    """An open client of a tcp: bus. It sends, and collects in .lines, frames like "6E0#0640"."""

    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket.sendall(b"O\r")
        assert self.socket.recv(1) == b"\r"
        super().__init__(self._frames())

    def _frames(self):
        try:
            yield from map(from_slcan, self.socket.makefile(newline="\r"))
        except ConnectionError:
            return

    def send(self, *frames):
        self.socket.sendall(to_slcan(*frames))

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        try:
            self.socket.shutdown(socket.SHUT_RDWR)
        except OSError:
            pass  # the node went first
        self.socket.close()


class Feeder:
    """Inside a `with` block, calls send(*frames) ten times a second. .frames may be changed."""

    def __init__(self, send, *frames):
        self.frames = frames
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._feed, args=(send,), daemon=True)

    def _feed(self, send):
        send(*self.frames)
        while not self._done.wait(0.1):
            send(*self.frames)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *failure):
        self._done.set()
        self._thread.join()
