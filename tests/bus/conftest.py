import os

import pytest

from kernel_can import ip


@pytest.fixture(scope="session", autouse=True)
def private_bus():
    """These tests send frames and remove interfaces, so they refuse to run beside real ones."""
    if os.environ.get("FANECU_PRIVATE_CAN") != "1":
        pytest.skip("run these through scripts/can-guest")


@pytest.fixture
def controllers():
    """can0 and can1 up on one bus: emulated SJA1000 controllers behind the kvaser_pci driver."""
    if os.environ.get("FANECU_EMULATED_CAN") != "1":
        pytest.skip("needs emulated controllers: set FANECU_GUEST=qemu")
    for name in ("can0", "can1"):
        ip(f"link set {name} down", f"link set {name} up type can bitrate 500000")
