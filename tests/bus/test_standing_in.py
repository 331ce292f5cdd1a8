"""The node as a Mustang's PCM on a real vcan, as canmatrix sees it through Ford's own DBC file."""
import os
from pathlib import Path

import canmatrix.formats
import pytest

from kernel_can import CanClient
from running import Feeder, Running, wait_until

FORD = Path(os.environ.get("FANECU_CORPUS", "")) / "dbc/opendbc/ford_lincoln_base_pt.dbc"


@pytest.mark.skipif(not FORD.exists(),
                    reason="FANECU_CORPUS does not name the folder of real files")
def test_the_fan_step_follows_the_coolant():
    ford = canmatrix.formats.loadp_flat(str(FORD))

    def frame(name, **raw):
        message = ford.frame_by_name(name)
        return f"{message.arbitration_id.id:03X}#{message.encode(raw).hex()}"

    def inputs(degc):
        return (frame("EngineData_6", EngClnt_Te_Actl=degc + 60, EngClntTe_D_Qf=3),
                frame("EngVehicleSpThrottle2", VehVActlEng_D_Qf=3),
                frame("Compressor_Req_FD1", HvacAirCond_B_Rq=0))

    def newest():
        data = bytes.fromhex([text for text in car.lines if text.startswith("421#")][-1][4:])
        signals = ford.frame_by_name("PowertrainData_1").decode(data)
        return {name: signal.raw_value for name, signal in signals.items()}

    with CanClient() as car, Feeder(car.send, *inputs(90)) as feeder, Running(
            "run", "vcan0", "--dbc", FORD, "--map", "mustang-pcm", "--set", "min_on_time=0"):
        car.wait_for("421#")
        for degc, step in ((90, 0), (110, 24), (90, 0)):
            feeder.frames = inputs(degc)
            wait_until(lambda: newest()["CoolantFanStepAct"] == step, f"step {step}")
        assert (newest()["ECMMILRequest"], newest()["FUEL_ALCOHOL_PERCNT"]) == (0, 255)
    assert {text.partition("#")[0] for text in car.lines} == {"421"}
