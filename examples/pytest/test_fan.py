"""The fan as the service manuals give it, with the timers at their real values."""
import pytest
from can.message import Message

from fanecu import Ecu
from relay_box import RelayBox


def test_the_fan_runs_above_107_degc_and_then_for_50_s(ecu: Ecu, box: RelayBox) -> None:
    ecu.set(CoolantTemp=107)
    ecu.wait(1)
    assert not box.fan_runs

    ecu.set(CoolantTemp=107.1)
    ecu.wait(1)
    ecu.set(CoolantTemp=90)
    ecu.wait(48.9)
    assert box.fan_runs and ecu.outputs["ReasonMinOn"] == 1
    ecu.wait(0.2)
    assert not box.fan_runs and box.noticed == set()


@pytest.mark.parametrize("profile", ["lumina-apv"])
def test_a_hot_engine_keeps_its_fan_for_7_min_after_key_off(ecu: Ecu, box: RelayBox) -> None:
    ecu.set(CoolantTemp=108, IntakeAirTemp=60)
    ecu.wait(5 * 60)
    ecu.set(Ignition="off")
    ecu.stop("CoolantTemp", "IntakeAirTemp", "VehicleSpeed", "AcRequest", "Ignition")
    ecu.wait(7 * 60 - 0.1)
    assert box.fan_runs and ecu.outputs["ReasonAfterRun"] == 1
    ecu.wait(0.2)
    assert not box.fan_runs and box.noticed == set()


def test_a_silent_coolant_sensor_gives_full_fan_and_u0100(ecu: Ecu, box: RelayBox) -> None:
    ecu.stop("CoolantTemp")
    ecu.wait(5)
    assert box.fan_runs and ecu.active_codes == ["U0100"]

    ecu.set(CoolantTemp=90)
    ecu.wait(10)
    assert (ecu.active_codes, ecu.stored_codes) == ([], ["U0100"])
    ecu.clear_codes()
    assert ecu.stored_codes == []


def test_a_failed_motor_is_commanded_but_stands_still(ecu: Ecu) -> None:
    ecu.fault("Fan1", "open")
    ecu.set(CoolantTemp="230 degF")
    assert (ecu.outputs["Relay1"], ecu.outputs["Fan1Speed"]) == (1, 0)


def test_a_sensor_of_your_own_can_feed_the_ecu(ecu: Ecu) -> None:
    ecu.stop("CoolantTemp")
    ecu.open_bus().send(Message(arbitration_id=0x6E0, is_extended_id=False, data=b"\x06\x40"))
    ecu.wait(0.1)
    assert ecu.state["inputs"]["CoolantTemp"]["value"] == 110 and ecu.outputs["Relay1"] == 1
