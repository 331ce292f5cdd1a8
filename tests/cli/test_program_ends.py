"""How programs start and end, what they print, and those that cannot work on the bench."""
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness import FANECU, fanecu
from own_programs import built
from running import Lines, wait_until

PASSES = "set CoolantTemp = 90\nexpect FanLevel = off for 2 s\n"
FAILS = PASSES + "expect FanLevel = high\n"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("passes.scenario").write_text(PASSES)
    Path("fails.scenario").write_text(FAILS)


def trouble(way, *flags):
    return f"{built('troubles.c', *flags)} {way}"


def play(command, *options, scenario="passes", status=0):
    return fanecu("test", f"{scenario}.scenario", "--peer", command, *options, status=status)


def refusal(command, *options):
    result = play(command, *options, status=2)
    assert "passed" not in result.stdout
    return result.stderr


def script(text):
    Path("start").write_bytes(text.encode())
    Path("start").chmod(0o755)
    return "./start"


def test_a_crash_fails_with_its_time_its_signal_and_the_last_lines():
    shown = play(trouble("crash"), "--junit", "junit.xml", "--report", "report.html", status=1)
    for text in (shown.stdout, Path("junit.xml").read_text(), Path("report.html").read_text()):
        assert "at 1.234 s" in text and "troubles was killed by SIGSEGV" in text
        assert "1.234 s  troubles: at 1234 ms" in text and "1.234 s  troubles: last words" in text


def test_an_exit_fails():
    shown = play("env A=1 " + trouble("leave"), status=1).stdout
    assert "at 0.500 s" in shown and "troubles exited with status 3" in shown


def test_a_sanitizer_still_finds_a_fault():
    shown = play(trouble("overflow", "-fsanitize=address"), "--junit", "junit.xml", status=1).stdout
    assert "at 0.300 s" in shown and "heap-buffer-overflow" in Path("junit.xml").read_text()


def test_more_output_than_a_pipe_holds_keeps_its_times():
    shown = play(trouble("print-much"), scenario="fails", status=1).stdout
    assert "of 30001 lines" in shown
    assert "0.000 s  troubles: line 29999\n       0.700 s  troubles: at 700 ms" in shown


def test_each_scenario_starts_its_programs_afresh():
    command = f"sh -c 'echo >> starts; exec {built('waits.c')} usleep'"
    play(command, "fails.scenario", status=1)
    assert Path("starts").read_text() == "\n\n"


@pytest.mark.parametrize("command", [
    "{waits} poll", "{waits} polled-clock", "sh -c '{waits} poll; exit'",
    "{troubles} never-shut-down"])
def test_a_program_writes_its_coverage(command):
    programs = {name: built(f"{name}.c", "--coverage") for name in ("waits", "troubles")}
    play(f"env GCOV_PREFIX={Path.cwd()} GCOV_PREFIX_STRIP=99 " + command.format(**programs))
    # Under scripts/coverage, the preloaded library leaves its own counts here too.
    [counts] = (path for path in Path.cwd().glob("*.gcda") if path.stem in programs)
    shutil.copy(programs[counts.stem].with_suffix(".gcno"), ".")
    lines = subprocess.check_output(["gcov", "--stdout", counts], text=True)
    assert re.search(r"^ +1: +\d+: +ways->run\(\);", lines, re.MULTILINE)


def test_a_program_may_shut_down_in_its_own_way():
    play(trouble("shut-down-slowly"))
    assert Path("shut-down").exists()


def test_python_runs_its_exit_handlers():
    play(script("#!/usr/bin/python3\nimport atexit, socket, time\n"
                "atexit.register(open, 'ended', 'w')\n"
                "bus = socket.socket(socket.AF_CAN, socket.SOCK_RAW, socket.CAN_RAW)\n"
                "time.sleep(100)\n"))
    assert Path("ended").exists()


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.mark.parametrize("killed", [False, True])
def test_no_child_outlives_us(killed):
    command = [FANECU, "test", "passes.scenario", "--peer", trouble("stray"), "--watchdog",
               "100 s" if killed else "2 s"]
    with subprocess.Popen(command) as bench:
        wait_until(Path("pids").exists)
        pids = Path("pids").read_text().split()
        if killed:
            assert all(map(is_alive, pids))
            bench.kill()
    wait_until(lambda: not any(map(is_alive, pids)), "the children's end")


