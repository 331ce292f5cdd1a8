"""What the panel's API remembers, and what it says of the circuit and of the node's reasons."""
import pytest

from panel_client import HOT_NODE, Panel

CRUISING = "set CoolantTemp = 90 and AcRequest = off and VehicleSpeed = 0"


def stepped(*options):
    return Panel("run", "-", "--stepped", *options)


def plain(texts):
    return [text.replace("\u00a0", " ") for text in texts]


def test_the_history_says_when_a_fuse_blew_and_a_code_set():
    with stepped() as panel:
        panel.play(CRUISING, "wait 10 s", "fault Fan wire = short-to-ground", "wait 10 s",
                   "set CoolantTemp = 110", "wait 10 s", "set CoolantTemp = 90",
                   "fault Control wire = open", "wait 2 min")
        history = panel.get("/api/history")
    events = {event["text"]: (event["time"], event["kind"]) for event in history["events"]}
    assert events["fault Fan wire = short-to-ground"] == (10, "step")
    assert events["a short blew Fan fuse"] == events["fan high: coolant"][:1] + ("fuse",)
    assert 20 <= events["fan high: coolant"][0] <= 20.1
    assert [kind for text, (_, kind) in events.items() if text.startswith("P0480 set")] == ["ecu"]
    assert not any(text.startswith("wait") for text in events)
    assert {sample["inputs"]["CoolantTemp"] for sample in history["samples"]
            if 21 < sample["time"] < 29} == {110}


def test_a_client_gets_only_what_is_new_to_it_and_the_oldest_is_forgotten():
    with stepped() as panel:
        panel.play(CRUISING, "wait 1 s")
        last = panel.get("/api/history")["last"]
        assert panel.get(f"/api/history?after={last}") == {
            "last": last, "events": [], "samples": []}
        for speed in range(0, 600, 100):
            panel.play(*[f"set EngineSpeed = {speed + i}" for i in range(100)])
        panel.play("wait 1 h")
        history = panel.get(f"/api/history?after={last}")
        assert panel.request("GET", "/api/history?after=soon").status == 400
    assert [event["text"] for event in history["events"]] == [
        f"set EngineSpeed = {speed}" for speed in range(100, 600)]
    times = [sample["time"] for sample in history["samples"]]
    assert len(times) == 2000 and times == sorted(times) and times[-1] >= 3600


def test_the_geos_half_speed_is_one_path_through_both_motors():
    with stepped("--profile", "geo") as panel:
        circuit = panel.play("set CoolantTemp = 70 and AcRequest = on and VehicleSpeed = 0",
                             "wait 5 s")["circuit"]
    assert set(circuit["fan_path"]) == {
        "Fan fuse", "ENGINE MAIN relay.no", "A/C Condenser Fan motor", "A/C FAN NO. 3 relay.no",
        "A/C FAN NO. 2 relay.no", "Radiator fan wire", "Radiator Fan motor", "G102"}
    assert "FAN NO. 1 relay" in circuit["carrying"]
    assert "FAN NO. 1 relay.nc" not in circuit["closed"]
    assert [circuit["volts"][net] for net in ["main", "crossover", "g102"]] == [12.6, 6.3, 0]


@pytest.mark.parametrize("profile, steps, reasons", [
    ("l29", "set CoolantTemp = 110\nwait 20 s\nset CoolantTemp = 90\nwait 1 s",
     ["Minimum on time holds it for 29 s more."]),
    ("geo", "set CoolantTemp = 70 and AcRequest = on\nwait 5 s",
     ["A/C asks for low until the A/C clutch goes off."]),
    ("lumina-apv", "set AcRequest = on and AcPressure = 900\nwait 5 s",
     ["A/C asks for high until the A/C request goes off, or AcPressure falls below 170 kPa, "
      "or VehicleSpeed rises above 56 km/h."]),
    ("l29", "set CoolantTemp = 110\nwait 1 s\nfault ECU = unpowered",
     ["The ECU has no power: it sends nothing, and its drivers are off."]),
    ("gm-pwm", "set CoolantTemp = 104\nwait 5 s",
     ["Coolant asks for 50 %, and follows CoolantTemp until CoolantTemp falls to 92 °C."]),
])
def test_it_says_what_holds_the_fan_and_what_will_release_it(profile, steps, reasons):
    with stepped("--profile", profile) as panel:
        explanation = panel.play(CRUISING, steps)["explanation"]
    assert (plain(explanation["reasons"]), explanation["disagreements"]) == (reasons, [])


def test_a_welded_contact_disagrees_with_a_command_of_off():
    with stepped("--fault", "Auxiliary fan relay.no=welded") as panel:
        assert panel.play(CRUISING, "wait 1 s")["explanation"]["disagreements"] == [
            "Auxiliary fan motor is at 100 %, and should be at 0 %."]


def test_a_code_says_whether_it_waits_for_a_repair_or_for_time():
    with stepped() as panel:
        def outlook(*steps):
            return panel.play(*steps)["explanation"]["dtcs"]["U0100"]
        assert "still there" in outlook(CRUISING, "stop CoolantTemp", "wait 10 s")
        assert "It heals in" in outlook("set CoolantTemp = 90", "wait 1 s")
        assert "until it is cleared" in outlook("wait 1 min")


def test_every_misbehaviour_that_is_offered_is_taken_and_listed():
    with Panel(*HOT_NODE) as panel:
        targets = panel.get("/api/vehicle")["other_targets"]
        assert {"ECU", "FanCommand", "AcSwitch"} <= {target["name"] for target in targets}
        for target in targets:
            for word in target["faults"]:
                fault = {"part": target["name"], "fault": word}
                assert panel.post("/api/faults", fault)["faults"] == [{**fault, "injected": True}]
                assert panel.post("/api/faults", {**fault, "fault": "ok"})["faults"] == []
