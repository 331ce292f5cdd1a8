"""The node's own cycle, while a crowd of TCP clients sends all that it can."""
import multiprocessing
import resource
import time
from contextlib import suppress

from crowd import crowd, join
from measure import Figure
from running import Running

LOAD_S = 4
# Each protocol's shortest frame, a coolant frame for the node, and the start of FanCommand.
WORDS = {"tcp": (b"t1230\r", b"t6E020640\r", b"t6C08"),
         "socketcand": (b"<send 1 0>", b"<send 6E0 2 6 40>", b"frame 6C0 ")}


def flood(bus, count, frames):
    with crowd(bus, count) as clients:
        for client in clients:
            client.setblocking(False)
        unsent = dict.fromkeys(clients, b"")
        end = time.monotonic() + LOAD_S
        while time.monotonic() < end:
            for client in clients:
                with suppress(OSError):  # full, or refused
                    block = unsent[client] or frames
                    unsent[client] = block[client.send(block):]
                    client.recv(1 << 20)


def longest_gap_s(protocol, count):
    """As one more client sees it."""
    other, coolant, command = WORDS[protocol]
    with Running("run", f"{protocol}:0") as node, join(node.bus) as watcher:
        flooder = multiprocessing.Process(target=flood,
                                          args=(node.bus, count, (other * 9 + coolant) * 200))
        times, tail = [time.monotonic()], b""
        flooder.start()
        while flooder.is_alive():
            text = tail + watcher.recv(1 << 20)
            tail = text[1 - len(command):]
            if command in text:
                times.append(time.monotonic())
        times.append(time.monotonic())
        assert flooder.exitcode == 0
    return max(later - earlier for earlier, later in zip(times, times[1:]))


def run(scratch):
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    for protocol in WORDS:
        for count in (1, 10, 99, 1000):
            yield Figure(f"{protocol}: longest gap in FanCommand, {count} flooding",
                         1000 * longest_gap_s(protocol, count), "ms", at_most=300)
