"""An hour in steps of 1 s from Python, with every frame read from a TCP bus.

It is the helper of examples/pytest on a socketcand bus, with the example's relay box reading
through python-can. The restbus sends three inputs. The figure is the node's time over wall time.
"""
import sys
import time

from harness import FANECU, ROOT
from measure import Figure

HOUR_S = 3600


def run(scratch):
    sys.path.insert(0, str(ROOT / "examples/pytest"))
    from fanecu import Ecu
    from relay_box import RelayBox

    box = RelayBox()
    with Ecu(program=FANECU, bus="socketcand:0") as ecu:
        ecu.attach(box)
        ecu.set(CoolantTemp=90, VehicleSpeed=0, AcRequest="off")
        started = time.perf_counter()
        ecu.wait(HOUR_S)
        wall_s = time.perf_counter() - started
    assert ecu.time_s == HOUR_S and box.noticed == set()
    yield Figure(f"times real time, in {wall_s:.1f} s", HOUR_S / wall_s, at_least=500)
