"""The live node's memory over ten million frames.

They come over tcp:, a million from each of ten clients in turn, and the node takes in every one:
inputs that switch the fan, and diagnostic requests.
"""
import subprocess

from measure import Figure
from running import AC_OFF, COOL, HOT, STANDING, Running, SlcanClient, to_slcan

FRAMES_A_CLIENT = 1_000_000
CLIENTS = 10


def feed(node):
    block = [frame for coolant in (HOT, COOL) for frame in [coolant, AC_OFF, STANDING] * 166]
    block += ["7DF#020105", "7DF#0103", "7E0#03190208", "7E0#0322F186"]
    data = to_slcan(*block)
    with SlcanClient(node.port) as client:
        for _ in range(FRAMES_A_CLIENT // len(block)):
            client.socket.sendall(data)
        client.send("7E0#023E00")
        client.wait_for("7E8#027E00")
    return node.status_count("VmRSS") * 1024 / 1e6


def run(scratch):
    with Running("run", "tcp:0", "--profile", "truck-7.4l", "--nvm", scratch / "faults.nvm",
                 stdout=subprocess.DEVNULL) as node:
        resident_mb = [feed(node) for _ in range(CLIENTS)]
        yield Figure("peak resident memory", node.status_count("VmHWM") * 1024 / 1e6, "MB",
                     at_most=10)
    yield Figure("resident after ten million frames, to after one",
                 resident_mb[-1] / resident_mb[0], at_most=1.05)