def test_a_debugger_can_hold_a_program_for_longer_than_the_watchdog():
    command = [FANECU, "test", "passes.scenario", "--peer", f"{built('waits.c', '-g')} usleep",
               "--wait-for-debugger", "--watchdog", "1 s"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as bench:
        try:
            pid = Lines(bench.stderr).wait_for(r"waits waits for a debugger: gdb -p (\d+)")[1]
            steps = ["break tick", "continue", "continue", "print count", "shell sleep 1.2"]
            shown = subprocess.check_output(
                ["gdb", "-batch", "-nx", "-p", pid, *(f"-ex={step}" for step in steps)], text=True)
            assert "$1 = 1" in shown and bench.wait(60) == 0
        finally:
            bench.kill()


def test_ctrl_c_ends_the_wait_for_a_debugger():
    command = [FANECU, "demo", "--peer", trouble("leave"), "--wait-for-debugger"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as bench:
        try:
            Lines(bench.stderr).wait_for("waits for a debugger")
            wait_until(lambda: bench.send_signal(signal.SIGINT) or bench.poll() is not None)
        finally:
            bench.kill()


@pytest.mark.parametrize("way, cause", [
    ("spin", "at 0.200 s for 1 s of real time: it runs without waiting or reading a clock"),
    ("ping-pong", "at 0.200 s for 1 s of real time: it has threads or processes that wake"),
    ("stdio", "at 0.200 s for 1 s of real time: it waits in a read inside libc")])
def test_the_watchdog_names_what_holds_the_clock(way, cause):
    said = refusal(trouble(way), "--watchdog", "1 s")
    assert "0.200 s  troubles: at 200 ms" in said and f"troubles has held the clock {cause}" in said


@pytest.mark.parametrize("way, cause", [
    ("isotp", "troubles opens an ISO-TP socket"),
    ("j1939", "troubles opens a J1939 socket"),
    ("bcm-filter", "troubles has a BCM socket filter frames (RX_SETUP)"),
    ("bcm-read", "troubles reads from a BCM socket"),
    ("bpf", "troubles puts a BPF filter on a CAN socket"),
    ("many-sockets", "troubles opens a CAN socket when 64 are open"),
    ("many-threads", "troubles starts a thread when 255 run"),
    ("many-processes", "troubles starts a process when 64 run"),
    ("two-buses", "troubles uses both can0 and can1, and the bench has one bus"),
    ("past-libc", "troubles asked the kernel for a CAN socket"),
    ("nothing", "troubles exited with status 1 before it opened a CAN socket")])
def test_what_the_bench_does_not_give_is_named(way, cause):
    assert cause in refusal(trouble(way))


def test_a_program_that_never_opens_a_socket_does_not_pass():
    assert "sleep never opened a CAN socket" in refusal("sleep 1000")


def test_a_program_that_cannot_start_is_quoted():
    said = refusal(script("#!/usr/bin/python3\nimport no_such_module\n"))
    assert "start: ModuleNotFoundError" in said and "before it opened a CAN socket" in said


def test_a_child_of_system_gets_no_socket():
    said = refusal(script("#!/usr/bin/python3\nimport os\nos.system('cansend can0 123#00')\n"))
    assert "opens a CAN socket in a child of system()" in said


def test_a_static_program_is_refused_before_it_starts():
    program = built("troubles.c", "-static")
    assert "is linked statically" in refusal(f"{program} stray")
    assert "is linked statically" in refusal(script(f"#!{program} stray\n"))
    assert not Path("pids").exists()


@pytest.mark.parametrize("command", ["env {static} leave", "env -i {dynamic} leave"])
def test_a_wrapper_cannot_take_a_program_to_the_kernels_can(command):
    programs = {"static": built("troubles.c", "-static"), "dynamic": built("troubles.c")}
    assert "asked the kernel for a CAN socket" in refusal(command.format(**programs))


def test_a_static_helper_that_never_ends_is_named():
    said = refusal(f"env {built('troubles.c', '-static')} sleep", "--watchdog", "1 s")
    assert "it runs troubles, which has not loaded the bench's library" in said


def test_a_setuid_program_is_refused():
    shutil.copy(built("troubles.c"), ".")
    os.chmod("troubles", 0o4700)
    assert "./troubles is setuid" in refusal("./troubles leave")


def test_a_go_program_is_refused():
    """Go's linker gives each program this section, by which "go version" knows it too."""
    subprocess.run(["objcopy", "--add-section", ".go.buildinfo=passes.scenario",
                    built("troubles.c"), "go-program"], check=True)
    assert "./go-program is a Go program" in refusal("./go-program leave")


def test_a_program_for_another_processor_is_refused():
    image = bytearray(built("troubles.c").read_bytes())
    image[18:20] = (83).to_bytes(2, "little")  # e_machine: an AVR
    Path(script("")).write_bytes(image)
    assert "is built for another processor" in refusal("./start")


@pytest.mark.parametrize("text, command, cause", [
    ("", "./absent", '--peer: no program "./absent"'),
    ("", "start", "did you mean ./start?"),
    ("", "./passes.scenario", "try chmod +x"),
    ("", " ", "the command is empty"),
    ("", "./start 'a", "a quote that is not closed"),
    ("", "./start > log", 'no shell runs the command, so ">" cannot work'),
    ("", "A=1 ./start", 'put "env" before A=1'),
    ("echo\n", "./start", "a script needs a first line such as #!/bin/sh"),
    ("#!/bin/sh\r\n", "./start", "has Windows line ends"),
    ("#!/absent/python\n", "./start", "cannot read /absent/python")])
def test_a_command_that_cannot_start(text, command, cause):
    script(text)
    assert cause in refusal(command)


def test_the_library_is_found_in_a_folder_with_a_space_and_missed_by_name():
    folder = Path("my build").resolve()
    folder.mkdir()
    command = [shutil.copy(FANECU, folder), "test", "passes.scenario", "--peer",
               f"{built('waits.c')} usleep"]
    alone = subprocess.run(command, capture_output=True, text=True)
    assert alone.returncode == 2 and "libfanecu-preload.so" in alone.stderr
    shutil.copy(Path(FANECU).with_name("libfanecu-preload.so"), folder)
    subprocess.run(command, check=True)


def test_the_library_needs_libc_alone():
    library = Path(FANECU).with_name("libfanecu-preload.so")
    headers = subprocess.check_output(["objdump", "-p", library], text=True)
    needs = re.findall(r"NEEDED +(\S+)", headers)
    assert [name for name in needs if not name.startswith("ld-")] == ["libc.so.6"]
