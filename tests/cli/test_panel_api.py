"""The panel's JSON API and its guards."""
import contextlib
import json
import re
import signal
import socket
import time
from pathlib import Path

import pytest

from harness import fanecu
from panel_client import HOT_NODE, Panel
from running import HOT, PATIENCE_S, Running

DEAD_FAN = {"part": "Fan1", "fault": "failed"}
IDLE_LIMIT_S = 10


@pytest.fixture
def node():
    with Panel(*HOT_NODE) as panel:
        yield panel


@pytest.fixture(scope="module")
def untouched_node():
    """For requests that must change nothing."""
    with Panel(*HOT_NODE) as panel:
        yield panel
        assert panel.get()["faults"] == []


@pytest.fixture(scope="module")
def untouched_demo():
    with Panel("demo", "--speed", "1") as panel:
        yield panel
        assert panel.get()["car"]["phase"] == "warm-up"


def first_part(panel, kind):
    return next(part for part in panel.get("/api/vehicle")["parts"] if part["kind"] == kind)


def test_the_vehicle_is_described_from_its_profile():
    with Panel(*HOT_NODE, "--profile", "geo", "--set", "coolant_off=80") as panel:
        vehicle = panel.get("/api/vehicle")
    assert vehicle["profile"] == "geo"
    assert list(vehicle["fans"]) == ["Fan1Speed", "Fan2Speed"]
    assert len(vehicle["relays"]) == 6
    assert {(each["input"], each["sets"], each["clears"]) for each in vehicle["switches"]} == {
        ("CoolantTemp", 90, 80), ("AcPressure", 1323, 980)}
    assert vehicle["dtcs"]["P0118"]["forces_fan"] and "P0480" not in vehicle["dtcs"]
    assert vehicle["controls"] is None


def test_the_state_follows_the_bus():
    with Panel("run", "-", "--no-timeouts") as panel:
        assert panel.get()["inputs"]["CoolantTemp"] == {"value": None, "state": "unseen"}
        panel.send(f"(0.0) can0 {HOT}")
        state = panel.wait_for(lambda state: state["outputs"]["Fan1Speed"] == 100)
        assert state["inputs"]["CoolantTemp"] == {"value": 110, "state": "valid"}
        assert state["car"] is None
        panel.send("(0.0) can0 6E0#0000")
        state = panel.wait_for(lambda state: state["inputs"]["CoolantTemp"]["state"] == "invalid")
        assert state["inputs"]["CoolantTemp"]["value"] == 110


def test_an_input_that_falls_silent_is_lost():
    with Panel("run", "-") as panel:
        panel.send(f"(0.0) can0 {HOT}")
        panel.wait_for(lambda state: state["inputs"]["CoolantTemp"]["state"] == "lost")


def test_a_blown_fuse_stops_the_fan_until_it_is_repaired(node):
    fuse = first_part(node, "fuse")["name"]
    state = node.post("/api/faults", {"part": fuse, "fault": "blown"})
    assert state["outputs"]["Fan1Speed"] == 0
    assert state["faults"] == [{"part": fuse, "fault": "blown", "injected": True}]
    state = node.post("/api/faults", {"part": fuse, "fault": "ok"})
    assert (state["outputs"]["Fan1Speed"], state["faults"]) == (100, [])


def test_every_fault_that_is_offered_is_taken_and_a_short_shows_the_fuse_it_blew(node):
    consequences = set()
    for part in node.get("/api/vehicle")["parts"]:
        for word in part["faults"]:
            fault = {"part": part["name"], "fault": "skew -25" if word == "skew" else word}
            faults = node.post("/api/faults", fault)["faults"]
            injected = [each for each in faults if each["injected"]]
            assert [each["part"] for each in injected] == [part["name"]]
            assert word != "skew" or injected[0]["fault"] == "skew -25"
            consequences |= {each["fault"] for each in faults if not each["injected"]}
            assert node.post("/api/faults", {**fault, "fault": "ok"})["faults"] == []
    assert consequences == {"blown"}


