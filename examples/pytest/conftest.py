"""Gives each test a fresh ECU in an idling car, and a relay box on its bus.

    pytest                     on a TCP bus: no kernel CAN, no root
    FANECU_BUS=vcan0 pytest    on SocketCAN
"""
from collections.abc import Iterator

import pytest

from fanecu import Ecu
from relay_box import RelayBox


@pytest.fixture
def profile() -> str:
    """A test changes it with @pytest.mark.parametrize("profile", [...])."""
    return "l29"


@pytest.fixture
def ecu(profile: str) -> Iterator[Ecu]:
    with Ecu("--profile", profile) as started:
        started.set(CoolantTemp=90, VehicleSpeed=0, AcRequest="off")
        yield started


@pytest.fixture
def box(ecu: Ecu) -> RelayBox:
    attached = RelayBox()
    ecu.attach(attached)
    return attached
