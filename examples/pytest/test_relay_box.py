"""The relay box against an ECU that misbehaves."""
import pytest

from fanecu import Ecu
from relay_box import RelayBox


@pytest.mark.parametrize("fault, noticed", [
    ("silent", {"timeout"}),
    ("bad-checksum", {"bad checksum", "timeout"}),
    ("stuck-counter", {"stuck counter", "timeout"}),
    ("short", {"short frame", "timeout"}),
])
def test_the_box_cools_while_it_cannot_trust_the_command(ecu: Ecu, box: RelayBox, fault: str,
                                                         noticed: set[str]) -> None:
    ecu.wait(2)
    assert not box.fan_runs and box.noticed == set()

    ecu.fault("FanCommand", fault)
    ecu.wait(2)
    assert box.fan_runs and box.noticed == noticed

    ecu.repair("FanCommand")
    ecu.wait(1)
    assert not box.fan_runs


def test_the_box_notices_a_reboot_which_keeps_the_fault_memory(ecu: Ecu, box: RelayBox) -> None:
    ecu.stop("AcRequest")
    ecu.wait(5)
    ecu.set(AcRequest="off")
    ecu.fault("ECU", "unpowered")
    ecu.wait(2)
    assert box.in_failsafe and box.noticed == {"timeout"}

    ecu.repair("ECU")
    ecu.wait(1)
    assert not box.in_failsafe and box.noticed == {"timeout", "reboot"}
    assert ecu.stored_codes == ["U0164"]
