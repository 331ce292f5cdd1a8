"""The map that check drafts from a healthy car's log replays that log with no trouble code."""
import json

import pytest
from corpus import CORPUS, needs_corpus
from harness import fanecu

pytestmark = needs_corpus

FORD, HYUNDAI = "dbc/opendbc/ford_lincoln_base_pt.dbc", "dbc/opendbc/hyundai_i30_2014.dbc"
# The signals are those of the corpus's README.
CARS = {
    "mustang/drive.log": (FORD, "EngineData_6.EngClnt_Te_Actl", "scheme = ford", "[AcPressure]",
                          "EngVehicleSpThrottle2.Veh_V_ActlEng"),
    "gt350/ac-idle.log": (FORD, "EngineData_6.EngClnt_Te_Actl", "[AcPressure]",
                          "compare = PowertrainData_1.CoolantFanStepAct"),
    "genesis/drive.log": (HYUNDAI, "EMS2.TEMP_ENG", "EMS1.VS", "FATC.CF_Fatc_AcnRqSwi"),
    "genesis/ac-on-off.log": (HYUNDAI, "EMS2.TEMP_ENG", "FATC.CF_Fatc_AcnRqSwi"),
    "camaro/idle.log": ("dbc/opendbc/gm_global_a_powertrain_generated.dbc",
                        "ECMEngineCoolantTemp.EngineCoolantTemp", "ECMVehicleSpeed.VehicleSpeed"),
    "j1939/warm-up.log": ("vehicles/j1939/j1939.dbc", "ET1.EngCoolantTemp",
                          "CCVS1.WheelBasedVehicleSpeed"),
    "g35/fan-stops.log": ("vehicles/g35/g35.dbc", "Temperatures.Coolant",
                          "compare = Requests.FanRequest"),
}


@pytest.mark.parametrize("car", CARS)
def test_the_drafted_map_replays_its_log_with_no_trouble_code(car, tmp_path):
    dbc, *expected = CARS[car]
    log = CORPUS / "vehicles" / car
    text = fanecu("check", "--dbc", CORPUS / dbc, log).stdout
    (tmp_path / "car.ini").write_text(text)

    timeline = fanecu("replay", log, "--map", tmp_path / "car.ini", "--json").stdout

    assert json.loads(timeline.splitlines()[-1])["summary"]["dtcs"] == {}
    active = "\n".join(line for line in text.splitlines() if not line.startswith(";"))
    assert [each for each in expected if each not in active] == []


@pytest.mark.parametrize("car, dbc, name, expected", [
    ("genesis/drive.log", "hyundai_2015_ccan", "VehicleSpeed", "EMS11.VS"),
    # Its VehicleSpeed rests at 0 throughout this drive.
    ("genesis/drive.log", "hyundai_santafe_2007", "VehicleSpeed", "ESP_WheelSpeed."),
    ("mustang/drive.log", "ford_cgea1_2_ptcan_2011", "Ignition", None),
    ("mustang/drive.log", "FORD_CADS", "VehicleSpeed", None),
    ("camaro/idle.log", "cadillac_ct6_object", "VehicleSpeed", None)])
def test_a_related_cars_dbc_gives_the_right_signal_or_none(car, dbc, name, expected):
    text = fanecu("check", "--dbc", CORPUS / f"dbc/opendbc/{dbc}.dbc", CORPUS / "vehicles" / car,
                  status=None).stdout
    assert f"[{name}]\nfrom = {expected}" in text if expected else f"[{name}]" not in text