def test_the_car_obeys_the_api_until_the_script_gets_it_back():
    with Panel("demo", "--speed", "100") as panel:
        car = panel.post("/api/car", {"speed": 77, "ac": True, "ambient": -5.5})["car"]
        assert (car["phase"], car["controls"]["ambient"]) == ("by-hand", -5.5)
        state = panel.wait_for(lambda state: state["inputs"]["VehicleSpeed"]["value"] == 77)
        assert state["inputs"]["AcRequest"]["value"] == 1
        panel.post("/api/car", {"key": 0})
        panel.wait_for(lambda state: not state["key_on"])
        assert panel.post("/api/car", {"script": True})["car"]["phase"] != "by-hand"
        panel.wait_for(lambda state: state["key_on"])
        assert panel.post("/api/car", {"script": False})["car"]["phase"] == "by-hand"


def test_a_demo_with_a_panel_outlasts_its_drive_and_answers_at_any_speed():
    with Panel("demo", "--speed", "1000000") as panel:
        panel.wait_for(lambda state: state["time"] > 3000)


def test_only_a_demo_has_a_car(untouched_node):
    assert "fanecu demo" in untouched_node.post("/api/car", {"speed": 1}, status=404)["error"]


@pytest.mark.parametrize("body, cause", [
    ({"sped": 50}, "did you mean speed?"),
    ({"ac": 1, "speed": 201}, "from 0 to 200"),
    ({"speed": "50"}, "must be a number"),
    ({"speed": True}, "must be a number"),
    ({"load": None}, "must be a number"),
    ({"key": 0.5}, "0 or 1"),
    ({"key": "off"}, "0 or 1"),
    ({"script": True, "speed": 5}, "alone"),
    ({}, "name a control"),
    ('{"speed": 1, "speed": 2}', "duplicate"),
])
def test_a_bad_car_request_names_its_cause_and_changes_nothing(untouched_demo, body, cause):
    before = untouched_demo.get()["car"]["controls"]
    assert cause in untouched_demo.post("/api/car", body, status=400)["error"]
    assert untouched_demo.get()["car"]["controls"] == before


@pytest.mark.parametrize("body, cause", [
    ({"part": "Fan11", "fault": "failed"}, "did you mean"),
    ({"part": "Fan1", "fault": "melted"}, "melted"),
    ({"part": "Fan1"}, '"part" and "fault"'),
    ({**DEAD_FAN, "when": "later"}, "nothing else"),
    ("", "not JSON"),
    ("[]", "JSON object"),
    (b'{"part": "\xff"}', "UTF-8"),
    ('{"part": "Fan1\\u0000", "fault": "failed"}', "not JSON"),
])
def test_a_bad_fault_request_names_its_cause(untouched_node, body, cause):
    assert cause in untouched_node.post("/api/faults", body, status=400)["error"]


def test_a_body_may_have_a_byte_order_mark_come_in_chunks_and_fill_the_limit(node):
    body = json.dumps(DEAD_FAN).encode()
    for form in [b"\xef\xbb\xbf" + body, iter([body[:7], body[7:]]), body.ljust(4096)]:
        assert node.post("/api/faults", form)["outputs"]["Fan1Speed"] == 0


def test_a_body_over_the_limit_is_refused_however_it_is_sent(untouched_node):
    body = json.dumps(DEAD_FAN).encode().ljust(4097)
    untouched_node.post("/api/faults", iter([body[:4000], body[4000:]]), status=413)
    untouched_node.post("/api/faults", b"", status=413, headers={"Content-Length": "4097"})


def test_oversized_headers_are_refused(untouched_node):
    with contextlib.suppress(ConnectionError):  # it may hang up before we have read its answer
        headers = {"Cookie": "x" * 40000}
        assert untouched_node.request("GET", "/api/state", headers=headers).status == 431


@pytest.mark.parametrize("headers", [
    {"Host": "other.example"},
    {"Host": "other.example", "Origin": "http://other.example"},
    {"Origin": "http://other.example"},
    {"Origin": "http://127.0.0.1:1"},
    {"Origin": "null"},
])
def test_another_site_can_neither_read_nor_write(untouched_node, headers):
    for path in ["/", "/api/state"]:
        assert untouched_node.request("GET", path, headers=headers).status == 403
    untouched_node.post("/api/faults", DEAD_FAN, status=403, headers=headers)


