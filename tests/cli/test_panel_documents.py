"""What only the panel's page asks for, without a browser."""
from xml.etree import ElementTree

from panel_client import HOT_NODE, Panel


def test_the_diagram_has_every_part_of_the_vehicle():
    with Panel(*HOT_NODE) as panel:
        svg = ElementTree.fromstring(panel.request("GET", "/api/diagram").text)
        parts = {part["name"] for part in panel.get("/api/vehicle")["parts"]}
    assert {element.get("data-part") for element in svg.iter()} - {None} == parts


def test_a_demo_of_a_pwm_vehicle_tells_its_curves_and_the_ranges_of_its_sliders():
    with Panel("demo", "--speed", "1", "--profile", "gm-pwm") as panel:
        vehicle = panel.get("/api/vehicle")
        assert {curve["input"] for curve in vehicle["curves"]} == {"CoolantTemp", "AcPressure"}
        for control, ends in vehicle["controls"].items():
            panel.post("/api/car", {control: ends["max"] + 1}, status=400)
        panel.post("/api/car", {"speed": vehicle["controls"]["speed"]["max"]})


def test_a_signals_range_is_one_that_a_step_takes_and_protection_is_not_offered():
    with Panel("run", "-") as panel:
        messages = {message["name"]: {signal["name"]: signal for signal in message["signals"]}
                    for message in panel.get("/api/messages")["messages"]}
        assert "High" in messages["FanCommand"]["FanLevel"]["states"]
        assert not {"CommandCounter", "CommandCrc"} & set(messages["FanCommand"])
        coolant = messages["Coolant"]["CoolantTemp"]
        assert (coolant["unit"], coolant["min"], coolant["step"]) == ("degC", -50, 0.1)
        panel.play(*(f"set Coolant.CoolantTemp = {coolant[end]}" for end in ["min", "max"]))


def test_the_diagrams_notes_follow_a_calibration():
    with Panel(*HOT_NODE, "--profile", "geo") as panel:
        before = panel.request("GET", "/api/diagram").text
        panel.play("calibrate coolant_on = 93")
        after = panel.request("GET", "/api/diagram").text
    assert after != before and after == before.replace("90\u00a0°C", "93\u00a0°C")


def test_a_duty_on_its_ramp_says_where_it_is_going():
    with Panel("run", "-", "--stepped", "--profile", "gm-pwm", "--set", "ramp_rate=10") as panel:
        panel.play("set CoolantTemp = 80 and AcRequest = off", "wait 5 s", "set CoolantTemp = 120")
        assert "on its ramp to 90 %" in panel.play("wait 2 s")["explanation"]["reasons"][0]
        assert "ramp" not in " ".join(panel.play("wait 10 s")["explanation"]["reasons"])
