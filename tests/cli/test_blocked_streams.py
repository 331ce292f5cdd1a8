"""A standard stream that nobody reads, as after Ctrl-S or in a pager, never holds up the node."""
import fcntl
import os
import socket

import pytest
from harness import FANECU
from running import FAN_HIGH, FAN_OFF, HOT, PATIENCE_S, Process, SlcanClient, wait_until


@pytest.fixture
def full_pipe():
    """Both ends of a pipe that takes no more."""
    reader, writer = os.pipe()
    os.write(writer, b"\n" * fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096))
    yield reader, writer
    os.close(reader)
    os.close(writer)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def connect(port):
    socket.setdefaulttimeout(PATIENCE_S)  # a frozen node never answers
    try:
        return SlcanClient(port)
    except ConnectionRefusedError:
        return None
    finally:
        socket.setdefaulttimeout(None)


def test_the_failsafe_acts_and_sigterm_ends_the_node_with_both_streams_blocked(full_pipe):
    port = free_port()
    with Process(FANECU, "run", f"tcp:{port}", stdout=full_pipe[1], stderr=full_pipe[1]) as node:
        with wait_until(lambda: connect(port)) as client:
            client.send(FAN_OFF)  # one of the node's own IDs, which draws a warning
            client.wait_for(FAN_HIGH)
        node.stop()


def test_what_was_held_back_comes_in_order_once_it_is_read(full_pipe):
    with Process(FANECU, "run", "-", stderr=full_pipe[1]) as node:
        node.send("nonsense", f"(0.0) can0 {HOT}")
        node.out.wait_for(FAN_HIGH)
        with open(full_pipe[0], closefd=False) as stream:
            lines = (line for line in stream if line.strip())
            assert next(lines) == "ready on -\n"
            assert any(line.startswith("fanecu:") for line in lines)
        node.stop()


def test_sigterm_ends_a_demo_that_waits_for_its_reader(full_pipe):
    with Process(FANECU, "demo", "--speed", "100000", "--loop", "--json",
                 stdout=full_pipe[1]) as demo:
        wait_until(lambda: demo.status_count("voluntary_ctxt_switches") > 300)
        demo.stop()
        assert "standard output was not being read" in demo.err.text
