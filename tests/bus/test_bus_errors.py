"""Bus errors and lost adapters, and the recovery from each."""
import os
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

from adapters import Controller, SerialAdapter, run
from harness import FANECU, fanecu
from kernel_can import CanClient, ip
from running import COOL, FAN_HIGH, FAN_OFF, HOT, RELAYS, Feeder, Running, wait_until

VIN = "1M8GDM9AXKP042788"
VIN_REPLY = ["7E8#1014490201314D38", "7E8#2147444D3941584B", "7E8#2250303432373838"]
FAILSAFE = "6C0#02016400..01"


@pytest.fixture(params=[Controller, pytest.param(SerialAdapter, marks=pytest.mark.heavy)])
def adapter(request, controllers):
    with closing(request.param()) as each:
        yield each


def relay_frames(peer, start):
    return [line for line in peer.lines[start:] if line.startswith(RELAYS)]


def assert_near_idle_for(node, seconds):
    cpu_s, wakes = node.cpu_s(), node.status_count("voluntary_ctxt_switches")
    started = time.monotonic()
    time.sleep(seconds)
    cpu_s, wakes = node.cpu_s() - cpu_s, node.status_count("voluntary_ctxt_switches") - wakes
    elapsed_s = time.monotonic() - started
    # Ten frames, ten retries and ten looks for the interface a second, on an emulated processor.
    assert wakes < 50 * elapsed_s and cpu_s < 0.2 * elapsed_s


def assert_one_message_and_the_all_clear(node, *words):
    node.err.wait_for("works again")
    message, _ = node.warnings()
    assert all(word in message for word in words), message


def test_with_nobody_acknowledging_it_idles_and_the_failsafe_still_comes(adapter):
    with Running("run", adapter.name) as node:
        adapter.peer.wait_for(RELAYS)
        adapter.jam()
        node.err.wait_for("not getting out")
        assert_near_idle_for(node, 10)
        node.out.wait_for("U0100")
        start = len(adapter.peer.lines)
        adapter.unjam()
        adapter.peer.wait_for(FAILSAFE, start)
        assert_one_message_and_the_all_clear(node, "acknowledges", "termination")
        adapter.peer.wait_for(RELAYS, len(adapter.peer.lines))
    # The kernel cannot give back the frame that got stuck, nor the one in the driver's hands.
    frames = relay_frames(adapter.peer, start)
    assert sum(frame.startswith(FAN_OFF) for frame in frames) <= 3
    assert len(frames) < 60  # a backlog would be over a hundred


def test_a_full_transmit_queue_is_told_once_and_leaves_no_backlog(adapter):
    with Running("run", adapter.name, "--no-timeouts") as node:
        adapter.peer.wait_for(FAN_OFF)
        run("tc", "qdisc", "add", "dev", adapter.name, "root", "pfifo", "limit", "0")
        node.err.wait_for("not getting out")
        adapter.peer.send(HOT)
        node.out.wait_for("coolant")
        assert_near_idle_for(node, 1.2)
        start = len(adapter.peer.lines)
        run("tc", "qdisc", "del", "dev", adapter.name, "root")
        assert_one_message_and_the_all_clear(node, "txqueuelen")
    assert relay_frames(adapter.peer, start)[0].startswith(FAN_HIGH)


