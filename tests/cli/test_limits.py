"""Input far beyond real use gets a quick refusal, or takes no more memory than a little does."""
import json
import resource
import signal
import socket
import subprocess
from contextlib import ExitStack

import pytest

from crowd import crowd, join
from harness import FANECU, fanecu
from panel_client import Panel
from running import HOT, STANDING, Running, to_slcan, wait_until

FAST_DBC = ('BO_ 256 Fast: 8 X\n SG_ Value : 0|8@1+ (1,0) [0|255] "" X\n'
            'BA_DEF_ BO_ "GenMsgCycleTime" INT 0 9999;\nBA_ "GenMsgCycleTime" BO_ 256 1;\n')
SANITIZED = b"__asan_init" in open(FANECU, "rb").read()
measures_memory = pytest.mark.skipif(SANITIZED, reason="the sanitizer keeps what is freed")


@pytest.fixture
def fast_dbc(tmp_path):
    (tmp_path / "fast.dbc").write_text(FAST_DBC)
    return "--dbc", tmp_path / "fast.dbc", "--input", "CoolantTemp=90"


class Stepped(Panel):
    def __init__(self, *options):
        super().__init__("run", "socketcand:0", "--stepped", *options)
        self.bus = self.err.wait_for(r"^ready on (\S+)$")[1]
        if not SANITIZED:
            resource.prlimit(self.process.pid, resource.RLIMIT_AS, (1 << 30, 1 << 30))

    def ask_without_reading(self, steps):
        """Returns the connection and the status."""
        body = json.dumps({"steps": steps})
        client = socket.create_connection(("127.0.0.1", self.port))
        client.sendall(f"POST /api/steps HTTP/1.1\r\nHost: localhost:{self.port}\r\n"
                       f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
                       f"{body}".encode())
        return client, int(client.recv(12)[9:])


@pytest.mark.parametrize("bus, greeting, refusal", [
    ("tcp:0", b"\r", b"\a"), ("socketcand:0", b"< hi >", b"< error too many clients >")])
def test_the_101st_client_is_refused_until_another_leaves(bus, greeting, refusal):
    def first_words():
        with join(node.bus) as client:
            return client.recv(100)

    with Running("run", bus) as node, crowd(node.bus, 100) as clients:
        assert all(client.recv(len(greeting)) == greeting for client in clients)
        assert first_words() == first_words() == refusal
        clients[0].close()
        wait_until(lambda: first_words().startswith(greeting))
    assert [line for line in node.warnings() if "refused a client" in line] == [
        f"fanecu: {node.bus}: refused a client, as the limit is 100 at a time"]


def test_a_quiet_client_has_its_turn_among_a_crowd_that_floods(tmp_path):
    log = tmp_path / "run.log"
    with Running("run", "tcp:0", "--no-timeouts", "--record", log) as node, \
            crowd(node.bus, 40) as clients:
        assert all(client.recv(1) == b"\r" for client in clients)
        node.process.send_signal(signal.SIGSTOP)
        for client in clients:
            client.sendall(to_slcan(HOT) if client is clients[20] else
                           (to_slcan("123#") * 600 + to_slcan(STANDING)) * 10)
        node.process.send_signal(signal.SIGCONT)
        wait_until(lambda: log.read_text().count(STANDING) == 390)
    assert log.read_text().partition(HOT)[0].count(STANDING) <= 2 * 39


@pytest.mark.parametrize("options, first", [(("--output", "Fast.Value=Relay1"), ""),
                                            ((), "set Fast.Value = 1\n")], ids=["node", "restbus"])
def test_an_hour_of_1_ms_cycles_is_refused_and_a_second_is_played(fast_dbc, options, first):
    with Stepped(*fast_dbc, *options) as node:
        refusal = node.post("/api/steps", {"steps": first + "wait 1 h"}, 400)
        assert "2000000 frames at most" in refusal["error"] and node.get()["time"] == 0
        frames = node.post("/api/steps", {"steps": first + "wait 1 s"})["frames"]
        assert sum(frame["id"] == 256 for frame in frames) in (1000, 1001)


@pytest.mark.heavy
@measures_memory
def test_stepped_clients_that_never_read_share_one_limit_and_a_reader_misses_nothing(fast_dbc):
    with Stepped(*fast_dbc, "--output", "Fast.Value=Relay1") as node, crowd(node.bus, 20), \
            join(node.bus) as reader:
        counter = subprocess.Popen("tr '<' '\\n' | grep -c 'frame 100 '", shell=True,
                                   stdin=reader.fileno(), stdout=subprocess.PIPE, text=True)
        reader.setblocking(True)
        node.play("wait 600 s")
        assert node.status_count("VmHWM") < 300_000
        node.stop()
        assert int(counter.communicate()[0]) in (600_000, 600_001)


@pytest.mark.heavy
@measures_memory
def test_no_step_is_played_while_long_answers_lie_unread(fast_dbc):
    with Stepped(*fast_dbc, "--output", "Fast.Value=Relay1") as node:
        with ExitStack() as stack:
            answers = [node.ask_without_reading("wait 1000 s") for _ in range(4)]
            for client, _ in answers:
                stack.enter_context(client)
            assert [status for _, status in answers][::3] == [200, 503]
        wait_until(lambda: node.request("POST", "/api/steps", '{"steps": "wait 1 s"}',
                                        {"Content-Type": "application/json"}).status == 200)


def test_a_scenario_of_3000_days_is_refused_at_its_32nd(tmp_path):
    path = tmp_path / "long.scenario"
    path.write_text("wait 24 h\n" * 3000 + "expect FanLevel = high\n")
    result = fanecu("test", path, status=2, timeout=30)
    assert "long.scenario:32: " in result.stderr and "31 days" in result.stderr


def recording_with(tmp_path, steps):
    (tmp_path / "run.log.steps").write_text("start 1.000000\nat 9.000000 after 0\n" + steps)
    (tmp_path / "run.log").write_text(f"(1.000000) can0 {HOT}\n")
    return tmp_path / "run.log"


@measures_memory
def test_a_million_recorded_steps_take_a_few_times_the_size_of_their_file(tmp_path):
    log = recording_with(tmp_path, "clear codes\n" * 1_000_000)
    fanecu("replay", log,
           preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (150 << 20, 150 << 20)))


@pytest.mark.heavy
def test_recorded_steps_that_all_differ_are_refused_at_the_limit(tmp_path):
    log = recording_with(tmp_path, "".join(f"fault Coolant sensor = skew 1.{number:06}\n"
                                           for number in range(300_000)))
    assert "steps:200003: the limit is 200000" in fanecu("replay", log, status=2).stderr