def test_our_own_page_may_write_through_a_tunnel(node):
    node.post("/api/faults", DEAD_FAN,
              headers={"Host": "localhost:9000", "Origin": "http://localhost:9000"})


@pytest.mark.parametrize("kind", ["text/plain", "application/x-www-form-urlencoded"])
def test_a_write_must_say_that_it_is_json(untouched_node, kind):
    untouched_node.post("/api/faults", DEAD_FAN, status=415, headers={"Content-Type": kind})


def test_wrong_paths_and_methods_are_named(untouched_node):
    missing = untouched_node.request("GET", "/api/status")
    assert missing.status == 404 and "/api/state" in missing.text
    for method, path, allowed in [("GET", "/api/faults", "POST"), ("PUT", "/", "GET, HEAD")]:
        response = untouched_node.request(method, path)
        assert (response.status, response.headers["Allow"]) == (405, allowed)


def test_the_page_is_whole_and_may_load_nothing_from_elsewhere(untouched_node):
    wanted, served = {""}, set()
    while wanted - served:
        served.add(name := (wanted - served).pop())
        response = untouched_node.request("GET", "/" + name)
        assert response.status == 200 and "://" not in response.text, name
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]
        wanted |= set(re.findall(r'"(?:\./)?(\w+\.(?:js|css))"', response.text))
    assert {"panel.css", "panel.js", "plot.js"} < served


def test_a_client_that_stalls_holds_up_nobody(untouched_node):
    with socket.create_connection(("127.0.0.1", untouched_node.port)) as stalled:
        stalled.sendall(b"POST /api/faults HTTP/1.1\r\nHost: localhost\r\nContent-Le")
        assert untouched_node.get()["outputs"]["Fan1Speed"] == 100


def test_it_serves_again_after_its_connections_ran_out(untouched_node):
    with contextlib.ExitStack() as crowd:
        for _ in range(64):
            client = crowd.enter_context(
                socket.create_connection(("127.0.0.1", untouched_node.port), PATIENCE_S))
            client.sendall(b"HEAD / HTTP/1.1\r\nHost: localhost\r\n\r\n")
            assert client.recv(4096).startswith(b"HTTP/1.1 200")
        client.sendall(b"HEAD / HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert client.recv(4096)
    assert untouched_node.get()["outputs"]["Fan1Speed"] == 100


def test_half_sent_requests_of_clients_that_have_gone_hold_up_nobody(node):
    """The node is stopped meanwhile, so it finds each request and its hang-up together."""
    for _ in range(4):
        node.process.send_signal(signal.SIGSTOP)
        try:
            for _ in range(50):
                with socket.create_connection(("127.0.0.1", node.port), PATIENCE_S) as client:
                    client.sendall(b"GET /api/state HTTP/1.1\r\nHost: local")
        finally:
            node.process.send_signal(signal.SIGCONT)
        before = time.monotonic()
        node.get()
        assert time.monotonic() - before < IDLE_LIMIT_S / 2


def test_it_listens_on_loopback_alone(untouched_node):
    assert untouched_node.host == "127.0.0.1"
    process = Path("/proc") / str(untouched_node.process.pid)
    sockets = [line.split() for line in (process / "net" / "tcp").read_text().splitlines()]
    listening = [each[1] for each in sockets
                 if each[3] == "0A" and each[1].endswith(f":{untouched_node.port:04X}")]
    assert listening == [f"0100007F:{untouched_node.port:04X}"]


def test_it_starts_no_thread(untouched_node):
    def threads(node):
        return len(list(Path(f"/proc/{node.process.pid}/task").iterdir()))

    untouched_node.get()
    with Running(*HOT_NODE) as plain:
        assert threads(untouched_node) == threads(plain)


def test_a_port_in_use_is_reported_before_any_frame(untouched_node):
    result = fanecu(*HOT_NODE, "--http", untouched_node.port, status=3)
    assert "--http" in result.stderr and str(untouched_node.port) in result.stderr
    assert result.stdout == ""
