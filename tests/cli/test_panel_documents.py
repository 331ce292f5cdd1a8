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
