"""Calibrating a running node over the API, and saving its profile."""
from harness import fanecu
from panel_client import Panel

STEPPED = ("run", "tcp:0", "--stepped", "--no-timeouts")


def listed(panel):
    return {each["key"]: each for each in panel.get("/api/vehicle")["calibrations"]}


def test_a_change_is_marked_moves_the_switch_and_has_a_way_back():
    with Panel(*STEPPED, "--profile", "l29") as panel:
        before = listed(panel)
        assert list(before)[:3] == ["coolant_on", "coolant_off", "pressure_on"]
        assert "stagger_time" not in before, "one relay cannot start in two steps"
        assert before["coolant_on"] == {
            "key": "coolant_on", "value": 107, "unit": "degC", "text": "107 degC", "min": -39,
            "max": 149, "source": "manual", "changed": False, "launch_text": "107 degC",
            "in_profile": True}
        assert panel.play("set CoolantTemp = 100")["outputs"]["Relay1"] == 0

        state = panel.play("calibrate coolant_on = 95 and coolant_off = 90")
        assert state["outputs"]["Relay1"] == 1
        assert state["calibrated"] == {"coolant_on": 95, "coolant_off": 90}
        assert listed(panel)["coolant_on"] == {
            **before["coolant_on"], "value": 95, "text": "95 degC", "source": "user",
            "changed": True}
        hot = panel.get("/api/vehicle")["switches"][0]
        assert (hot["sets"], hot["clears"]) == (95, 90)

        back = " and ".join(f"{key} = {before[key]['launch_text']}" for key in state["calibrated"])
        assert panel.play(f"calibrate {back}")["calibrated"] == {}
        assert listed(panel) == before


def test_a_refused_change_says_why_and_changes_nothing():
    with Panel(*STEPPED, "--profile", "l29") as panel:
        refusal = panel.post("/api/steps", {
            "steps": "calibrate min_on_time = 1 s and coolant_off = 108"}, status=400)
        assert "coolant_off (108 degC) must be below coolant_on (107 degC)" in refusal["error"]
        assert panel.get()["calibrated"] == {}


def test_a_default_that_follows_a_curve_is_not_marked():
    with Panel(*STEPPED, "--profile", "gm-pwm") as panel:
        assert panel.play("calibrate least_duty = 20")["calibrated"] == {"least_duty": 20}
        assert listed(panel)["min_on_duty"]["value"] == 20
        assert panel.get("/api/vehicle")["curves"][0]["points"][0] == {"value": 95, "duty": 20}


def test_the_saved_profile_differs_only_in_the_changed_values():
    original = fanecu("show", "l29").stdout
    with Panel(*STEPPED, "--profile", "l29") as panel:
        assert panel.request("GET", "/api/profile").text == original
        panel.play("calibrate pressure_on = 240 psi and heal_time = 2 s")
        reply = panel.request("GET", "/api/profile")
    assert reply.getheader("Content-Type") == "text/plain; charset=utf-8"
    assert reply.text == original.replace("225 psi manual", "240 psi").replace(
        "50 s manual\n", "50 s manual\nheal_time = 2 s\n")
    assert reply.text == fanecu("show", "l29", "--set", "pressure_on=240 psi",
                                "--set", "heal_time=2").stdout


def test_a_threshold_that_follows_the_battery_is_saved_only_once_it_is_set():
    with Panel(*STEPPED, "--profile", "l29") as panel:
        state = panel.play("calibrate battery_voltage = 25.2")
        assert state["calibrated"] == {"battery_voltage": 25.2}
        assert state["circuit"]["volts"]["battery"] == 25.2
        assert listed(panel)["control_threshold"]["value"] == 8
        assert "control_threshold" not in panel.request("GET", "/api/profile").text
        panel.play("calibrate control_threshold = 4")
        assert "control_threshold = 4 V" in panel.request("GET", "/api/profile").text
        refusal = panel.post("/api/steps", {"steps": "calibrate battery_voltage = 0"}, status=400)
        assert "6 to 40 V" in refusal["error"]
