"""fanecu run on a real vcan."""
import os
import re
import signal
import socket
import subprocess
import sys
import threading
import tty

import pytest

from harness import ROOT, fanecu
from kernel_can import CanClient, ip
from live_checks import check_a_stall_of_5_s
from running import (AC_OFF, COOL, DIAGNOSTICS, FAN_HIGH, HOT, RELAYS, STANDING, Feeder, Process,
                     Running, wait_until)


def suggested_command(error):
    return re.search(r"^  (sudo .*)", error, re.MULTILINE)[1].replace("sudo ", "")


def test_a_missing_and_a_down_interface_each_come_with_the_command_that_fixes_it():
    missing = fanecu("run", "vcan7", status=3).stderr
    assert "no such interface: vcan7; did you mean vcan0?" in missing
    subprocess.run(suggested_command(missing), shell=True, check=True)
    ip("link set vcan7 down")
    down = fanecu("run", "vcan7", status=3).stderr
    assert "vcan7 is down" in down
    subprocess.run(suggested_command(down), shell=True, check=True)
    with Running("run", "vcan7") as node:
        assert node.bus == "vcan7"
    ip("link delete vcan7")
    assert "not a CAN interface" in fanecu("run", "lo", status=3).stderr


def test_setup_vcan_makes_an_interface_once_and_leaves_other_kinds_alone():
    for _ in range(2):
        subprocess.run([ROOT / "scripts/setup-vcan", "vcan8"], check=True)
    with Running("run", "vcan8"):
        pass
    ip("link delete vcan8")
    assert subprocess.run([ROOT / "scripts/setup-vcan", "lo"]).returncode == 2


def test_a_stall_of_5_s_on_vcan_sets_no_dtc_and_sends_no_burst(tmp_path):
    recording = tmp_path / "run.log"
    with CanClient() as car, Running("run", "vcan0", "--record", recording) as node:
        check_a_stall_of_5_s(node, car, car.send, car.send, recording)


def test_frames_that_waited_through_a_stall_keep_the_kernels_times(tmp_path):
    recording = tmp_path / "run.log"
    with CanClient() as witness, CanClient() as car, \
            Running("run", "vcan0", "--record", recording) as node:
        witness.wait_for(RELAYS)
        node.process.send_signal(signal.SIGSTOP)
        with Feeder(car.send, COOL):
            wait_until(lambda: witness.lines.count(COOL) >= 2)
        car.send(HOT)
        with Feeder(car.send, "123#"):
            wait_until(lambda: witness.lines.count("123#") >= 5)
        node.process.send_signal(signal.SIGCONT)
        witness.wait_for(FAN_HIGH)
    recorded_s = float(re.search(rf"\((.*)\) vcan0 {HOT}", recording.read_text())[1])
    assert recorded_s == pytest.approx(witness.times[witness.lines.index(HOT)], abs=0.05)


@pytest.mark.heavy
def test_a_stall_that_overflows_the_receive_buffer_is_counted_and_sets_no_dtc(tmp_path):
    recording = tmp_path / "run.log"
    with Running("run", "vcan0", "--record", recording, "--profile", "truck-7.4l") as node:
        node.process.send_signal(signal.SIGSTOP)
        subprocess.run("cangen vcan0 -g 0 -I 6E0 -L 2 -D 0578 -n 9000".split(), check=True)
        subprocess.run("cangen vcan0 -g 100 -I 6E0 -L 2 -D 0578 -n 40".split(), check=True)
        node.process.send_signal(signal.SIGCONT)
        node.err.wait_for("overflow")
    lost = int(node.err.wait_for(r"lost on receiving: (\d+)")[1])
    assert lost + recording.read_text().count(COOL) == 9040
    assert "U0100" not in node.out.text


def test_the_kernel_keeps_other_traffic_away():
    with Running("run", "vcan0") as node:
        node.process.send_signal(signal.SIGSTOP)
        # Enough to overflow its buffer, had they been let in.
        for identifier in ("123", "000006E0 -e"):
            subprocess.run(f"cangen vcan0 -g 0 -n 7000 -I {identifier}".split(), check=True)
        with CanClient() as car:
            car.send(HOT, AC_OFF, STANDING)
            node.process.send_signal(signal.SIGCONT)
            node.out.wait_for("coolant")
    assert node.warnings() == []


def test_an_input_may_come_in_a_can_fd_frame():
    with CanClient() as car, Running("run", "vcan0", "--no-timeouts"):
        car.send(HOT + "00" * 62)
        car.wait_for(FAN_HIGH)


def test_listen_only_leaves_the_bus_silent():
    with CanClient() as car, Running("run", "vcan0", "--listen-only") as node:
        car.send("7E0#023E00", HOT)
        node.out.wait_for("coolant")
    assert car.lines == []


def test_two_nodes_on_one_bus_warn_of_each_other():
    with Running("run", "vcan0") as first, Running("run", "vcan0") as second:
        for node in (first, second):
            node.err.wait_for("another node sends on 6C0")


def test_consecutive_frames_keep_their_gap_on_the_wire():
    with CanClient() as tester, Running("run", "vcan0"):
        tester.send("7DF#020902")
        tester.wait_for("7E8#10")
        tester.send("7E0#300080")  # a reserved STmin, which counts as 127 ms
        tester.wait_for("7E8#22")
    times = [at for line, at in zip(tester.lines, tester.times) if line.startswith("7E8#2")]
    assert times[1] - times[0] >= 0.127


def relay(source, sink):
    try:
        while data := os.read(source, 4096):
            os.write(sink, data)
    except OSError:
        pass  # one end has closed


def test_slcand_joins_a_tcp_bus_through_a_pty(controllers):
    port, terminal = os.openpty()
    tty.setraw(terminal)
    with Running("run", "tcp:0", "--no-timeouts") as node, \
            socket.create_connection(("127.0.0.1", node.port)) as link:
        for ends in ((port, link.fileno()), (link.fileno(), port)):
            threading.Thread(target=relay, args=ends, daemon=True).start()
        with Process("slcand", "-F", "-o", "-c", "-f", "-s6", os.ttyname(terminal), "slcan5"):
            wait_until(lambda: os.path.exists("/sys/class/net/slcan5"))
            ip("link set slcan5 up")
            with CanClient("slcan5") as car:
                car.send(HOT)
                car.wait_for(FAN_HIGH)
                car.wait_for(DIAGNOSTICS)
        os.close(terminal)
        assert node.warnings() == []


@pytest.mark.heavy
def test_the_pytest_example_passes_on_vcan():
    subprocess.run([sys.executable, "-B", "-m", "pytest", "-q", ROOT / "examples/pytest"],
                   env={**os.environ, "FANECU_BUS": "vcan0"}, check=True)
