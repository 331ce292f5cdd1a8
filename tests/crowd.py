"""Many clients of one node's TCP bus, on loopback."""
import socket
from contextlib import ExitStack, contextmanager

OPENING = {"tcp": b"O\r", "socketcand": b"< open can0 >< rawmode >< echo >"}


def join(bus):
    """A client that has asked for frames. `bus` is from the ready line."""
    client = socket.create_connection(("127.0.0.1", int(bus.rpartition(":")[2])), timeout=60)
    client.sendall(OPENING[bus.partition(":")[0]])
    return client


@contextmanager
def crowd(bus, count):
    with ExitStack() as stack:
        yield [stack.enter_context(join(bus)) for _ in range(count)]
