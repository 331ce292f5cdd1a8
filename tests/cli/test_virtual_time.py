"""Each kind of program keeps the bench's time. candump, as a peer, is the witness."""
import re
import shutil
import subprocess
import sys

import pytest

from harness import fanecu
from own_programs import PYTHON_TICKER, built

START_S = 1735689600  # 2025-01-01, as docs/reference/programs.md gives it
STEPS = "set CoolantTemp = 90\nwait 250 ms\nsend 200#5A\nexpect FanLevel = off for 1800 ms\n"
WITNESS = "sh -c 'exec candump -L can0 > frames.log'"


def recording(folder, command, steps=STEPS):
    (folder / "it.scenario").write_text(steps)
    result = fanecu("test", "it.scenario", "--peer", WITNESS, "--peer", command, "--watchdog",
                    "100 s", cwd=folder, status=None)
    assert result.returncode == 0, result.stdout + result.stderr
    return (folder / "frames.log").read_text()


def frames(log, identifier):
    """Their times in ms, and their data."""
    found = re.findall(rf"\((\d+)\.(\d+)\) can0 {identifier}#(\w*)", log)
    return [((int(s) - START_S) * 1000 + int(us) / 1000, data) for s, us, data in found]


def check_ticker(folder, command, answered_ms=250, late_ms=0):
    log = recording(folder, command)
    ticks = frames(log, "100")
    assert [data for _, data in ticks] == [f"{count:02X}" for count in range(1, 21)]
    for count, (time_ms, _) in enumerate(ticks, 1):
        assert 0 <= time_ms - 100 * count <= late_ms
    [(time_ms, data)] = frames(log, "201")
    assert data == "5A" and 0 <= time_ms - answered_ms <= late_ms


@pytest.mark.parametrize("way", [
    "usleep", "absolute-sleep", "timerfd", "pause", "sigwait", "sigsuspend", "signalfd",
    "child-and-pipe", "child-that-ends", "every-clock"])
def test_a_program_that_sleeps_wakes_to_the_microsecond(tmp_path, way):
    check_ticker(tmp_path, f"{built('waits.c')} {way}", answered_ms=300)


@pytest.mark.parametrize("way, late_ms", [
    ("epoll", 0), ("receive-timeout", 0), ("interrupted-read", 0), ("ppoll", 0.002),
    ("select", 0.002), ("poll", 1.002), ("polled-clock", 0.05)])
def test_a_program_that_listens_answers_at_once(tmp_path, way, late_ms):
    check_ticker(tmp_path, f"{built('waits.c')} {way}", late_ms=late_ms)


@pytest.mark.parametrize("way", [
    "condition-timeout", "semaphore-timeout", "timer-thread", "locks-and-join", "cancelled-thread",
    "c11-without-main"])
def test_threads_wait_for_each_other(tmp_path, way):
    check_ticker(tmp_path, f"{built('threads.c')} {way}")


def test_cpp(tmp_path):
    check_ticker(tmp_path, str(built("ticker.cpp")))


@pytest.mark.parametrize("way", ["libev", "glib"])
def test_event_loops(tmp_path, way):
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "glib-2.0"], text=True)
    # Both round a time-out up to a millisecond, and GLib counts the next one from there.
    check_ticker(tmp_path, f"{built('loops.c', '-lev', *flags.split())} {way}", late_ms=2)


@pytest.mark.parametrize("way, late_ms", [("notifier", 0), ("send_periodic", 0), ("asyncio", 2)])
def test_python_can(tmp_path, way, late_ms):
    check_ticker(tmp_path, f"{PYTHON_TICKER} {way}", late_ms=late_ms)


def test_cangen(tmp_path):
    sent = frames(recording(tmp_path, "cangen can0 -g 100 -I 100 -L 1 -D i"), "100")
    assert [data for _, data in sent] == [f"{count:02X}" for count in range(len(sent))]
    assert len(sent) >= 20 and all(time_ms % 100 == 0 for time_ms, _ in sent)