def test_enobufs_then_eagain_in_the_middle_of_a_vin_reply_keeps_its_order():
    environment = {
        **os.environ,
        "LD_PRELOAD": str(Path(FANECU).parent / "tests" / "librefuse_sends.so"),
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"}
    with CanClient() as tester, \
            Running("run", "vcan0", "--set", f"vin={VIN}", env=environment) as node:
        tester.send("7DF#0209020000000000")
        tester.wait_for("7E8#10")
        tester.send("7E0#300000")
        tester.wait_for("7E8#22")
    replies = [(line, at) for line, at in zip(tester.lines, tester.times) if line.startswith("7E8")]
    assert [line for line, _ in replies] == VIN_REPLY
    assert replies[1][1] - replies[0][1] > 0.06  # six retries on a timer: 1 + 2 + ... + 32 ms
    assert len(node.warnings()) == 1 and "txqueuelen" in node.warnings()[0]


def test_after_the_link_was_down_for_3_s_only_the_present_state_is_sent(adapter):
    with Running("run", adapter.name) as node:
        adapter.peer.wait_for(FAN_OFF)
        ip(f"link set {adapter.name} down")
        node.err.wait_for("went down")
        assert_near_idle_for(node, 3)
        node.out.wait_for("U0100")
        start = len(adapter.peer.lines)
        ip(f"link set {adapter.name} up")
        assert_one_message_and_the_all_clear(node, f"ip link set {adapter.name} up")
        adapter.peer.send("7DF#0103")
        adapter.peer.wait_for("7E8#044301C100")
    frames = relay_frames(adapter.peer, start)
    assert frames[0].startswith(FAN_HIGH) and len(frames) < 30


@pytest.mark.parametrize("options", [
    pytest.param((), id="sending"),
    pytest.param(("--listen-only",), id="listening", marks=pytest.mark.heavy)])
def test_an_adapter_is_found_again_by_its_name(adapter, options):
    with Running("run", adapter.name, "--no-timeouts", *options) as node:
        adapter.unplug()
        node.err.wait_for("is gone")
        adapter.plug()
        with Feeder(adapter.peer.send, COOL):
            node.err.wait_for("works again")
        adapter.peer.send(HOT)
        node.out.wait_for("coolant")
        if not options:
            adapter.peer.wait_for(FAN_HIGH)
    assert sum("is gone" in line for line in node.warnings()) == 1


@pytest.mark.heavy
def test_an_adapter_that_comes_back_to_a_dead_bus_is_no_longer_called_gone(controllers):
    with closing(SerialAdapter()) as adapter, Running("run", adapter.name) as node:
        adapter.unplug()
        node.err.wait_for("is gone")
        adapter.jam()
        adapter.plug()
        node.err.wait_for("not getting out")


@pytest.mark.parametrize("error, recovery, words", [
    pytest.param("20000040#0000000000000000", "20000100#0000000000000000", "restart-ms",
                 id="bus-off"),
    pytest.param("20000004#0020000000000000", "20000004#0040000000000000", "acknowledges",
                 id="error-passive", marks=pytest.mark.heavy)])
def test_an_injected_error_frame_gives_one_message(adapter, error, recovery, words):
    """The emulated controllers have no error counters, so these frames are sent locally."""
    with Running("run", adapter.name, "--no-timeouts") as node, CanClient(adapter.name) as local:
        local.send(error, recovery, error, error)
        node.err.wait_for(words)
        local.send(recovery)
        assert_one_message_and_the_all_clear(node, words)
        adapter.peer.send(HOT)
        adapter.peer.wait_for(FAN_HIGH)


def test_an_adapter_that_is_bus_off_at_launch_is_not_ready_until_it_is_restarted(controllers):
    with closing(SerialAdapter()) as adapter:
        adapter.go_bus_off()
        refusal = fanecu("run", adapter.name, status=3, timeout=30).stderr
        assert "bus-off" in refusal and "ready on" not in refusal
        subprocess.run(refusal.splitlines()[-1].replace("sudo ", ""), shell=True, check=True)
        with Running("run", adapter.name):
            adapter.peer.wait_for(RELAYS)


def test_setup_adapter_sets_the_bit_rate_and_restart_ms(adapter):
    if isinstance(adapter, SerialAdapter):
        wait_until(lambda: adapter.commands[:3] == ["C", "S6", "O"], lambda: adapter.commands)
        return
    adapter.unplug()
    adapter.plug()
    details = subprocess.check_output(["ip", "-details", "link", "show", "can0"], text=True)
    assert all(words in details for words in ("bitrate 500000", "restart-ms 100", ",UP,"))