@pytest.mark.parametrize("way, call, answered_ms, late_ms", [
    ("poll", "poll", 250, 1.002), ("ppoll", "ppoll", 250, 0.002), ("usleep", "recv", 300, 0),
    ("receive-timeout", "recvfrom", 250, 0), ("interrupted-read", "read", 250, 0)])
def test_a_fortified_build(tmp_path, way, call, answered_ms, late_ms):
    program = built("waits.c", "-O2", "-D_FORTIFY_SOURCE=2")
    assert f"__{call}_chk".encode() in program.read_bytes()
    check_ticker(tmp_path, f"{program} {way}", answered_ms, late_ms)


@pytest.mark.parametrize("sanitizers", ["address,undefined", "thread"])
def test_a_build_with_sanitizers(tmp_path, sanitizers):
    program = built("threads.c", f"-fsanitize={sanitizers}")
    check_ticker(tmp_path, f"env TSAN_OPTIONS=halt_on_error=1 {program} locks-and-join")


@pytest.mark.parametrize("last_line", ['exec "$program" epoll', '"$program" epoll | cat'])
@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_a_wrapper_script(tmp_path, shell, last_line):
    shutil.copy(built("waits.c"), tmp_path)
    script = tmp_path / "start it"
    script.write_text(f'#!/usr/bin/env {shell}\nprogram=$(dirname "$0")/waits\n{last_line}\n')
    script.chmod(0o755)
    check_ticker(tmp_path, "'./start it'")


def test_a_script_of_cansend_and_sleep(tmp_path):
    log = recording(tmp_path, "sh -c 'while sleep 0.5; do cansend can0 100#AB; done'")
    assert frames(log, "100") == [(500, "AB"), (1000, "AB"), (1500, "AB"), (2000, "AB")]


def test_a_static_helper_with_more_output_than_a_pipe_holds(tmp_path):
    """As "ldconfig -p" is, which Python runs to find a library."""
    helper = f"{built('troubles.c', '-static')} count"
    check_ticker(tmp_path, f"sh -c 'test $({helper} | wc -l) = 30000 && {built('waits.c')} epoll'")


def run_to_its_end(folder, command, status):
    """That fails the scenario: with 1, or with 2 if the program has opened no CAN socket."""
    (folder / "it.scenario").write_text("set CoolantTemp = 90\nexpect FanLevel = off for 10 s\n")
    return fanecu("test", folder / "it.scenario", "--peer", command, status=status)


def test_sockets_behave_as_the_kernels(tmp_path):
    """tests/bus runs the same checks on vcan."""
    result = run_to_its_end(tmp_path, f"{built('sockets.c')} any-name", status=1)
    assert "sockets: all hold" in result.stdout


@pytest.mark.parametrize("topic", [
    "timers", "signals", "locks", "c11-threads", "children", "other-sockets", "descriptors",
    "raw-calls"])
def test_the_other_calls_behave_as_libcs(tmp_path, topic):
    command = f"{built('calls.c')} {topic}"
    assert subprocess.check_output(command.split(), text=True) == "all hold\n"
    assert "calls: all hold" in run_to_its_end(tmp_path, command, status=2).stderr
    # A child of system() has the library loaded, but is off the bench.
    assert "0.000 s  awk: all hold" in run_to_its_end(
        tmp_path, f"""awk 'BEGIN {{ system("{command}") }}'""", status=2).stderr


def test_three_threads_give_one_recording_on_a_busy_machine(tmp_path):
    command = f"{built('threads.c')} competing"
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            logs = {recording(tmp_path, command) for _ in range(50)}
        finally:
            busy.kill()
    [log] = logs
    assert [len(frames(log, each)) for each in ("301", "302")] == [205, 205]
    assert len(frames(log, "300")) >= 205


def test_pythons_chance_is_the_same_each_time(tmp_path):
    [log] = {recording(tmp_path, f"{PYTHON_TICKER} by_chance") for _ in range(2)}
    assert len(set(frames(log, "100"))) > 20
